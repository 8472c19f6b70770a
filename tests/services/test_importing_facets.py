from dataclasses import replace

import pytest

from core.analysis.sorted_list import sorted_list
from core.domain.labels import Label
from core.domain.proposed_tree import proposed_tree
from core.domain.tree import NONE, ROOT, Tree
from core.readers.files import read_patents
from core.readers.source import Source
from core.readers.tables.labels import read_labels
from core.readers.tables.trees import tree_csv
from core.readers.tables.writing import patents_csv
from core.services.classify import request_of
from core.services.explore import landscape_of
from core.services.finished import follow_labels
from core.services.importing import add_labels, add_reading
from core.services.proposal import Proposal
from core.storage.library import create_project
from core.storage.runs import load_run, shown_run
from core.storage.tree_loading import add_waiting_categories, load_tree, place_waiting_labels, waiting_labels
from tests.orchard.facets import FACETED_TREE
from tests.readers.tables.spreadsheets import read, source, workbook


@pytest.fixture
def project():
    project = create_project("Fruit")
    add_reading(project, read("id,title\na,Rod\nb,Pin\nc,Lid\n"))
    load_tree(project, FACETED_TREE)
    return project


def give(project, text):
    return add_labels(project, read_labels(source(text)))


def answer(project, patent_id):
    label, tree = project.labels()[patent_id], project.tree()
    return [tree.name(node) for node in label.nodes], [tree.name(node) for node in label.undecided]


def totals(request):
    counts = request.tree.totals(label.nodes for label in request.labels)
    return {request.tree.path(node): counts[node] for node in request.tree.walk()}


@pytest.mark.parametrize(
    "rows",
    [
        "a,Irrigation; Apple; Pear; Plum",
        'a,"Irrigation, Apple, Pear, Plum"',
        "a,Tool > Growing > Irrigation; Fruit > Pome > Apple; Pear; Fruit / Plum",
        "a,Irrigation\na,Apple\na,Pear; Plum\na,Apple",
    ],
)
def test_a_list_or_several_rows_give_every_category(project, rows):
    assert give(project, f"id,category\n{rows}\n") == (1, [])
    assert answer(project, "a") == (["Irrigation", "Apple", "Pear", "Plum"], [])


def test_a_facet_that_no_row_mentions_keeps_its_answer_and_a_blank_in_another_is_none(project):
    give(project, "id,category\na,Irrigation\n")
    assert answer(project, "a") == (["Irrigation"], ["Fruit"])
    give(project, "id,category\na,Plum; Apple\nb,Fruit > None of these\n")
    assert [answer(project, id_) for id_ in "ab"] == [(["Irrigation", "Plum", "Apple"], []), ([], ["Tool"])]
    give(project, "id,category\na,Pruning\nc,Pear\n")
    assert [answer(project, id_) for id_ in "ac"] == [(["Pruning"], []), (["Pear"], [])]


def test_ticks_answer_their_columns_and_no_others(project):
    give(project, "id,category\na,Irrigation; Plum; Pear\n")
    give(project, "id,Apple,Pear\na,x,\nb,,x\nc,,\n")
    assert [answer(project, id_) for id_ in "ab"] == [
        (["Irrigation", "Apple", "Plum"], []),
        (["Pear"], ["Tool", "Plum"]),
    ]
    assert "c" not in project.labels()


def test_a_second_export_adds_a_facet_to_the_labels(project):
    add_reading(project, read("id,category\na,Irrigation\n"))
    summary = add_reading(project, read("id,category\na,Plum\n"))
    assert (answer(project, "a"), summary.corrected, summary.unmatched) == ((["Irrigation", "Plum"], []), 0, [])


def test_an_unknown_category_waits_while_the_others_are_used(project):
    give(
        project,
        "id,category\na,Tool > Pruning; Fruit > Cherry; Fruit > Plum\nb,Pruning; Pear\n".replace(
            "Tool > ", "Growing > "
        ),
    )
    assert answer(project, "a") == (["Pruning", "Plum"], [])
    add_waiting_categories(project)
    assert [answer(project, id_) for id_ in "ab"] == [(["Pruning", "Plum", "Cherry"], []), (["Pruning", "Pear"], [])]
    assert waiting_labels(project) == []


def test_a_new_tree_carries_sets_nones_and_undecided_parts(project):
    with project.change("Label") as change:
        change.label([Label("a", "water", others=("apple", "pear", "plum")), Label("b", NONE)])
        change.label([Label("c", ROOT).naming(["apple"], ["tool", "plum"])])
    paths = [tuple(name.replace("Pear", "Pears") for name in FACETED_TREE.names(it)) for it in FACETED_TREE.leaves()]
    tree = Tree.from_paths(paths)
    load_tree(project, replace(tree, faceted=True, several=frozenset([tree.find(("Fruit",))])))
    assert [answer(project, id_) for id_ in "abc"] == [
        (["Irrigation", "Apple", "Plum"], ["Pears"]),
        ([], ["Pears"]),
        (["Apple"], ["Tool", "Pears", "Plum"]),
    ]
    place_waiting_labels(project, {("Fruit", "Pome", "Pear"): tree.find(("Pears",))})
    assert [answer(project, id_) for id_ in "ab"] == [(["Irrigation", "Apple", "Plum", "Pears"], []), ([], [])]


@pytest.mark.parametrize(
    ("cells", "leaves", "faceted", "several"),
    [
        (["Z > b", "A > c", "Z > a"], "Z > b|Z > a|A > c", False, []),
        (["Fuel; cladding", "Waste"], "Fuel; cladding|Waste", False, []),
        (["Fuel; Waste (solid; liquid)", "Fuel"], "Fuel|Waste (solid; liquid)", False, [""]),
        (["T > a; M > x", "T > b; T > a; M > y", "T > b"], "T > a|T > b|M > x|M > y", True, ["T"]),
        (["T > a; M > x", "T > a", "M > x", "M > x"], "T > a|M > x", False, [""]),
    ],
)
def test_the_labels_propose_a_tree_in_their_own_order(cells, leaves, faceted, several):
    tree = proposed_tree(read("id,category\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))).labels)
    assert ("|".join(map(tree.path, tree.leaves())), tree.faceted) == (leaves, faceted)
    assert list(map(tree.path, tree.several)) == several


def test_read_writes_every_category_so_that_it_reads_back():
    reading = read("id,category\na,T > x; T > y; M > z\na,M > w\n")
    (label,) = read(patents_csv(reading.patents, reading.labels).decode()).labels
    assert [path[1] for path in label.paths] == ["x", "y", "z", "w"]


def test_without_the_flag_one_category_counts_and_the_flag_is_named():
    reading = read("id,category\na,T > x; T > y; M > z\nb,T > y; M > z\n")
    plain, asked = (
        request_of(reading, None, None, None),
        request_of(reading, None, None, None, facets=True, several=True),
    )
    assert (plain.tree.takes_sets, len(asked.tree.several), asked.passed_over) == (False, 2, [])
    assert "3 of those do not count. --several counts them all, and --facets" in plain.passed_over[0]


def test_flags_are_not_taken_for_ticks():
    assert read("id,title,granted,is_alive,litigated\na,Rod,1,1,1\nb,Pin,0,1,0\n").ticked == []
    assert len(read("id,title,Fuel,Waste,Pumps\na,Rod,1,1,0\nb,Pin,0,0,1\n").ticked) == 2


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["Lens", "Mirror"], {"Lens": 2, "Mirror": 4}),
        (["Lens", "Valve"], {"A": 2, "A > Lens": 1, "A > Mirror": 2, "B": 2, "B > Lens": 1, "B > Valve": 2, "C": 1}),
    ],
)
def test_sheets_with_unlike_columns_are_branches(columns, expected):
    sheets = {
        "A": [["id", "title", "Lens", "Mirror"], ["a", "Rod", "x", "x"], ["b", "Pin", "", "x"]],
        "B": [["id", "title", *columns], ["c", "Lid", "x", "x"], ["d", "Cap", "", "x"]],
        "C": [["id", "title"], ["e", "Nut"]],
    }
    assert totals(request_of(read(workbook(sheets)), None, None, None)) == expected


def test_the_solar_workbook_gives_every_count_in_its_columns(outside_data):
    path = next((outside_data / "inputs" / "exports" / "analyst-sheets").glob("*.xls"))
    request = request_of(read_patents([Source.from_path(path)]), None, None, None)
    tree, counts = request.tree, totals(request)
    ends = ("Insulation", "Heat trap", "Solar Tracking > Manual", "Reflected Concentration")
    assert [count for end in ends for path, count in counts.items() if path.endswith(end)] == [86, 15, 120, 236]
    assert sum(counts[tree.path(leaf)] for leaf in tree.leaves() if leaf not in tree.children()) == 1277
    assert ([counts[tree.path(top)] for top in tree.children()], tree.takes_several) == ([397, 176, 165, 48], True)


def test_a_labels_file_may_have_a_column_for_each_facet():
    rows = ["a,Shears,Plum; Pear", "b,Saw,Plum", "c,Shears,Pear", "d,Saw,", "e,Saw,Pear", "f,Shears,Plum"]
    tree = proposed_tree(read_labels(source("\n".join(["id,Technology,Fruit", *rows])), in_facets=True))
    assert [tree.path(leaf) for leaf in tree.leaves()] == [
        "Technology > Shears",
        "Technology > Saw",
        "Fruit > Plum",
        "Fruit > Pear",
    ]
    assert (tree.faceted, list(map(tree.name, tree.several))) == (True, ["Fruit"])


def test_a_family_has_the_categories_of_all_its_members(project):
    add_reading(project, read("id,family,category\nx,1,Pruning; Plum\ny,1,Pear\nv,2,Pruning\nw,2,Irrigation\n"))
    assert [answer(project, id_)[0] for id_ in "xyvw"] == [["Pruning", "Plum", "Pear"]] * 2 + [
        ["Pruning"],
        ["Irrigation"],
    ]


@pytest.mark.parametrize("rows", ["a,x,,\nb,,,x", "a,Yes,No,No\nb,no,no,yes", "a,1,0,0\nb,0,0,1"])
def test_a_column_without_a_tick_is_a_no_for_every_row(project, rows):
    give(project, f"id,Apple,Pear,Plum\n{rows}\n")
    assert [answer(project, id_) for id_ in "ab"] == [(["Apple"], ["Tool"]), (["Plum"], ["Tool"])]


def test_labels_that_answer_another_question_are_proposed_as_a_facet():
    project = create_project("Rods")
    add_reading(project, read("id,category\na,Fuel\nb,Waste\n"))
    assert not Proposal.of(project, read("id,category\nc,Fusion > Plasma\n").labels).new_facets().nodes
    written = read("id,category\na,Market > Ships; Market > Grid\nb,Market > Grid\n").labels
    proposal = Proposal.of(project, written)
    tree = proposal.with_facets(proposal.new_facets())
    assert add_labels(project, written, replace(tree, several=proposal.several(tree))) == (2, [])
    assert [answer(project, id_) for id_ in "ab"] == [(["Fuel", "Ships", "Grid"], []), (["Waste", "Grid"], [])]
    assert [facet.takes_several for facet in project.tree().facets.values()] == [False, True]


def test_own_columns_come_back_in_the_order_of_the_file():
    project, reading = (
        create_project("Columns"),
        read("id,title,category,Ann,Bo,Cy\na,Rod,Rods,,,c\nb,Pin,Pins,,b,\nc,Lid,Rods,a,,\n"),
    )
    add_reading(project, reading)
    follow_labels(project)
    landscape = landscape_of(project, load_run(project, shown_run(project)), {it.id: it for it in project.patents()})
    assert list(sorted_list(landscape))[-3:] == ["Ann", "Bo", "Cy"]
    assert patents_csv(reading.patents, headings=reading.headings).splitlines()[0].endswith(b"Ann,Bo,Cy")


def columns(first="Technology", second="Market"):
    cells = ["Optics,Games", "Optics; Audio,Health", "Audio,Games", "Audio,", "Optics,Health", "Optics,Games; Health"]
    return read(f"Number,Title,{first},{second}\n" + "\n".join(f"US700000{n}B2,Rod,{it}" for n, it in enumerate(cells)))


def test_columns_of_a_patent_table_are_facets_on_request_or_where_the_tree_has_them():
    request = request_of(columns(), None, None, None, facets=True, several=True)
    assert totals(request) == {
        "Technology": 6,
        "Technology > Optics": 4,
        "Technology > Audio": 3,
        "Market": 5,
        "Market > Games": 3,
        "Market > Health": 3,
    }
    assert request_of(columns(), source(tree_csv(request.tree).decode()), None, None).labels == request.labels
    plain = request_of(columns(), None, None, None)
    assert not plain.tree.faceted
    assert "“Technology” and “Market” as facets, give --facets" in plain.passed_over[0]


@pytest.mark.parametrize(
    ("headings", "facets"),
    [
        (("Material", "Application area"), ("Material", "Application area")),
        (("Technology", "Business unit"), ()),
        (("Category", "Market"), ()),
    ],
)
def test_only_plain_headings_are_offered_as_facets(headings, facets):
    assert columns(*headings).facet_names == facets
