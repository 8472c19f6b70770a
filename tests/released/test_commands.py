"""The commands, options, table columns and environment variables of the released manual."""

import csv
from pathlib import Path
from zipfile import ZipFile

import click
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw

from tests.orchard import write_orchard
from tests.released import internals
from tests.released.frozen import NAME, RESULT_COLUMNS, command

READING = "--country --date-order --encoding --sheet --header-row --column --categories-from"
TRAINING = "--method --mode --preset --members --encoder --seed --set --per-class --scheduler --out"
SERVING = "--port --no-browser --sign-in --host"
OPTIONS = {
    "dashboard": f"{SERVING} --scheduler",
    "present": SERVING,
    "read": f"{READING} --out --type --keyword --code",
    "scrape": "--out --country --delay --base-url --retry-not-found",
    "classify": f"{READING} {TRAINING} --tree --labels --project",
    "similar": f"{READING} --text --top --query --embedding --encoder --out",
    "drawings": "--train --out --encoder --language-model --no-pool --steps --scores --trees --seed",
    "tag": f"{READING} --train --out --scheme --level --model --encoder --set --titles --save --seed",
    "report": "--out",
    "export": "--out",
    "import": "--name",
    "benchmark": f"{TRAINING} --draws --dev --top-split --thesis-protocol --models",
}
METHODS = "instant lotclass mixtext labellr ensemble finetuned-bert keyword-search"
CHOICES = [
    ("classify benchmark", "--method", METHODS),
    ("classify benchmark", "--mode", "flat tree"),
    ("classify benchmark", "--preset", "quick thorough thesis"),
    ("read classify", "--date-order", "day-first month-first"),
    ("read classify", "--categories-from", "columns sheets ticks"),
    ("similar", "--embedding", "combined transformer tfidf doc2vec"),
    ("drawings", "--steps", "both outliers smote neither"),
    ("tag", "--scheme", "cpc ipc"),
    ("tag", "--level", "section class subclass group"),
    ("tag", "--model", "fast logistic svm network bert"),
]
NEURAL = "encoder max_tokens title_first probe_start sampled_tokens dropout"
SETTINGS = {
    "instant": "encoder",
    "ensemble": "voting",
    "finetuned-bert": f"{NEURAL} balance_classes word_rate",
    "mixtext": f"""{NEURAL} steps use_unlabelled trained_share neighbours alignment scheduled alpha ramp_up
        unlabelled_weight""",
    "lotclass": f"""{NEURAL} trained_share min_steps adapt keywords_match one_class_each content_words_only
        masked_per_keyword matches_per_class equal_classes pooling""",
}
PATENT = {
    "id": "US7654321B2",
    "title": "Fuel rod",
    "abstract": "A rod.",
    "description": "It is long.",
    "claims": "1. A rod.",
    "cpc": "G21C3/04; G21C3/07",
    "ipc": "G21C3/00",
    "assignee": "Åkesson AB; Medlar AB",
    "assignee_country": "SE",
    "inventors": "Ann Berg; Bo Ek",
    "priority_date": "2006",
    "filing_date": "2007-01-31",
    "publication_date": "2010-02-23",
    "status": "Active",
    "family_id": "71234567",
    "family_members": "EP1000001A1",
    "family_countries": "EP; US",
    "family_size": "2",
    "citations": "US5000001A; US5000002A",
    "times_cited": "12",
    "figure_links": "https://figures.invalid/1.png",
    "category": "Fission > Fuel",
    "second_category": "Waste",
    "role": "reference",
}


def options_of(name):
    found = internals.main.get_command(click.Context(internals.main), name)
    return {flag: option for option in found.params for flag in (*option.opts, *option.secondary_opts)}


def run(line):
    return command(*line.split())


def table(file):
    with Path(file).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def write_table(file, rows):
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([rows[0], *(row.values() for row in rows)])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Work in a folder with `patents.csv` and `tree.csv`."""
    write_orchard(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", OPTIONS)
def test_options(name):
    assert set(OPTIONS[name].split()) <= options_of(name).keys()
    assert name in command("--help")


@pytest.mark.parametrize(("names", "flag", "choices"), CHOICES)
def test_choices(names, flag, choices):
    for name in names.split():
        option = options_of(name)[flag]
        assert [option.type.convert(choice, option, None) for choice in choices.split()] == choices.split()


@pytest.mark.parametrize("method", SETTINGS)
def test_names_of_settings(method):
    assert set(SETTINGS[method].split()) <= internals.setting_names(method)


def test_version_and_the_status_of_bad_input():
    assert "Patent Grove" in command("--version")
    assert CliRunner().invoke(internals.main, ["report", "Nobody's", "--out", "deck.pptx"]).exit_code == 2


def test_read_keeps_every_column_of_patents_csv(tmp_path):
    write_table(tmp_path / "given.csv", [PATENT])
    command("read", "given.csv", "--out", "read.csv")
    (row,) = table("read.csv")
    assert {name: row[name] for name in PATENT} == PATENT


def test_classify_takes_a_tree_and_labels_and_writes_result_csv(tmp_path):
    tree = [{**row, "note": "A note"} for row in table("tree.csv")]
    write_table(tmp_path / "tree.csv", [{name: row[name] for name in ("category", "keywords", "note")} for row in tree])
    label = {"id": "XX1000000A1", "category": "Growing > Pruning", "second_category": "Picking", "role": "reference"}
    write_table(tmp_path / "labels.csv", [label])
    run("classify patents.csv --tree tree.csv --labels labels.csv --encoder none --out result.csv")
    first, second, *others = table("result.csv")
    assert (set(RESULT_COLUMNS) - first.keys(), len(others)) == (set(), 78)
    expected = {
        **label,
        "second_category": "Harvest > Picking",
        "source": "person",
        "review_rank": "",
        "model_category": "Growing > Irrigation",
        "family": "XX1000000A1",
        "owner": "Medlar AB",
        "year": "2010",
    }
    assert {name: first[name] for name in expected} == expected
    assert (float(first["confidence"]), second["source"], second["category"]) == (1, "model", "Growing > Pruning")


def test_similar_csv():
    run("similar patents.csv --text chiller --embedding tfidf --top 3 --out similar.csv")
    rows = table("similar.csv")
    assert (len(rows), {"id", "similarity", "title", "owner", "year"} - rows[0].keys()) == (3, set())


@pytest.mark.parametrize("model", ["fast --encoder none", "logistic --set route=top-down --set citations=false"])
def test_tags_csv(model):
    run(f"tag patents.csv --train patents.csv --model {model} --out tags.csv")
    best = table("tags.csv")[0]
    assert (best["id"], best["code"], 0 < float(best["score"]) <= 1) == ("XX1000000A1", "A01G", True)


def test_concepts_csv(tmp_path):
    rows = []
    for number in range(6):
        picture, concept = Image.new("1", (60, 40), 255), ("rectangle", "ellipse")[number % 2]
        getattr(ImageDraw.Draw(picture), concept)([5, 5, 30 + number, 30], outline=0, width=2)
        picture.save(tmp_path / f"{number}.png")
        row = {"file": f"{number}.png", "caption": f"The {concept}", "patent": f"US700000{number}B2", "page": ""}
        rows.append({**row, "concept": concept})
    write_table(tmp_path / "figures.csv", rows)
    options = "--encoder none --language-model none --no-pool --steps neither --trees 10 --out concepts.csv"
    run(f"drawings figures.csv --train figures.csv {options}")
    found = table("concepts.csv")
    assert [{name: row[name] for name in rows[0]} for row in found] == rows
    assert {"confidence", "runner_up"} <= found[0].keys()


def test_a_benchmark_folder_with_splits_csv(tmp_path):
    ids = [row["id"] for row in table("patents.csv")]
    splits = [{"id": id_, "test": int(n >= 50), "draw1": (n // 5 + 1) * (n < 50)} for n, id_ in enumerate(ids)]
    write_table(tmp_path / "splits.csv", splits)
    assert "30 scored" in run("benchmark . --method labellr --per-class 2 --draws 1")


def test_reports_by_their_endings(project, tmp_path):
    for ending in ("pptx", "html"):
        command("report", NAME, "--out", f"report.{ending}")
    with ZipFile("report.pptx") as slides:
        assert "ppt/presentation.xml" in slides.namelist()
    assert "Cold storage" in (tmp_path / "report.html").read_text("utf-8")


def test_the_variables_for_fetching_and_the_cache(site, tmp_path, monkeypatch):
    """`PATENTGROVE_HOME` is how the frozen project is found."""
    monkeypatch.setenv("PATENTGROVE_GOOGLE_URL", site.url)
    monkeypatch.setenv("PATENTGROVE_CACHE", str(tmp_path / "elsewhere"))
    site.serve_patent("US7654321B2")
    (tmp_path / "numbers.txt").write_text("US7654321B2")
    monkeypatch.setenv("PATENTGROVE_GOOGLE_DELAY", "soon")
    assert CliRunner().invoke(internals.main, ["scrape", "numbers.txt", "--out", "fetched.csv"]).exit_code == 2
    monkeypatch.setenv("PATENTGROVE_GOOGLE_DELAY", "0")
    command("scrape", "numbers.txt", "--out", "fetched.csv")
    (row,) = table("fetched.csv")
    assert (row["title"], "title" in row["origins"]) == ("A reactor lid", True)
    assert any((tmp_path / "elsewhere").iterdir())


def test_the_variable_for_the_real_sample(site, monkeypatch):
    monkeypatch.setenv("PATENTGROVE_SAMPLE_URL", f"{site.url}/mirror")
    with pytest.raises(internals.package().GroveError):  # the stand-in has no such files
        internals.download_real_sample()
    assert [path for path in site.requests if path.startswith("/mirror/")]
