import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.domain.errors import InputError
from core.readers.outline import Entry, tree_of
from core.readers.source import Source
from core.readers.tables.trees import read_pasted_tree, read_tree, tree_csv
from tests.readers.tables.spreadsheets import source, workbook

PATHS = ["Fission", "Fission > Fuel", "Fission > Fuel > Other", "Fission > Other", "Fusion"]
KEYWORDS = {"Fission > Fuel > Other": ("rod", "spacer grid"), "Fusion": ("plasma", "tokamak")}


def described(tree):
    keywords = {tree.path(node.id): node.keywords for node in tree.nodes if node.keywords}
    return [tree.path(node_id) for node_id in tree.walk()], keywords


@pytest.mark.parametrize(
    "text",
    [
        "Fission\n  Fuel\n    Other: rod; spacer grid\n  Other\n\nFusion: plasma, tokamak",
        "Fission\r\n\tFuel\r\n\t\tOther: rod; spacer grid\r\n\tOther\r\nFusion: plasma; tokamak",
        "Fission\n\tFuel\n\t\tOther\trod; spacer grid\n\tOther\nFusion\tplasma; tokamak",
        "- **Fission**\n    * Fuel\n        - Other: rod; spacer grid\n    * Other\n- Fusion: plasma; tokamak",
        "•\tFission\no\tFuel\n▪\tOther: rod; spacer grid\no\tOther\n•\tFusion: plasma; tokamak",
        "1 Fission\n1.1 Fuel\n1.1.1 Other: rod; spacer grid\n1.2. Other\n2) Fusion: plasma; tokamak",
        "# Fission\n## Fuel\n- Other: rod; spacer grid\n## Other\n# Fusion: plasma; tokamak",
        "Fission\n├── Fuel\n│   └── Other: rod; spacer grid\n└── Other\nFusion: plasma; tokamak",
        "Fission > Fuel > Other: rod; spacer grid\nFission > Other\nFusion: plasma; tokamak",
        "Fission > Fuel > Other\trod; spacer grid\nFission > Other\t\nFusion\tplasma; tokamak",
        "Fission\tFuel\tOther\trod; spacer grid\n\tOther\t\t\nFusion\t\t\tplasma, tokamak",
        "Fission\t\t\t\n\tFuel\t\t\n\t\tOther\trod; spacer grid\n\tOther\t\t\nFusion\t\t\tplasma; tokamak",
        "Area\tField\tTopic\tKeywords\nFission\tFuel\tOther\trod; spacer grid\n\tOther\nFusion\t\t\tplasma; tokamak",
        "category,keywords\nFission > Fuel > Other,rod; spacer grid\nFission > Other,\nFusion,plasma; tokamak",
    ],
)
def test_pasted_text_in_any_style(text):
    assert described(read_pasted_tree(text)) == described(read_tree(source(text, "tree.txt"))) == (PATHS, KEYWORDS)


@pytest.mark.parametrize(
    "text",
    [
        "Category,Keywords,cpc\nFission > Fuel > Other,rod; spacer grid,G21\nFission > Other\nFusion,plasma; tokamak",
        "Name,Parent,Keywords\nFuel,Fission\nOther,Fuel,rod; spacer grid\nOther,Fission\nFusion,,plasma; tokamak",
        "category,keyword 1,keyword 2\nFission > Fuel > Other,rod,spacer grid\nFission > Other\nFusion,plasma,tokamak",
        "category;keywords\nFission > Fuel > Other;rod; spacer grid\nFission > Other\nFusion;plasma; tokamak",
        'Level 1,Level 2,L3,Keywords\nFission,Fuel,Other,"rod, spacer grid"\n,Other\nFusion,Fusion,,plasma|tokamak',
        "category,keywords\nFission\n  Fuel\n    Other,rod; spacer grid\n  Other\nFusion,plasma; tokamak",
        "Fission > Fuel > Other,rod; spacer grid\nFission > Other,\nFusion,plasma; tokamak",
    ],
)
def test_a_file_in_any_style(text):
    assert described(read_tree(source(text, "tree.csv"))) == (PATHS, KEYWORDS)


@pytest.mark.parametrize("text", ["Fission\n  Fuel\n  Other\nFusion", "Fission\tFuel\nFission\tOther\nFusion\t"])
def test_names_alone_are_enough(text):
    assert described(read_pasted_tree(text))[0] == ["Fission", "Fission > Fuel", "Fission > Other", "Fusion"]


def test_a_category_may_be_named_like_a_heading():
    tree = read_pasted_tree("Energy\tFuel\trod; pin\nTechnology\tOther\tgrid; core\n")
    assert described(tree)[0] == ["Energy", "Energy > Fuel", "Technology", "Technology > Other"]


def test_scope_notes_and_off_topic_keywords():
    tree = read_pasted_tree("Fission\tFuel\trod; pin\tNot the cladding.\nOff-topic\t\tcell; gene\t")
    assert [(node.name, node.note) for node in tree.nodes] == [("Fission", ""), ("Fuel", "Not the cladding.")]
    assert tree.off_topic_keywords == ("cell", "gene")


def test_the_tree_is_found_among_a_workbooks_sheets():
    patents, tree = [["id", "category"], ["1", "Fuel"]], [["Category", "Keywords"], ["Fission > Fuel", "rod"]]
    found = read_tree(source(workbook({"Patents": patents, "Tree": tree}), "client.xlsx"))
    assert described(found) == (["Fission", "Fission > Fuel"], {"Fission > Fuel": ("rod",)})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "no categories"),
        ("category,keywords\n,rod\n", "Row 2 has keywords but no category"),
        ("id,title,abstract\nUS7654321B2,Rod,A rod.", "list of patents"),
        ("\n".join(" " * depth + "Part" for depth in range(13)), "13 levels deep"),
        ("\n".join(f"Part {number}" for number in range(2001)), "limit is 2,000"),
    ],
    ids=range(5),
)
def test_what_is_no_tree_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        read_pasted_tree(text)


WORDS = st.sampled_from(["Fuel", "=1+1", "a, b", 'The "core"', "Kühlung", "1,3-diene", "Note", "燃料"])
ENTRIES = st.builds(Entry, st.lists(WORDS, min_size=1, max_size=3).map(tuple), st.lists(WORDS).map(tuple), WORDS)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(ENTRIES, min_size=1, max_size=5))
def test_a_written_tree_reads_back(entries):
    tree = tree_of(entries)
    assert set(read_tree(source(tree_csv(tree))).nodes) == set(tree.nodes)


@pytest.mark.parametrize(
    "text",
    [
        "ID,Category,Keywords\n1,Energy,\n1.1,Storage,cell\n1.2,Solar,sun\n2,Medical,stent\n",
        "id,parent_id,name,keywords\n1,,Energy,\n2,1,Storage,cell\n3,1,Solar,sun\n4,,Medical,stent\n",
        "Level,Category,Keywords\n1,Energy,\n2,Storage,cell\n2,Solar,sun\n1,Medical,stent\n",
        "Main category,Sub category,Search keywords\nEnergy,Storage,cell\nEnergy,Solar,sun\nMedical,,stent\n",
        "Technology,Sub-technology,Synonyms\nEnergy,Storage,cell\nEnergy,Solar,sun\nMedical,,stent\n",
    ],
)
def test_neither_levels_nor_keywords_are_lost_under_other_headings(text):
    tree = read_tree(Source("tree.csv", text.encode()))
    leaves = {tree.path(leaf): tree[leaf].keywords for leaf in tree.leaves()}
    assert leaves == {"Energy > Storage": ("cell",), "Energy > Solar": ("sun",), "Medical": ("stent",)}


def test_a_circle_of_parent_ids_is_refused():
    with pytest.raises(InputError, match="levels deep"):
        read_tree(Source("tree.csv", b"id,parent id,category\n1,2,Hen\n2,1,Egg\n"))


@pytest.mark.parametrize("written", ['("fuel rod" OR cladding)', "“fuel rod”, “cladding”", "['fuel rod', 'cladding']"])
def test_keywords_may_be_written_as_a_query_or_a_list(written):
    assert read_pasted_tree(f"Fuel: {written}").nodes[0].keywords == ("fuel rod", "cladding")
