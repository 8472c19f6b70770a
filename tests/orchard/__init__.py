"""A small made-up landscape whose classes have words and codes of their own."""

import random

from core.domain.labels import Label, WrittenLabel
from core.domain.patents import Patent
from core.domain.runs import Recipe
from core.domain.tree import OFF_TOPIC, Node, Tree, split_path
from core.readers.tables.trees import tree_csv
from core.readers.tables.writing import patents_csv
from core.storage.history import TREE
from core.storage.library import create_project

TREE_OF_TOOLS = Tree(
    (
        Node("growing", "Growing"),
        Node("water", "Irrigation", "growing", ("drip", "valve")),
        Node("prune", "Pruning", "growing", ("shears", "blade")),
        Node("harvest", "Harvest"),
        Node("pick", "Picking", "harvest", ("gripper", "picker")),
        Node("store", "Cold storage", "harvest", ("chiller", "crate")),
    )
)
WORDS = {
    "water": "drip valve hose pump nozzle moisture pipe emitter",
    "prune": "shears blade branch cutting saw lopper twig hedge",
    "pick": "gripper picker arm suction basket ladder camera stem",
    "store": "chiller crate cooling ethylene humidity pallet fridge door",
    OFF_TOPIC: "keyboard pixel modem antenna server printer cursor font",
}
COMMON = "apparatus method fruit tree system unit frame device portion member assembly orchard"
CODES = {"water": "A01G25/02", "prune": "A01G3/02", "pick": "A01D46/30", "store": "F25D13/00", OFF_TOPIC: "G06F3/02"}
OWNERS = ("Pomona Works", "Quince & Co", "Medlar AB")
WITHOUT_DOWNLOADS = Recipe(changes={"encoder": "none"})


def orchard(per_class=16):
    """Patents, and the true node of each by id."""
    chance, patents, truth = random.Random(0), [], {}
    for number in range(per_class * len(WORDS)):
        node = list(WORDS)[number % len(WORDS)]
        words = chance.choices(WORDS[node].split(), k=14) + chance.choices(COMMON.split(), k=16)
        chance.shuffle(words)
        patent = Patent(
            f"XX{1000000 + number}A1",
            title=" ".join(words[:5]).capitalize(),
            abstract=" ".join(words[5:]).capitalize() + ".",
            cpc=(CODES[node],),
            assignee=(chance.choice(OWNERS),),
            priority_date=f"{2010 + number % 12}-03-01",
        )
        patents.append(patent)
        truth[patent.id] = node
    return patents, truth


def labels_for(truth, examples_per_class=4):
    """The first few of each class as examples, and the rest as references."""
    examples = examples_per_class * len(WORDS)
    return [Label(id_, node, "example" if n < examples else "reference") for n, (id_, node) in enumerate(truth.items())]


def orchard_project(name="Orchard", labelled=True, per_class=16):
    patents, truth = orchard(per_class)
    project = create_project(name)
    project.add_patents(patents)
    with project.change("Set up") as change:
        change.write(TREE, TREE_OF_TOOLS)
        change.label(labels_for(truth) if labelled else [])
    return project


def write_orchard(folder):
    """Write `patents.csv`, with every patent's category, and `tree.csv`."""
    patents, truth = orchard()
    written = [WrittenLabel(id_, split_path(TREE_OF_TOOLS.path(node))) for id_, node in truth.items()]
    (folder / "patents.csv").write_bytes(patents_csv(patents, written))
    (folder / "tree.csv").write_bytes(tree_csv(TREE_OF_TOOLS))


def give(project, *labels):
    """Store labels as one change."""
    with project.change("Label") as change:
        change.label(labels)


def stored_files(project):
    return {file: file.read_bytes() for file in project.folder.rglob("*") if file.is_file()}
