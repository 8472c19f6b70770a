import io
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageOps

from core.domain.errors import InputError
from core.domain.figures import Figure
from core.readers.figures import pictures, reading
from core.readers.figures.captions import patent_in_name
from core.readers.figures.corrections import read_corrections
from core.readers.figures.pictures import ImageFile, ink_of
from core.readers.figures.reading import read_path, read_sources
from core.readers.source import Source
from tests.stand_ins.sketches import group4, saved, sketch

INK = ink_of(sketch())


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read(files):
    return read_sources([Source("figures.zip", zipped(files))])


def said(found):
    return [(d.figure.name, d.figure.caption, d.figure.patent, d.concept) for d in found.drawings]


def reasons(found):
    return {remark.name: remark.reason for remark in found.skipped}


def turned_by_a_camera():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(sketch().convert("L").rotate(90, expand=True), "JPEG", quality=95, exif=exif)


def on_transparent_black():
    picture = Image.new("RGBA", sketch().size)
    picture.putalpha(ImageOps.invert(sketch().convert("L")))
    return saved(picture)


@pytest.mark.parametrize(
    "content",
    [
        lambda: group4(sketch()),
        lambda: saved(sketch(), "TIFF", compression="group4", tiffinfo={262: 0}),  # white is zero, as USPTO has it
        lambda: saved(sketch().convert("RGB"), "JPEG", quality=95),
        lambda: saved(sketch().convert("CMYK"), "JPEG", quality=95),
        lambda: saved(sketch().convert("P")),
        lambda: saved(Image.fromarray(np.where(INK, 9_000, 60_000).astype(np.uint16))),
        on_transparent_black,
        turned_by_a_camera,
    ],
)
def test_a_drawing_has_the_same_ink_however_it_was_saved(content):
    (drawing,) = read({"a.png": content()}).drawings
    assert np.array_equal(ink_of(ImageFile(drawing.image).page(1)), INK)


def test_a_zip_a_folder_and_a_table_read_the_same(tmp_path):
    files = {
        "set/img/a.png": saved(sketch(1)),
        "set/img/b.tif": group4(sketch(2), sketch(3), sketch(4)),
        "set/img/c.png": saved(sketch(5)),
        "set/figures.csv": b"Footwear\n\nFile name;Page;Caption;Patent No.;Concept\n"
        b"img\\a.png;;A heel;US 7,000,001 B2;Heel\n"
        b"img/b.tif;;Laces;P2;Lacing\nimg/b.tif;2;A tongue;P2;heel\nimg/c.png;;;;\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    litter = {"__MACOSX/set/._a.png": b"x", "set/.DS_Store": b"x", "set/Thumbs.db": b"x"}
    for found in (read(files | litter), read_path(tmp_path / "set"), read_path(tmp_path / "set/figures.csv")):
        assert [(name.replace("\\", "/").rpartition("/")[2], *rest) for name, *rest in said(found)] == [
            ("a.png", "A heel", "US7000001B2", "Heel"),
            ("b.tif, page 1", "Laces", "P2", "Lacing"),
            ("b.tif, page 2", "A tongue", "P2", "Heel"),
            ("b.tif, page 3", "Laces", "P2", "Lacing"),
            ("c.png", "", "", ""),
        ]
        assert not found.skipped


def test_a_row_finds_its_image_or_says_why_not():
    table = "file,caption\nC:\\scans\\A.PNG,first\nb,second\nx/1.png,third\n1.png,which\nlost.png,gone\n,orphan\n"
    images = {name: saved(sketch(n)) for n, name in enumerate(["a.png", "in/b.png", "x/1.png", "y/1.png"])}
    found = read(images | {"t.csv": table, "read me.txt": "Hello there", "notes.pdf": "%PDF"})
    assert [caption for _, caption, *_ in said(found)] == ["first", "second", "third", ""]
    assert list(reasons(found)) == ["1.png", "lost.png", "orphan", "read me.txt", "notes.pdf"]
    assert "2 images have that name" in reasons(found)["1.png"]


def test_a_word_for_nothing_is_no_patent_caption_or_concept():
    table = "file,page,caption,patent,concept\na.png,n/a,-,#N/A,?\nb.png,NaN,None,unknown,None\n"
    found = read({"t.csv": table, "a.png": saved(sketch()), "b.png": saved(sketch(1))})
    assert (said(found), found.skipped) == ([("a.png", "", "", ""), ("b.png", "", "", "None")], [])


def test_the_gallerys_download_gives_back_labels_and_corrections_but_no_guesses():
    table = "file,concept,source,model_concept\n0,Heel,person,Heel\n1,Heel,model,Heel\n2,Toe,model,Heel\n"
    found = read({"concepts.csv": table} | {f"{n}.png": saved(sketch(n)) for n in range(3)})
    assert [drawing.concept for drawing in found.drawings] == ["Heel", "", "Toe"]


def test_two_tables_complete_each_other_and_a_disagreement_is_reported():
    tables = {
        "1.csv": "file,caption\na.png,A heel\nb.png,A toe",
        "2.csv": "file,caption,concept\na.png,,Heel\nb,Laces,",
    }
    found = read(tables | {"a.png": saved(sketch()), "b.png": saved(sketch(1))})
    assert said(found) == [("a.png", "A heel", "", "Heel"), ("b.png", "A toe", "", "")]
    assert list(reasons(found)) == ["b.png"]


def test_bad_images_are_reported_and_the_rest_are_read(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PIXELS", 10_000)
    monkeypatch.setattr(pictures, "MAX_PAGES", 3)
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 5_000)
    bad = {
        "empty.png": (b"", "not a PNG"),
        "gif.png": (saved(sketch(), "GIF"), "not a PNG"),
        "short.png": (saved(sketch())[:70], "cut short"),
        "blank.png": (saved(Image.new("L", (9, 9), 250)), "blank"),
        "wide.png": (saved(sketch(size=(400, 40))), "400 × 40 pixels"),
        "heavy.png": (saved(sketch()) + bytes(5_000), "larger than the limit"),
        "book.tif": (group4(*map(sketch, range(4))), "4 pages"),
    }
    mixed = group4(sketch(), sketch(size=(400, 40)), sketch(1))
    found = read({name: content for name, (content, _) in bad.items()} | {"mixed.tif": mixed})
    assert [name for name, *_ in said(found)] == ["mixed.tif, page 1", "mixed.tif, page 3"]
    assert list(reasons(found)) == [*bad, "mixed.tif, page 2"]
    assert all(words in reasons(found)[name] for name, (_, words) in bad.items())


@pytest.mark.parametrize(
    "whole", [saved(sketch()), group4(sketch(), sketch(1)), zipped({"a.png": saved(sketch())})], ids=len
)
def test_a_damaged_file_is_read_or_refused_with_a_reason(whole):
    random, name = np.random.default_rng(0), "a.zip" if whole.startswith(b"PK") else "a.png"
    for place in random.integers(len(whole), size=100):
        damaged = whole[:place] + bytes([random.integers(256)]) + whole[place + 1 :]
        try:
            found = read_sources([Source(name, damaged)])
        except InputError:
            assert name == "a.zip"
        else:
            assert found.drawings or found.skipped


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"t.csv": "file\na.png\n"}, "no PNG, JPEG or TIFF"),
        ({"a.png": b"", "t.csv": "file,caption\na.png,a heel, raised\nb.png,x\nc.png,y"}, "row 2: It has more cells"),
        ({"a.png": b"", "t.csv": "file,page\na.png,ii\n"}, "row 2: The page “ii”"),
        ({"a.png": b"", "t.csv": "file,patent\na.png,2.01901E+10\n"}, "row 2: .* rounded by a spreadsheet"),
        ({"a.png": b"", "t.csv": "file,concept,source\na.png,Heel,Model\n"}, "row 2: .* guess cannot be told"),
        ({f"{n}.png": b"" for n in range(4)}, "At most 3 figures"),
    ],
)
def test_what_cannot_be_used_is_refused(files, message, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FIGURES", 3)
    with pytest.raises(InputError, match=message):
        read(files)


@pytest.mark.parametrize(
    ("name", "patent"),
    [("x/US07654321-20100202-D00001.TIF", "US7654321"), ("FIG00012.png", ""), ("IMG20200101_1.jpg", "")],
)
def test_an_offices_file_name_gives_the_patent(name, patent):
    assert patent_in_name(name) == patent


def test_every_real_tiff_sheet_reads(outside_data):
    found = read_path(outside_data / "drawings" / "tiff-sheets")
    assert (len(found.drawings), found.skipped) == (121, [])
    assert all(drawing.figure.caption and drawing.concept for drawing in found.drawings)
    assert np.median([ink_of(ImageFile(drawing.image).page(1)).mean() for drawing in found.drawings[::10]]) < 0.2


def test_a_table_alone_corrects_stored_figures_page_by_page_and_names_what_it_cannot_place():
    stored = [
        Figure("1", "", "set/a.png", 0, "A guess", "US1", caption_is_guess=True),
        Figure("2", "", "b.tif", 1, "A guess", caption_is_guess=True),
        Figure("3", "", "b.tif", 2),
        Figure("4", "", "twin.png"),
        Figure("5", "", "twin.png"),
    ]
    rows = "A;;A heel;Heel\nb.tif;1;A guess;\nb.tif;2;;Sole\nb.tif;3;;Sole\ntwin.png;;;Heel\nc.png;;;Heel"
    found = read_corrections([Source("t.csv", f"File;Page;Caption;Concept\n{rows}".encode())], stored)
    assert [(f.caption, f.caption_is_guess, f.patent, concept) for f, concept in found.concept_of.items()] == [
        ("A heel", False, "US1", "Heel"),
        ("A guess", True, "", None),
        ("", False, "", "Sole"),
        *[("", False, "", None)] * 2,
    ]
    assert list(reasons(found)) == ["twin.png", "c.png", "b.tif"]
