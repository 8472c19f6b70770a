import math

import numpy as np
import pytest
from PIL import Image, ImageOps

from core.domain.errors import EncoderUnavailable
from core.domain.figures import Figure
from core.methods.drawings.ahdh import ahdh, levels
from core.methods.drawings.features import Features, Lexicon, encoder_vectors, look_alikes, shape_vectors, stems
from core.methods.drawings.settings import Settings
from core.readers.figures.pictures import ink_of, on_square, otsu_threshold
from tests.stand_ins.sketches import sketch


def test_the_worked_example():
    level = next(levels(np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0], [0, 1, 0, 1]], bool)))
    assert level.ink.tolist() == [[2, 1, 0, 2]]
    assert level.area.tolist() == [[2, 6, 2, 6]]
    assert level.densities.tolist() == [[0.4, 0.2, 0, 0.4]]
    assert (level.densities / (level.area / 16))[0] == pytest.approx([3.2, 0.533, 0, 1.067], abs=1e-3)
    assert level.words.tolist() == [0b1001]


def one_region_at_a_time(ink):
    regions, features = [ink], []
    for depth in range(7):
        quarters, densities, words = [], [], []
        for region in regions:
            ys, xs = np.nonzero(region)
            y, x = (math.ceil(ys.mean()), math.ceil(xs.mean())) if len(xs) else (n // 2 for n in region.shape)
            parts = [region[:y, :x], region[:y, x:], region[y:, :x], region[y:, x:]]
            densities += [part.sum() / max(len(xs), 1) for part in parts]
            words.append(int("".join(str(int(part.sum() * region.size >= len(xs) * part.size)) for part in parts), 2))
            quarters += parts
        features += densities if depth < 2 else [words.count(word) / len(words) for word in range(16)]
        regions = quarters
    return features


@pytest.mark.parametrize("shape", [(90, 130), (3, 200)])
def test_the_histograms_are_those_of_the_recursive_definition(shape):
    ink = np.random.default_rng(0).random(shape) < np.linspace(0.05, 0.6, shape[1])
    ink = np.repeat(ink, 2, axis=1)  # no lone pixels
    ink[0, :2] = ink[-1, -2:] = True  # no margins
    assert len(ahdh(ink)) == 100
    assert ahdh(ink) == pytest.approx(one_region_at_a_time(ink))


def test_margins_and_specks_change_nothing():
    ink = ink_of(sketch())
    scanned = np.pad(ink, ((30, 5), (2, 70)))
    scanned[0, 0] = scanned[-1, 100] = True
    assert np.array_equal(ahdh(scanned), ahdh(ink))


@pytest.mark.parametrize("ink", [np.zeros((5, 5), bool), np.ones((1, 1), bool), np.ones((1, 40), bool)])
def test_a_picture_with_next_to_nothing_has_features(ink):
    assert np.isfinite(ahdh(ink)).all()


def test_pale_lines_on_grey_paper_are_ink():
    assert otsu_threshold(np.array([1, 3, 0, 0, 0, 5, 9])) == 1
    pale = Image.fromarray(np.where(ink_of(sketch()), 150, 210).astype(np.uint8))
    assert np.array_equal(ink_of(pale), ink_of(sketch()))


@pytest.mark.parametrize("mode", ["1", "L"])
def test_a_negative_is_read_as_its_positive(mode):
    negative = ImageOps.invert(picture := sketch().convert(mode))
    assert np.array_equal(ink_of(negative), ink_of(picture))
    assert on_square(negative, 64) == on_square(picture, 64)


def test_a_long_drawing_keeps_both_ends_on_its_square():
    long = Image.new("1", (1000, 100), 1)
    for left in (0, 900):
        long.paste(0, (left, 0, left + 100, 100))
    middle_row = np.asarray(on_square(long, 100))[50]
    assert (middle_row[[5, 50, 94]] < 128).tolist() == [True, False, True]


def test_captions_become_tf_idf_of_stems():
    assert stems("FIG. 12A is a top view of the lacing and laces thereof;") == ["top", "view", "lace", "lace"]
    lexicon = Lexicon.of(["heel heels spring", "heel", ""])
    rare = math.log(3 / 2) + 1
    assert lexicon.idf == pytest.approx({"heel": 1, "spring": rare})
    expected = [[2 / math.hypot(2, rare), rare / math.hypot(2, rare)], [0, 0], [0, 0]]
    assert lexicon.vectors(["Springs, heel, heel", "tongue", ""]) == pytest.approx(np.array(expected))


def test_the_lexicon_keeps_the_250_most_frequent_stems():
    words = [f"q{a}{b}x" for a in "bcdfghjklmnpqrtvwxz" for b in "bcdfghjklmnpqrtvwxz"]
    assert set(Lexicon.of([" ".join(words), " ".join(words[-250:])]).idf) == set(words[-250:])


def test_a_split_may_not_part_a_patent_a_family_a_file_or_copies_of_a_picture():
    figures = [
        Figure("a", "1", "a.png", patent="US7000001B2"),
        Figure("b", "2", "b.png", patent="US7000001"),
        Figure("c", "2", "c.png", patent="US7000002B2", family="9"),
        Figure("d", "3", "d.png", patent="US7000003B2", family="9"),
        Figure("e", "4", "e.tif", page=1),
        Figure("f", "5", "e.tif", page=2),
        Figure("g", "6", "g.png"),
        Figure("h", "7", "h.png"),
    ]
    assert Features(figures, np.zeros((8, 1))).groups.tolist() == [0, 0, 0, 0, 1, 1, 2, 3]


def test_look_alikes_come_nearest_first_and_from_other_patents():
    figures = [Figure(name, name, name, patent=patent) for name, patent in zip("abcd", "PPQR", strict=True)]
    vectors = np.array([[0.0], [1], [5], [3]])
    assert [f.id for f in look_alikes(figures[0], figures, vectors, 5)] == ["d", "c"]
    assert [f.id for f in look_alikes(figures[0], figures, vectors, 2, same_patent=True)] == ["b", "d"]


def test_a_picture_is_measured_and_encoded_once_whatever_its_batch(synthetic, tiny_dinov2, monkeypatch, tmp_path):
    figures, images, opened = [d.figure for d in synthetic[:10]], {d.figure: d.image for d in synthetic}, []

    def image_of(figure):
        opened.append(figure)
        return images[figure]

    first, again = (Features.of(figures, image_of, Settings(tiny_dinov2, "")) for _ in range(2))
    assert opened == figures * 2  # once for each view
    assert np.array_equal(first.encoded, again.encoded)
    assert np.array_equal(first.shapes, shape_vectors(figures, image_of))
    monkeypatch.setenv("PATENTGROVE_CACHE", str(tmp_path / "empty"))
    assert encoder_vectors(figures[3:4], image_of, tiny_dinov2)[0] == pytest.approx(first.encoded[3], abs=1e-5)


def test_a_folder_without_an_image_encoder_is_refused(synthetic, tmp_path):
    def encode():
        encoder_vectors([synthetic[0].figure], lambda figure: synthetic[0].image, str(tmp_path))

    with pytest.raises(EncoderUnavailable, match=r"lacks config\.json"):
        encode()
    for name in ("config.json", "preprocessor_config.json", "model.safetensors"):
        (tmp_path / name).write_text('{"model_type": "bert"}')
    with pytest.raises(EncoderUnavailable, match="not a DINOv2 model"):
        encode()


@pytest.mark.real_model
def test_the_real_encoder_puts_like_beside_like(synthetic):
    drawings = {drawing.figure: drawing for drawing in synthetic[:30:3]}
    vectors = encoder_vectors(list(drawings), lambda figure: drawings[figure].image, "facebook/dinov2-small")
    nearest = [look_alikes(figure, list(drawings), vectors, 1)[0] for figure in drawings]
    assert (
        sum(drawings[a].concept == drawings[b].concept for a, b in zip(drawings, nearest, strict=True)) >= 6
    )  # chance: 1
