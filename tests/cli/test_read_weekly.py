from click.testing import CliRunner

from core.cli.main import main
from core.readers.files import read_patents
from core.readers.source import Source
from core.readers.uspto import weekly
from tests.readers.uspto.grants import APS, ST32, classification, ice, zipped


def read(folder, files, *options):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    arguments = [*(folder / name for name in files), "--out", folder / "out.csv", *options]
    return CliRunner().invoke(main, ["read", *map(str, arguments)])


def patents_in(*files):
    return read_patents([Source.from_path(file) for file in files]).patents


def test_streamed_weeks_read_back_unchanged(tmp_path, monkeypatch):
    monkeypatch.setattr(weekly, "BATCH_SIZE", 2)
    long_claim = ice(title="=Cell", claim="1. A cell" + ", and a lid" * 20_000)
    files = {"a.txt": APS.encode("latin-1"), "b.xml": ST32.encode(), "c.zip": zipped({"c.xml": long_claim})}
    assert "3 rows = 3 kept" in read(tmp_path, files).output
    assert patents_in(tmp_path / "out.csv") == patents_in(*(tmp_path / name for name in files))


def test_filters_are_counted(tmp_path):
    week = ice(front=classification("cpc")) + ice("09999992") + ice("D0799993", "S1")
    result = read(tmp_path, {"a.xml": week.encode()}, "--type", "utility", "--keyword", "lithium", "--code", "H01M")
    assert "3 rows = 1 kept + 0 merged + 0 rejected + 2 filtered out" in result.output
    assert [patent.id for patent in patents_in(tmp_path / "out.csv")] == ["US9999991B2"]


def test_a_filter_is_refused_for_files_that_it_would_not_touch(tmp_path):
    result = read(tmp_path, {"list.csv": b"id\nUS7654321B2\n"}, "--keyword", "cell")
    assert result.exit_code == 2
    assert "weekly files only, not list.csv" in result.output


def test_a_failure_leaves_the_earlier_output_alone(tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    result = read(tmp_path, {"a.xml": ice().encode(), "b.zip": zipped({"b.xml": ST32})[:200]})
    assert result.exit_code == 2
    assert [file.read_text() for file in tmp_path.glob("out.*")] == ["earlier"]
