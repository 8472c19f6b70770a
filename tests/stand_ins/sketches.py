"""Small drawings, and a tiny DINOv2 with random weights."""

import io
import json
from functools import cache

import pytest
from PIL import Image, ImageDraw

from core.methods.drawings.settings import Settings
from core.readers.figures.synthetic import synthetic_drawings
from core.services.fetch_drawings import IMAGE_HOST
from core.storage.figures import add_drawings
from core.storage.library import create_project
from tests.stand_ins.fake_site import patent_page

QUICK = Settings(encoder="", language_model="", trees=20, outlier_forests=2)


def sketch(number=0, size=(60, 40)):
    """A black and white picture that differs for each number."""
    picture = Image.new("1", size, 255)
    pen = ImageDraw.Draw(picture)
    pen.rectangle([5, 5, 20 + number, 30], outline=0, width=2)
    pen.line([5, 5, 50, 35], fill=0, width=2)
    return picture


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def group4(*pages):
    return saved(pages[0], "TIFF", compression="group4", save_all=True, append_images=pages[1:])


def serve_sheets(site, number, sheets, captions=0):
    """A patent's page that links to its front page and sheets in Google's store, and their paths on the stand-in."""
    paths = [f"/patent/sheets/{number}-D{sheet:05}.png" for sheet in range(sheets + 1)]
    for sheet, path in enumerate(paths):
        site.serve(path, saved(sketch(sheet)))
    links = "".join(f'<meta itemprop="full" content="https://{IMAGE_HOST}{path}">' for path in paths)
    lines = "".join(f"<p>FIG. {figure + 1} shows a heel.</p>" for figure in range(captions))
    description = f'<section itemprop="description"><div itemprop="content">{lines}</div></section>'
    site.serve_patent(number, patent_page(number, extra=links + description))
    return paths


@pytest.fixture(scope="session")
@cache  # each module that imports a fixture would otherwise get its own
def synthetic():
    return synthetic_drawings()


@pytest.fixture
def drawn_project(synthetic):
    """The synthetic set's 45 labelled figures, and 15 without a label."""
    project = create_project("Drawn")
    add_drawings(project, synthetic[:60])
    return project


@pytest.fixture(scope="session")
def tiny_dinov2(tmp_path_factory):
    import torch
    from transformers import Dinov2Config, Dinov2Model

    folder = tmp_path_factory.mktemp("dinov2")
    torch.manual_seed(0)
    config = Dinov2Config(hidden_size=16, num_hidden_layers=1, num_attention_heads=2, image_size=56, patch_size=14)
    Dinov2Model(config).save_pretrained(folder)
    preparation = {"crop_size": {"height": 56}, "rescale_factor": 1 / 255, "image_mean": [0.5] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(preparation | {"image_std": [0.2] * 3}))
    return str(folder)
