"""Stored data and models that cannot be read."""

from io import BytesIO

import numpy as np
import pytest

from core.domain.errors import GroveError
from core.features.space import FeatureSpace
from core.services.train import sort_new_patents, train_project
from core.storage.archive import export_project, export_warning, import_project
from core.storage.model_files import damaged_models
from core.storage.runs import list_runs, load_run
from tests.orchard import WITHOUT_DOWNLOADS, orchard_project


@pytest.fixture
def project():
    project = orchard_project()
    train_project(project, WITHOUT_DOWNLOADS)
    return project


@pytest.mark.parametrize(
    ("damage", "read"),
    [
        ("UPDATE runs SET record = '{}'", lambda project: load_run(project, 1)),
        ("UPDATE runs SET arrays = x'00'", lambda project: load_run(project, 1)),
        ("UPDATE runs SET summary = '['", list_runs),
        ("UPDATE patents SET record = '1'", lambda project: project.patents()),
    ],
)
def test_data_that_does_not_decode_names_its_project(project, damage, read):
    with project.writing() as connection:
        connection.execute(damage)
    with pytest.raises(GroveError, match=r"^The project “Orchard” is damaged: some of what it holds cannot be read\."):
        read(project)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("model.json", lambda content: content[:20]),
        ("model.safetensors", lambda content: content[:-9]),
        ("space.safetensors", lambda content: content[:-1] + bytes([content[-1] ^ 1])),
    ],
)
def test_a_damaged_model_is_left_out_of_an_export_and_trained_again(project, name, damage):
    (file,) = project.models_folder.glob(f"*/{name}")
    file.write_bytes(damage(file.read_bytes()))
    FeatureSpace.load.cache_clear()
    assert "leaves out 1 damaged model" in export_warning(project)
    export_project(project, exported := BytesIO())
    with pytest.raises(GroveError, match="Train again"):
        sort_new_patents(project, 1)

    for either in (project, import_project(exported)):
        again = load_run(either, train_project(either, WITHOUT_DOWNLOADS))
        np.testing.assert_allclose(
            again.predictions.probabilities, load_run(either, 1).predictions.probabilities, atol=1e-5
        )
        assert (damaged_models(either.models_folder), len(list(either.models_folder.glob(f"*/{name}")))) == ([], 1)
