import csv
import io
import json
import random
from datetime import date, timedelta

import pytest

from core.domain.errors import InputError
from core.domain.families import family_record
from core.readers.tables.table import open_tables
from core.readers.tables.writing import patents_csv
from tests.readers.tables.spreadsheets import read, source

THINGS = [
    "valve",
    "rotor",
    "nozzle",
    "filter",
    "antenna",
    "kettle",
    "hinge",
    "magnet",
    "piston",
    "lantern",
    "saddle",
    "turbine",
]
TRAITS = ["folding", "heated", "silent", "porous", "hollow", "woven", "sealed", "curved"]
PEOPLE = [
    f"{surname} {given}"
    for surname in ("BERG", "EKLUND", "QUILLON", "TASKER")
    for given in ["ANN", "BO", "INES", "JOST"]
]
ROWS = 24


def made_up():
    chance, rows = random.Random(0), []
    for n in range(ROWS):
        thing, trait = THINGS[n % 12], TRAITS[n % 7]
        priority = date(2001, 1, 15) + timedelta(chance.randrange(6_000))
        filed = priority + timedelta(chance.choice([0, 360]))
        number = f"US{7_000_000 + 997 * n}B2"
        rows.append(
            {
                "application": f"US {76_486_901 + n} A",
                "publication_date": filed + timedelta(chance.randrange(200, 1_200)),
                "number": number,
                "abstract": f"A {trait} {thing} is held in a frame. " * 9,
                "title": f"Method for making a {trait} {thing}",
                "inventors": "; ".join(chance.sample(PEOPLE, 1 + n % 3)),
                "assignee": f"{thing.title()} {chance.choice(['GmbH', 'Inc.', 'AB'])}",
                "assignee_country": chance.choice(["SE", "DE", "JP"]),
                "filing_date": filed,
                "ipc": f"F16K {n + 1}/02; F16K 31/44",
                "cpc": f"F16K{n + 1}/0254; Y02E30/30",
                "priority_date": priority,
                "claims": f"1. A {thing}, which is {trait}.",
                "status": chance.choice(["Active", "Expired", "Pending"]),
                "family_members": f"EP{1_000_000 + n}A1; {number}",
                "citations": f"US{5_000_000 + n}A; US{6_500_000 + n}B1",
                "category": f"Machines > {thing}",
            }
        )
    return {name: [row[name] for row in rows] for name in rows[0]}


FIELDS = made_up()
OWN = {
    "Our ref": [f"PT-{2000 + n}" for n in range(ROWS)],
    "Business unit": ["Power Systems", "Consumer Electronics", "Medical Devices"] * 8,
    "Rating": list("ABC") * 8,
    "Comment": [f"Ask Bo whether we need a licence for site {n}" for n in range(ROWS)],
    "Remark": [f"Close to the {THINGS[n % 4]} for the {TRAITS[n % 3]} line{'s' * (n > 11)}" for n in range(ROWS)],
    "Opinion": [f"This {thing} needs a licence. It blocks the {trait} one." for trait in "ab" for thing in THINGS],
    "Notes": [f"Used with the {TRAITS[n % 7]} {THINGS[n % 12]} in Lund" * (n % 3 > 0) for n in range(ROWS)],
    "Stage": ["Open", "Closed", "Pending"] * 8,
    "Cost centre": ["000004711", "000000815"] * 12,
    "Reviewer": ["Ann Berg", "Bo Ek"] * 12,
    "Seen on": [date(2020, 3, 1) + timedelta(7 * n % 23) for n in range(ROWS)],
    "Next fee": [date(2090, 1, 1) + timedelta(90 * n) for n in range(ROWS)],
    "Status": ["Open", "Done", "Pending"] * 8,
    "Family": ["Pumps", "Sensors"] * 12,
    "Counsel": ["Smith & Jones LLP", "Hale & Dorr LLP"] * 12,
    "Cost": [40_000 + 91 * n for n in range(ROWS)],
}


def text(headings, columns):
    file = io.StringIO()
    csv.writer(file).writerows([*([headings] if headings else []), *zip(*columns, strict=True)])
    return file.getvalue()


def meanings(content):
    return list(open_tables(source(content))[0].meanings.values())


def nonsense(count):
    return [f"qz{chr(97 + n)}x" for n in range(count)]


@pytest.mark.parametrize("above", ["", "Haku,venttiili\nPäivä,2024-05-06,Otsikko\n\n"])
def test_every_field_is_known_by_its_values(above):
    content = above + text(nonsense(len(FIELDS)), FIELDS.values())
    assert meanings(content) == list(FIELDS)
    reading = read(content)
    assert (reading.rows, len(reading.labels)) == (ROWS, ROWS)
    assert "read by their values alone" in reading.notices[0]
    assert "“qzex” (Title)" in reading.notices[0]


def test_a_spreadsheets_day_numbers_are_dates_if_they_rise_together():
    names = ["filing_date", "publication_date"]
    days = [[(day - date(1899, 12, 30)).days for day in FIELDS[name]] for name in names]
    assert meanings(text(nonsense(3), [FIELDS["number"], *days])) == ["number", *names]


def test_a_table_needs_no_header():
    assert meanings(text([], FIELDS.values())) == list(FIELDS)


@pytest.mark.parametrize("heading", OWN)
@pytest.mark.parametrize("names", [["number"], ["number", "title", "filing_date", "category"]], ids=len)
def test_a_users_column_is_no_field_and_no_label(names, heading):
    columns = [*(FIELDS[name] for name in names), OWN[heading]]
    headings = ["Patent no.", *names[1:], heading]
    assert meanings(text(headings, columns)) == [*names, ""]
    assert meanings(text(nonsense(len(columns)), columns))[-1] == ""
    assert list(read(text(headings, columns)).patents[1].columns.values()) == [str(OWN[heading][1])]


@pytest.mark.parametrize(
    "headings",
    [
        "Номер публикации,Название,Патентообладатель,Авторы,Дата приоритета,Дата публикации",
        "N° de publication,Titre,Déposants,Inventeurs,Date de priorité,Date de publication",
        "公開/公告號,專利名稱,申請(專利權)人,發明人,優先權日,公開/公告日",
        "publn_nr,appln_title,firstApplicantName,invt_name,earliest_filing_date,publn_date",
    ],
)
def test_headings_are_evidence_in_any_language(headings):
    names = ["number", "title", "assignee", "inventors", "priority_date", "publication_date"]
    content = text(headings.split(","), [FIELDS[name] for name in names])
    assert (meanings(content), read(content).notices) == (names, [])


def test_a_heading_counts_only_if_the_values_agree():
    content = "Patent no.,Priority,Published,Class,Citations\nUS7000001B1,High,yes,701/23,12\n"
    assert meanings(content) == ["number", "", "", "", "times_cited"]


def test_application_numbers_are_no_ids():
    reading = read(text(nonsense(3), [FIELDS[name] for name in ("application", "title", "abstract")]))
    assert {patent.id[:4] for patent in reading.patents} == {"row-"}


@pytest.mark.parametrize("headings", [["국가코드", "문헌종류", "출원번호", "공개번호", "등록번호"], nonsense(5)])
def test_a_registers_row_goes_by_its_grant_or_else_its_published_application(headings):
    rows = [
        ("KR", "B1", "2008-0072432", "2010-0011286", "951400"),
        ("KR", "A", "2007-0075772", "2007-0108483", ""),
        ("EP", "A1", "2007-012181", "1870147", ""),
        ("US", "A", "1996-708632", "", "5658362"),
    ]
    ids = [patent.id for patent in read(text(headings, zip(*rows, strict=True))).patents]
    assert ids == ["KR100951400B1", "KR20070108483A", "EP1870147A1", "US5658362A"]


def test_english_and_the_standardised_owner_go_first_and_the_originals_are_kept():
    first, second = read(
        "公开号,标题,标题（翻译）,Applicant,Standardized assignee\n"
        "CN100000001A,一种数鸟的相机,Camera that counts birds,Acme (China) Co. Ltd.,ACME\n"
        "CN100000002A,一种数鸟的装置,,Bolt AB,\n"
    ).patents
    assert (first.title, first.assignee) == ("Camera that counts birds", ("ACME",))
    assert first.columns == {"标题": "一种数鸟的相机", "Applicant": "Acme (China) Co. Ltd."}
    assert (second.title, second.assignee) == ("一种数鸟的装置", ("Bolt AB",))


def test_commas_part_whole_names_only():
    def inventors(cell):
        return read(f'id,inventors\n1,"{cell}"\n').patents[0].inventors

    assert inventors("Ann Berg, Bo Ek") == ("Ann Berg", "Bo Ek")
    assert inventors("Berg, Ann Marie") == ("Berg, Ann Marie",)


def test_levels_are_found_where_three_columns_nest():
    leaves = [(f"Branch {'AB'[n % 2]}", f"Group {'ABCD'[n % 4]}", THINGS[n % 8]) for n in range(ROWS)]
    levels = list(zip(*leaves, strict=True))
    assert [label.category for label in read(text(nonsense(4), [FIELDS["number"], *levels])).labels] == leaves
    assert not read(text(nonsense(3), [FIELDS["number"], *levels[:2]])).labels
    assert not read(text(["Patent no.", "Division", "Team", "Product"], [FIELDS["number"], *levels])).labels


def test_cells_that_no_field_holds_are_kept_and_read_back():
    reading = read(
        "Patent no.,id,Assignee,Filed,Note,Note,,source,Category\n"
        '"US 7,654,321 B2",C-1,Acme AB,2004,a,,,,Fuel\n'
        "US7654321B2,C-2,Acme AB,2004,a,b,c,Fair,Fuel\n"
        'EP0372563A2,C-3,"Bolt AG, 80333 München, DE",soon,=1+1,,,,\n'
    )
    first, second = reading.patents
    assert (first.number_as_written, second.number_as_written) == ("US 7,654,321 B2", "EP0372563A2")
    assert first.columns == {
        "id (as written)": "C-1; C-2",
        "Note": "a",
        "Note (column 6)": "b",
        "Column 7": "c",
        "source": "Fair",
    }
    assert second.columns == {
        "id (as written)": "C-3",
        "Assignee": "Bolt AG, 80333 München, DE",
        "Filed": "soon",
        "Note": "=1+1",
    }
    again = read(patents_csv(reading.patents, reading.labels))
    assert (again.patents, again.labels, again.notices) == (reading.patents, reading.labels, [])


def test_a_row_without_a_number_keeps_its_jurisdiction():
    patent = read("Lens ID,Jurisdiction,Title\n004-805-490-009-407,CN,Rod\n").patents[0]
    assert patent.family_countries == ("CN",)


def test_a_file_that_gives_no_patent_is_refused():
    with pytest.raises(InputError, match=r"No row .* gives a patent. Row 2 .* rounded by a spreadsheet"):
        read("patent number,title\n2.01901E+10,Rod\n")


def test_a_remark_does_not_displace_the_title():
    remarks = [f"Shown with a {TRAITS[n % 8]} stand in {('Lund', 'Oslo', 'Bonn')[n % 3]} hall" for n in range(ROWS)]
    assert meanings(text(nonsense(3), [FIELDS["number"], remarks, FIELDS["title"]])) == ["number", "", "title"]


def test_a_priority_date_goes_first_even_if_few_rows_show_it():
    filed = [FIELDS["priority_date"][0] + timedelta(100), *FIELDS["priority_date"][1:]]
    filed[1] += timedelta(100)
    columns = [FIELDS["number"], filed, FIELDS["priority_date"], FIELDS["publication_date"]]
    assert meanings(text(nonsense(4), columns))[1:] == ["filing_date", "priority_date", "publication_date"]


def test_keys_that_only_one_database_writes_are_known():
    keys = [f"004-805-490-009-{400 + n}" for n in range(ROWS)]
    relatives = [f"{key};;111-111-111-111-{n:03}" for n, key in enumerate(keys)]
    assert meanings(text(nonsense(3), [FIELDS["abstract"], keys, relatives])) == ["abstract", "id", "family_keys"]
    families = [f"{6_368_812 + n:09}" for n in range(ROWS)]
    members = [f"{number} Alive | EP1000001A1 Dead" for number in FIELDS["number"]]
    patent = read(text(nonsense(3), [FIELDS["number"], families, members])).patents[0]
    assert (patent.family_id, patent.family_members) == ("6368812", ("US7000000B2", "EP1000001A1"))


@pytest.mark.parametrize(
    ("other", "status"),
    [
        ("US20160000001A1 Indeterminate", ""),
        ("US20160000001A1 Indeterminate | EP3000001A1 Alive", "active"),
        ("US20160000001A1 Dead | WO2016000001A3 Indeterminate", "dead"),
    ],
)
def test_a_family_is_not_dead_while_a_listed_member_is_indeterminate(other, status):
    heading = "Publication Number;Dead/Alive;DWPI Family Members Dead/Alive"
    patents = read(f"{heading}\nWO2016000001A2;Dead;WO2016000001A2 Dead | {other}\n").patents
    assert family_record(patents).legal_status == status
    assert family_record(read(patents_csv(patents)).patents).legal_status == status


@pytest.mark.parametrize("written", [json.dumps, str])
def test_nested_records_give_their_values(written):
    cells = {
        "publication_number": "US-7654321-B2",
        "title_localized": written([{"text": "Ventil", "language": "de"}, {"text": "Valve", "language": "en"}]),
        "assignee_harmonized": written([{"name": "ACME AB", "country_code": "SE"}]),
        "cpc": written([{"code": "F16K1/02", "first": True}, {"code": "Y02E30/30", "tree": []}]),
    }
    reading = read(text(cells, [[cell] for cell in cells.values()]))
    [patent] = reading.patents
    assert (patent.title, patent.assignee, patent.assignee_country) == ("Valve", ("ACME AB",), ("SE",))
    assert (patent.cpc, reading.notices) == (("F16K1/02", "Y02E30/30"), [])


def test_headings_of_statistical_databases():
    [patent] = read(
        "publn_auth,publn_nr,publn_kind,Assignee,Ultimate Parent,person_ctry_code,inventor_first_name\n"
        "EP,1234567,A1,Acme AB,Bolt A/S / Cog Oy,SE,Ann\n"
    ).patents
    assert (patent.id, patent.assignee, patent.assignee_country) == ("EP1234567A1", ("Bolt A/S", "Cog Oy"), ("SE",))
    assert (patent.inventors, patent.columns["inventor_first_name"]) == ((), "Ann")


def test_a_list_of_countries_is_no_header():
    states = ["AU | ID | JP"] * ROWS
    assert meanings(text(nonsense(3), [FIELDS["number"], FIELDS["title"], states])) == ["number", "title", ""]
