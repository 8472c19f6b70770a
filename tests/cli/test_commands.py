import pandas as pd
import pytest
from click.testing import CliRunner

from core import __version__
from core.cli.main import main
from core.storage.folders import SOURCE_ROOT
from core.storage.library import find_project, list_projects
from core.storage.runs import list_runs, published_run
from tests.orchard import TREE_OF_TOOLS, orchard, write_orchard
from tests.orchard.facets import FACETED_TREE, faceted_orchard

PATHS = {patent_id: TREE_OF_TOOLS.path(node) for patent_id, node in orchard()[1].items()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_orchard(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def command(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def classify(options=""):
    result = command(f"classify patents.csv --tree tree.csv --encoder none --out result.csv {options}")
    assert result.exit_code == 0, result.output
    return result, pd.read_csv("result.csv", dtype=str, keep_default_na=False)


def test_read_accounts_for_every_row():
    result = command("read patents.csv patents.csv --out clean.csv")
    assert "160 rows = 80 kept + 80 merged + 0 rejected" in result.output
    assert list(pd.read_csv("clean.csv")["id"]) == list(PATHS)


def test_per_class_trains_on_some_and_scores_on_the_rest():
    result, table = classify("--per-class 3")
    assert dict(table["role"].value_counts()) == {"reference": 65, "example": 15}
    assert "Scores from 65 reference labels" in result.output
    assert (table["model_category"] == table["id"].map(PATHS)).mean() > 0.9


@pytest.mark.parametrize("project", ["", "--project Orchard"])
def test_scores_are_estimated_from_keywords_alone(project):
    pd.read_csv("patents.csv").drop(columns="category").to_csv("patents.csv", index=False)
    result, table = classify(f"--scores scores.csv {project}")
    scores = pd.read_csv("scores.csv")
    assert list(scores) == ["category", "families", "f1", "low", "high", "checked", "source"]
    assert list(scores["category"]) == [TREE_OF_TOOLS.path(node) for node in TREE_OF_TOOLS.walk()]
    assert list(scores["families"]) == [table["category"].str.startswith(path).sum() for path in scores["category"]]
    assert set(scores["source"]) == {"estimate"}
    assert "Estimated mean F1" in result.output


@pytest.mark.parametrize(("name", "problem"), [("tree.csv", "is also an input"), ("result.csv", "the same file")])
def test_scores_overwrite_nothing(name, problem):
    assert problem in command(f"classify patents.csv --tree tree.csv --out result.csv --scores {name}").output


def test_a_labels_file_replaces_the_category_column(folder):
    (folder / "labels.csv").write_text("ID;Category\nXX1000000A1;picking\nUS7654321B2;Pruning\n")
    result, table = classify("--labels labels.csv")
    assert tuple(table.loc[0, ["category", "review_rank", "source"]]) == ("Harvest > Picking", "", "person")
    assert sorted(map(int, table["review_rank"][1:])) == list(range(1, 80))
    assert "US7654321B2" in result.stderr


def test_a_project_keeps_the_work_and_publishes_only_its_first_run():
    _, without = classify("--per-class 3")
    _, within = classify("--per-class 3 --project Orchard")
    classify("--per-class 5 --project orchard --mode tree")
    project = find_project("Orchard")
    assert within.equals(without)
    assert (published_run(project), len(list_runs(project)), len(list_projects())) == (1, 2, 1)


def test_a_later_export_keeps_the_projects_tree_and_labels(folder):
    (folder / "labels.csv").write_text("id,category\nXX1000000A1,Off-topic\n")
    classify("--labels labels.csv --project Orchard")
    tree = find_project("Orchard").tree()
    assert command("classify patents.csv --project Orchard --encoder none --out later.csv").exit_code == 0
    assert find_project("Orchard").tree() == tree
    assert list(pd.read_csv("later.csv")["category"]) == ["Off-topic", *list(PATHS.values())[1:]]


def test_overlapping_exports_may_disagree_but_a_labels_file_may_not(folder):
    (folder / "more.csv").write_text("id,category\nXX1000000A1,Off-topic\nXX1000000A1,Picking\n")
    result, table = classify("more.csv")
    assert table.loc[0, "category"] == PATHS["XX1000000A1"]
    assert "another row has labelled: XX1000000A1" in result.stderr
    assert "An earlier row" in command("classify patents.csv --tree tree.csv --labels more.csv --out r.csv").stderr


def test_idle_keywords_and_families_at_odds_are_named_and_remarks_come_once(folder):
    first, second = list(PATHS)[:2]
    (folder / "family.csv").write_text(f"id,family_id\n{first},7\n{second},7\n")
    (folder / "tree.csv").write_bytes((folder / "tree.csv").read_bytes() + b"Airships,zeppelin\n")
    result, _ = classify("family.csv --mode tree")
    assert f"labels disagree: {first} / {second}." in result.stderr
    assert "No patent contains “zeppelin”." in result.stderr
    assert result.stderr.count("No language model") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.csv --out r.csv", "does not exist"),
        ("patents.csv --out patents.csv", "also an input"),
        ("patents.csv --out nowhere/r.csv", "folder nowhere"),
        ("patents.csv --tree other.csv --project New --out r.csv", "is not in the tree"),
        ("patents.csv --set speed=9 --out r.csv", "no setting “speed”"),
        ("patents.csv --members instant labellr --out r.csv", "--method ensemble"),
        ("patents.csv --method labellr --per-class 0 --project New --out r.csv", "Cannot train"),
        ("patents.csv --method lotclass --encoder none --out r.csv", "needs a language model"),
        ("patents.csv --tree other.csv --out r.csv", "--column HEADING="),
        ("patents.csv --labels numbers.csv --out r.csv", "give it when reading (--country)"),
        ("patents.csv --out r.xlsx", "Name the file r.csv"),
        ("bare.csv --out r.csv", "Give --tree"),
        ("bare.csv --tree tree.csv --per-class 5 --out r.csv", "there are none"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_writes_nothing(folder, arguments, cause):
    (folder / "other.csv").write_text("category,keywords\nCats,cat\nDogs,dog\n")
    (folder / "numbers.csv").write_text("id,category\n1000000,Picking\n")
    (folder / "bare.csv").write_text("id,title\n1,A ladder\n")
    result = command(f"classify {arguments}")
    assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr
    assert not (folder / "r.csv").exists()
    assert not list_projects()


def test_a_missing_encoder_says_how_to_go_on(folder):
    (folder / "empty").mkdir()
    result = command("classify patents.csv --train --encoder empty --out r.csv")
    assert (result.exit_code, "--encoder none" in result.stderr) == (2, True)


def test_benchmark_follows_the_folders_split(folder):
    rows = [f"{id_},{int(row >= 60)},{0 if row >= 60 else row // 5 + 1}" for row, id_ in enumerate(PATHS)]
    (folder / "splits.csv").write_text("\n".join(["id,test,draw1", *rows]))
    result = command("benchmark . --method labellr --per-class 2 --per-class all --draws 1 --out trials.csv")
    assert "80 families, 20 scored" in result.output
    assert pd.read_csv("trials.csv")[["per_class", "macro_f1"]].to_numpy().tolist() == [["2", 100], ["all", 100]]
    assert "has 1 draws" in command("benchmark . --method labellr --draws 2").stderr


def test_benchmark_scores_facets_with_several_categories(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patents, truth = faceted_orchard()
    rows = [(p.id, p.title, p.abstract, "; ".join(map(FACETED_TREE.path, truth[p.id]))) for p in patents]
    pd.DataFrame(rows, columns=["id", "title", "abstract", "category"]).to_csv("patents.csv", index=False)
    pd.DataFrame({"category": map(FACETED_TREE.path, FACETED_TREE.leaves())}).to_csv("tree.csv", index=False)
    result = command("benchmark . --facets --several --encoder none --per-class 10 --draws 1 --out trials.csv")
    assert "Count error" in result.output
    assert pd.read_csv("trials.csv").eval("macro_f1 > 90 and count_error < 10").all()
    assert "Give --several" in command("benchmark . --encoder none").stderr


@pytest.mark.real_model
def test_the_nuclear_landscape_is_sorted_from_ten_examples_a_leaf(outside_data, kept_embeddings):
    nuclear = outside_data / "benchmarks" / "nuclear"
    arguments = [
        "classify",
        nuclear / "patents.csv",
        "--tree",
        nuclear / "tree.csv",
        "--per-class",
        10,
        "--out",
        "r.csv",
    ]
    assert CliRunner().invoke(main, list(map(str, arguments))).exit_code == 0
    table = pd.read_csv("r.csv")
    references = table[table["role"] == "reference"]
    assert len(table) == 3537
    assert (references["model_category"] == references["category"]).mean() > 0.53


def test_the_version_can_be_asked_for_and_heads_the_changelog():
    assert (SOURCE_ROOT / "CHANGELOG.md").read_text("utf-8").startswith(f"# Changelog\n\n## {__version__}\n")
    assert CliRunner().invoke(main, ["--version"]).output == f"Patent Grove, version {__version__}\n"


def test_reader_answers_are_used_and_kept_in_the_project(folder):
    rows = [f"{id_},{path}" for id_, path in PATHS.items()]
    (folder / "answers.csv").write_text("\n".join(["id,category", *rows[:30], "US7654321B2,Pruning"]))
    pd.read_csv("patents.csv").drop(columns="category").to_csv("patents.csv", index=False)
    result, table = classify("--reader-answers answers.csv --project Read")
    assert "Left out US7654321B2" in result.stderr
    assert "The AI reader answered for 30 families" in result.stdout
    assert list(table["source"]) == ["reader"] * 30 + ["model"] * 50
    assert list(table["read_rank"] == "") == [True] * 30 + [False] * 50
    assert classify("--project Read")[1].equals(table)
