import io
import zipfile
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.domain.errors import InputError
from core.domain.families import family_record
from core.domain.labels import WrittenLabel
from core.domain.patents import Patent
from core.readers import source as limits
from core.readers.files import read_patents
from core.readers.tables import allowance
from tests.readers.tables.spreadsheets import fields, read, source, workbook

CLEAN = (
    "id,title,assignee,publication_date,times_cited\n"
    "US7654321B2,Fuel rod,Åkesson AB,2010-02-23,1234\n"
    "EP0372563A2,Vice,Müller GmbH,1990-06-03,0\n"
)
PATENTS = [
    Patent("US7654321B2", "Fuel rod", assignee=("Åkesson AB",), publication_date="2010-02-23", times_cited=1234),
    Patent("EP0372563A2", "Vice", assignee=("Müller GmbH",), publication_date="1990-06-03", times_cited=0),
]


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


AS_SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "padding": CLEAN.replace(",", " , "),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "empty rows": CLEAN.replace("\n", ",\n,,,\n  \n"),
    "title rows": "sep=,\nMy search\nDate:,2024-01-01\n\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```",
    "other headings": CLEAN.replace("id,title,assignee", "Patent No.,TITLE (English),Applicant(s)"),
    "day first": CLEAN.replace("2010-02-23", "23/02/10").replace("1990-06-03", "03/06/90"),
    "month first": CLEAN.replace("2010-02-23", "2/23/2010").replace("1990-06-03", "6/3/1990"),
    "thousands": CLEAN.replace("1234", '"1,234"'),
    "separate accents": CLEAN.replace("ü", "u\u0308").replace("Fuel rod", "Fuel\xa0rod\0"),
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252", "mac_roman")},
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-16-le", "utf-16-be")},
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(way):
    reading = read(AS_SAVED[way])
    assert (fields(reading), reading.rows) == (PATENTS, 2)


def test_workbooks_and_zip_files_read_like_the_clean_one():
    rows = [
        CLEAN.splitlines()[0].split(","),
        ["US 7,654,321 B2", "Fuel rod", "Åkesson AB", date(2010, 2, 23), 1234],
        ["EP0372563A2", "Vice", "Müller GmbH", date(1990, 6, 3), 0],
    ]
    reading = read(workbook({"Notes": [["Made in May"]], "Hits": rows, "Old": rows}, hidden=["Old"]), "hits.XLSX")
    assert (fields(reading), reading.rows, len(reading.notices)) == (PATENTS, 2, 2)
    assert fields(read(zipped("hits.csv", CLEAN), "hits.zip")) == PATENTS


@pytest.mark.parametrize(
    ("owner", "encoding"),
    [
        ("Acme", "utf_8"),
        ("Ж", "utf_8"),
        ("−1≤log x≤2", "utf_8"),
        ("Frédéric Véliz", "cp1252"),
        ("华为技术有限公司", "gb18030"),
        ("山川電機株式会社とその子会社", "cp932"),
        ("Институт ядерной физики", "cp1251"),
    ],
)
def test_the_encoding_is_detected_and_named_unless_it_is_unicode(owner, encoding):
    reading = read(f"id,assignee\nUS7654321B2,{owner}\n".encode(encoding))
    assert reading.patents[0].assignee == (owner,)
    assert any("was read as" in notice for notice in reading.notices) == (encoding != "utf_8")


@pytest.mark.parametrize(("encoding", "options"), [("mac_roman", {}), ("cp1252", {"encoding": "cp1252"})])
def test_one_accent_with_old_mac_line_ends_is_mac_roman_unless_another_is_chosen(encoding, options):
    text = "id,title,assignee\rUS7654321B2,A cooling plate,Müller GmbH\rUS7654322B2,A heat exchanger,Acme Inc\r"
    assert read(text.encode(encoding), **options).patents[0].assignee == ("Müller GmbH",)


def test_the_encoding_can_be_chosen():
    assert read("id,assignee\n1,华为\n".encode("gb18030"), encoding="gb18030").patents[0].assignee == ("华为",)


@pytest.mark.parametrize("saved_as", ["utf_16", "utf_16_le"])
def test_chosen_utf_16_needs_no_byte_order_mark(saved_as):
    assert read("id,assignee\n1,华为\n".encode(saved_as), encoding="utf_16").patents[0].assignee == ("华为",)


def test_utf_16_without_a_mark_or_an_accent_does_not_pass_for_utf_8():
    assert read('"id","assignee"\r\n"US7654321B2","Acme"\r\n'.encode("utf_16_le")).patents[0].assignee == ("Acme",)


def test_one_accent_at_the_end_of_a_long_file_decides_its_encoding():
    rows = "".join(f"{number},Acme,{'A fuel rod. ' * 500}\n" for number in range(50))
    reading = read(f"id,assignee,abstract\n{rows}50,Société Générale,A rod\n".encode("cp1252"))
    assert reading.patents[-1].assignee == ("Société Générale",)


def test_every_row_is_accounted_for():
    reading = read(
        "number,patent number,title,cpc,assignee\n"
        "1,US7654321B2,Rod,G21C 3/02,Acme\n"
        "2,US-7654321-B2,Rod,G21C3/07,Bolt\n"
        "3,2.01901E+10,Rounded,,\n"
        "4,,,,Acme\n"
        "5,US7000000B1,Rod, clad,G21C3/07,Acme\n"
        "number,patent number,title,cpc,assignee\n"
        "Total,,,,5\n"
    )
    assert fields(reading) == [Patent("US7654321B2", "Rod", cpc=("G21C3/02", "G21C3/07"), assignee=("Acme", "Bolt"))]
    assert (reading.rows, reading.merged, [entry.row for entry in reading.rejections]) == (7, 1, [4, 5, 6, 7, 8])
    causes = ["rounded by a spreadsheet", "no publication number", "6 cells under 5", "header", "totals"]
    assert all(cause in entry.reason for cause, entry in zip(causes, reading.rejections, strict=True))


def test_files_merge_even_where_one_has_no_kind_codes():
    first = source("id,title,inventors\nUS7654321B2,Rod,Ann Berg\n")
    second = source("id,title,abstract,inventors,category\nUS7654321,ROD,A rod.,BERG ANN,Fuel\n")
    reading = read_patents([first, second])
    assert fields(reading) == [Patent("US7654321B2", "Rod", "A rod.", inventors=("Ann Berg",))]
    assert (reading.merged, reading.labels) == (1, [WrittenLabel("US7654321B2", ("Fuel",))])


def test_one_id_with_two_titles_is_pointed_out():
    assert "“Vice” (row 3" in read("id,title\n1,Rod\n1,Vice\n").notices[0]


def test_a_row_without_a_number_gets_the_same_id_in_any_file():
    rod, vice = read("title,abstract\nRod,A rod.\nVice,A vice.\n").patents
    assert read("Abstract;Owner;Title\nA vice.;Acme;Vice\n").patents[0].id == vice.id != rod.id


@pytest.mark.parametrize(
    "content", ["7292636\nRE43360\n", "7,292,636\nRE43,360", "7292636, RE43360", "Patent\n7292636.0\nRE043360"]
)
def test_bare_numbers_ask_for_their_country(content):
    assert "names no country" in read(content).notices[0]
    assert fields(read(content, country="us")) == [Patent("US7292636"), Patent("USRE43360")]


def test_own_ids_stay_as_written():
    assert [patent.id for patent in read("id,title\n007,A\nNA,B\nP-1,C\n").patents] == ["007", "NA", "P-1"]


def test_an_ambiguous_date_keeps_its_year_until_the_order_is_chosen():
    content = "id,filed\n1,01/02/2024\n"
    assert read(content).patents[0].filing_date == "2024"
    assert "“01/02/2024” (row 2, column “filed”) could have the day or the month first" in read(content).notices[0]
    assert read(content, date_order="day-first").patents[0].filing_date == "2024-02-01"
    assert read("id,filed,published\n1,01/02/2024,12/31/2024\n").patents[0].filing_date == "2024-01-02"


def test_unusable_values_are_named_and_the_row_is_kept():
    reading = read("id,title,filed,cpc,times cited\n1,Rod,soon,fuel,many\n2,Vice,n/a,NA,#N/A\n")
    assert fields(reading) == [Patent("1", "Rod"), Patent("2", "Vice")]
    assert sorted(notice.split("“")[1].split("”")[0] for notice in reading.notices) == ["fuel", "many", "soon"]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<p num='1'>CO<sub>2</sub> &amp; air</p><p>More</p>", "CO2 & air\nMore"),
        ("&lt;P&gt;Escaped", "Escaped"),
        *((text, text) for text in ("x < 5 and y > 3", "a<b and c>d", "<script>alert(1)</script>", "R&D &notes;")),
    ],
)
def test_markup_goes_and_text_stays(written, text):
    assert read(f"id,abstract\n1,{written}\n").patents[0].abstract == text


def test_columns_can_be_corrected():
    reading = read("Ref,Gist,Title\nUS7654321B2,A rod.,Dr\n", columns={"Gist": "abstract", "Title": ""})
    assert fields(reading) == [Patent("US7654321B2", abstract="A rod.")]


@pytest.mark.parametrize(
    "content",
    [
        "id,category\n1,Fission>Fuel\n",
        "id,Label\n1,Fission → Fuel\n",
        "id,Level 2,Level 1,Level 3\n1,Fuel,Fission,\n",
        "id,Category,Subcategory\n1,Fission,Fuel\n",
        "id,category,Level 1,Level 2\n1,Fission > Fuel,Fission,Fuel\n",
    ],
)
def test_categories_as_a_path_or_one_column_a_level(content):
    assert read(content).labels == [WrittenLabel("1", ("Fission", "Fuel"))]


def test_a_repeating_column_beside_the_numbers_is_the_category_and_another_is_asked_about():
    assert [label.category for label in read("US7000001B1,Fuel\nUS7000002B1,Fuel\n").labels] == [("Fuel",)] * 2
    assert "Say what the others hold: “Column 2”" in read("US7000001B1,A rod\nUS7000002B1,A grid\n").notices[0]


def test_slips_of_case_and_punctuation_do_not_make_new_categories():
    labels = read("id,category\n1,FUEL\n2,Fuel.\n3,Fuel\n4,\n").labels
    assert [label.category for label in labels] == [("Fuel",)] * 3


def test_categories_from_ticks_or_sheet_names():
    rows = [[], ["", "", "", "Storage"], ["Patent no.", "Glass", "Mirror", "Salt"], ["US7000001B1", "X", "", "x"]]
    rows.append(["US7000002B1", "", "X"])
    book = workbook({"Cookers": rows}, merged=[("B1:D1", "Clusters"), ("B2:C2", "Reflector")])
    labels = read(book, categories_from="ticks").labels
    assert [label.paths for label in labels] == [
        (("Reflector", "Glass"), ("Storage", "Salt")),
        (("Reflector", "Mirror"),),
    ]
    assert (read(book).labels, read(book).ticked) == ([], labels)
    assert {label.category for label in read(book, categories_from="sheets").labels} == {("Cookers",)}


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "is empty"),
        ("id,title\n", {}, "no rows"),
        ("colour,size\nred,big\n", {}, "Its columns are “colour”, “size”"),
        ('id,title\n1,"Rod\n2,Vice\n', {}, "row 2 opens a quotation mark"),
        ("%PDF-1.7", {}, "is a PDF"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", {}, "damaged"),
        (bytes(range(256)) * 4, {}, "not text"),
        (CLEAN, {"encoding": "klingon"}, "not an encoding"),
        (CLEAN, {"country": "Sweden"}, "not the code of a patent office"),
        (CLEAN, {"columns": {"Gist": "abstract"}}, "no column “Gist”"),
        (CLEAN, {"categories_from": "ticks"}, "no columns of ticks"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


@pytest.mark.parametrize(
    ("module", "limit"),
    [(limits, "MAX_FILE_BYTES"), *((allowance, name) for name in ("MAX_UNPACKED_BYTES", "MAX_CELLS", "MAX_ROWS"))],
)
def test_a_workbook_past_a_limit_is_refused(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read(workbook({"Hits": [["id", "title"], ["1", "Rod"], ["2", "Vice"]]}))


def test_a_text_file_with_too_many_rows_is_refused(monkeypatch):
    monkeypatch.setattr(allowance, "MAX_ROWS", 0)
    with pytest.raises(InputError, match="limit"):
        read(CLEAN)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(["", "id,title,cpc,filed,category,role\n", "Patent number;Kind;Level 1;Family size\n"]),
    st.text('US0123456789AB ,;|"\n\r\t/.>-é', max_size=60),
)
def test_any_text_is_read_or_refused_with_a_message(header, body):
    try:
        reading = read(header + body)
    except InputError:
        return
    assert reading.rows > 0
    assert len({patent.id for patent in reading.patents if patent.id}) == len(reading.patents)


@pytest.mark.parametrize(
    ("header", "rows", "kept"),
    [
        ("title,abstract", ["Rod,", "Rod,", "ROD,No abstract available"], 3),
        ("title,owner,filed", ["Rod,Acme,2004", "Rod,Bolt,2004", "Rod,Acme,2005"], 3),
        ("title,abstract,application number", ["Rod,A rod.,11/001", "Rod,A rod.,11/002", "Rod,A rod.,11/002"], 2),
    ],
)
def test_a_title_merges_nothing_and_no_id_depends_on_the_rows_position(header, rows, kept):
    def patents(lines):
        return fields(read("\n".join([f"no,{header}", *(f"{n},{line}" for n, line in enumerate(lines, 1))])))

    assert len(patents(rows)) == kept
    assert all(patent in patents(["Vice", *reversed(rows)]) for patent in patents(rows))


def test_patentscope_without_publication_numbers():
    reading = read(
        "Application Id,Application Number,Country,Title\n"
        "WO2014100200,PCT/US2013/076100,WO,Kettle\nUS41500001,11217001,US,Kettle\nCN83000002,201120300002.1,CN,Kettle\n"
    )
    assert [patent.id.partition("-")[0] for patent in reading.patents] == ["WO2014100200", "row", "row"]


def test_a_family_lives_on_in_a_member_that_the_export_only_lists():
    lapsed, ended = read(
        "Publication Number,Dead/Alive,DWPI Family Members Dead/Alive\n"
        "WO2016033060A1,Dead,WO2016033060A1 Dead | US20160065687A1 Alive\n"
        "US7533064B1,Dead,US7533064B1 Dead\n"
    ).patents
    assert [it.legal_status for it in (lapsed, family_record([lapsed]), family_record([ended]))] == [
        "dead",
        "active",
        "dead",
    ]


def test_expiry_dates_and_citing_patents_stay_in_their_own_columns():
    own = {"Expiry Date": "2031-02-23", "Citing Patents": "US8000001B2; EP3000001A1", "Citing Assignees": "Acme Inc"}
    (patent,) = read(f"Publication Number,Title,{','.join(own)}\nUS7654321B2,Rod,{','.join(own.values())}\n").patents
    assert (patent.columns, patent.assignee, patent.year, patent.citations) == (own, (), None, ())
