"""The orchard as a tagger's teacher, and as a landscape in which some patents lack codes."""

from dataclasses import replace

from core.methods.tagging.tagger import TaggerRecipe
from core.services.tag import TaggerRequest
from core.storage.history import TREE
from core.storage.library import create_project
from tests.orchard import TREE_OF_TOOLS, labels_for, orchard

PATENTS, TRUTH = orchard(per_class=20)
WORDS_ALONE = TaggerRecipe(changes={"encoder": "none"})
ORDER = TaggerRequest(WORDS_ALONE, {})
# The first 20 are examples and the next 10 references, all without codes. So are the last 10, which have no label.
UNCODED = {patent.id for patent in (*PATENTS[:30], *PATENTS[-10:])}
TEACHERS = [patent for patent in PATENTS if patent.id not in UNCODED]


def partly_coded_project(references=True):
    project = create_project("Orchard")
    project.add_patents(replace(patent, cpc=()) if patent.id in UNCODED else patent for patent in PATENTS)
    with project.change("Set up") as change:
        change.write(TREE, TREE_OF_TOOLS)
        change.label(labels_for(TRUTH)[: 30 if references else 20])
    return project


def predicted(project):
    return {patent.id: patent.cpc for patent in project.patents() if patent.origin_of("cpc") == "predicted"}
