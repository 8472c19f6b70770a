"""An installed copy, used from a folder that has nothing of the checkout."""

import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from core.domain.runs import Recipe
from core.storage.runs import choose_recipe, list_runs
from tests.orchard import orchard_project, write_orchard

pytestmark = pytest.mark.installed


@pytest.fixture
def environment(monkeypatch, tmp_path):
    """The folder of the installed programs. The test fails if anything in site-packages changes."""
    if not (named := os.environ.get("PATENTGROVE_INSTALLED")):
        pytest.skip("needs an installed copy, which .ci/check-install makes")
    (packages,) = Path(named).glob("lib/python*/site-packages")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PATENTGROVE_CACHE")
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")))
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(Path(named) / "bytecode"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user-cache"))

    def contents():
        return {path: path.stat().st_mtime_ns for path in (*packages.iterdir(), *packages.glob("patentgrove/**/*"))}

    before = contents()
    assert not {"core", "pages", "ui", "tests", "cache"} & {path.name for path in packages.iterdir()}
    yield Path(named) / "bin"
    assert contents() == before


def test_classify_and_the_python_api_agree(environment, tmp_path):
    write_orchard(tmp_path)
    command = ["classify", "patents.csv", "--tree", "tree.csv", "--per-class", "4", "--encoder", "none"]
    subprocess.run([environment / "patentgrove", *command, "--out", "command.csv"], cwd=tmp_path, check=True)
    notebook = """if True:
        import patentgrove
        result = patentgrove.classify(patentgrove.read("patents.csv"), "tree.csv", per_class=4, encoder="none")
        result.table.to_csv("notebook.csv")
        print(patentgrove.score(result).accuracy.value, patentgrove.sunburst(result).data[0].type)
    """
    assert subprocess.check_output([environment / "python", "-c", notebook], cwd=tmp_path) == b"1.0 sunburst\n"
    command_table, notebook_table = (pd.read_csv(tmp_path / name) for name in ("command.csv", "notebook.csv"))
    assert len(command_table) == 80
    assert command_table["model_category"].equals(notebook_table["model_category"])


@pytest.mark.real_model
def test_the_dashboard_opens_the_sample(environment, tmp_path, start_server, visitor):
    visitor.open(start_server("dashboard", program=[environment / "patentgrove"], folder=tmp_path))
    visitor.press("Open the sample")
    visitor.sees("Fictional data")
    assert list(tmp_path.glob("user-cache/PatentGrove/embeddings/*"))


def test_the_worker_trains_a_neural_method(environment, tiny_bert, tmp_path, start_server, visitor):
    project = orchard_project()
    choose_recipe(project, Recipe("finetuned-bert", changes={"encoder": str(tiny_bert)}))
    address = start_server("dashboard", program=[environment / "patentgrove"], folder=tmp_path)
    visitor.open(f"{address}/train?project={project.id}")
    visitor.press("Train")
    visitor.sees("Macro F1")
    assert [entry.summary.recipe.method for entry in list_runs(project)] == ["finetuned-bert"]
