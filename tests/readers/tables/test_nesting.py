import pytest

from core.readers.tables.labels import read_labels
from core.readers.tables.trees import read_tree
from tests.readers.tables.spreadsheets import read, source

PATHS = [
    ("Fission", "Fuel", "Rods"),
    ("Fission", "Fuel", "Other"),
    ("Fission", "Reactors", "Cores"),
    ("Fission", "Reactors", "Other"),
    ("Fusion", "Magnetic", "Tokamaks"),
    ("Fusion", "Magnetic", "Stellarators"),
    ("Fusion", "Inertial", ""),
]
NAMED = [tuple(filter(None, path)) for path in PATHS]
HEADINGS = [
    "Category,Subcategory,Topic",
    "Segment,Technology,Detail",
    "Area,Field,Category",
    "Category,Field,Subcategory",
    "Pillar,Cluster,Theme",
]


def table(header, rows):
    return "\n".join([header, *map(",".join, rows)])


def leaves(text):
    tree = read_tree(source(text))
    return [tuple(tree.path(leaf).split(" > ")) for leaf in tree.leaves()]


@pytest.mark.parametrize("headings", HEADINGS)
def test_a_tree_keeps_every_level(headings):
    assert leaves(table(f"{headings},Keywords", [(*path, "a; b") for path in PATHS])) == NAMED
    assert leaves(table(headings, PATHS)) == NAMED
    blanked = [
        [name if path[: depth + 1] != above[: depth + 1] else "" for depth, name in enumerate(path)]
        for above, path in zip([(), *PATHS], PATHS, strict=False)
    ]
    assert leaves(table(headings, blanked)) == NAMED


def test_levels_may_run_from_right_to_left():
    assert leaves(table("Detail,Technology,Segment", [path[::-1] for path in PATHS])) == NAMED


@pytest.mark.parametrize(
    ("headings", "each"),
    [*((headings, 3) for headings in HEADINGS), (HEADINGS[0], 1), (HEADINGS[1], 1), ("Area,Field,Theme", 1)],
)
def test_labels_keep_every_level(headings, each):
    text = table(f"id,{headings}", [(f"P-{number}", *path) for number, path in enumerate(PATHS * each)])
    assert [label.category for label in read_labels(source(text))] == NAMED * each


@pytest.mark.parametrize("headings", HEADINGS)
def test_a_list_of_patents_keeps_every_level(headings):
    text = table(f"id,title,{headings}", [(f"P-{number}", "Rod", *path) for number, path in enumerate(PATHS * 3)])
    assert [label.category for label in read(text).labels] == NAMED * 3


@pytest.mark.parametrize(
    "remarks",
    [
        ["Ann", "Bo", "Ann", "Bo", "Bo", "Ann"],
        ["Looks right", "Ask Bo", "Old", "Lapsed", "New", "Odd"],
        ["yes", "yes", "yes", "no", "no", "no"],
    ],
)
def test_a_column_of_remarks_is_no_level(remarks):
    categories = ["Fuel"] * 3 + ["Waste"] * 3
    rows = [
        (f"P-{n}", remark, category, remark)
        for n, (remark, category) in enumerate(zip(remarks, categories, strict=True))
    ]
    assert [label.category for label in read(table("id,Before,Category,After", rows)).labels] == [
        (c,) for c in categories
    ]


def test_a_trees_other_columns_are_no_levels():
    text = "Category,Keywords,Priority,In German\nFuel,rod,High,Brennstoff\nCore,grid,High,Kern\nWaste,cask,Low,Abfall"
    assert leaves(text) == [("Fuel",), ("Core",), ("Waste",)]


def test_a_stray_period_opens_no_second_branch():
    assert leaves(table(HEADINGS[0], [("Fission.", *PATHS[0][1:]), *PATHS[1:]])) == NAMED


def test_an_empty_column_parts_no_levels():
    rows = [(f"P-{number}", path[0], "", path[1]) for number, path in enumerate(PATHS * 2)]
    labels = read_labels(source(table("id,Segment,,Detail", rows)))
    assert [label.category for label in labels] == [path[:2] for path in PATHS * 2]
