"""The next step, in each state of a project."""

from dataclasses import replace

from core.domain.labels import Label
from core.domain.patents import Patent
from core.domain.tree import Node, Tree
from core.services.audit import newest_audit, start_audit
from core.services.finished import follow_labels
from core.services.publish import publish_again, publish_run
from core.services.steps import STEPS, next_step
from core.services.train import train_project
from core.storage.history import TREE
from core.storage.library import create_project
from tests.orchard import CODES, TREE_OF_TOOLS, WITHOUT_DOWNLOADS, orchard, orchard_project


def standing(project):
    step = next_step(project)
    return step.action.name, [page for page in STEPS if page in step.done]


def label(project, labels):
    with project.change("Label") as change:
        change.label(labels)


def test_numbers_need_fetching_and_codes_need_a_tree_of_codes():
    project = create_project("New")
    assert standing(project) == ("Import patents", [])
    project.add_patents([Patent("XX1A1")])
    assert standing(project) == ("Fetch the texts", [])
    assert next_step(project).action.address == {"section": "Google Patents"}
    project.add_patents([Patent("XX2A1", ipc=("A01G25/02",))])
    assert standing(project) == ("Make a tree of codes", ["data"])
    project.add_patents([Patent("XX3A1", title="Drip valve")])
    assert standing(project) == ("Add the tree", ["data"])


def test_from_the_tree_to_the_deck():
    project, truth = orchard_project(labelled=False), orchard()[1]
    assert standing(project) == ("Make a first draft", ["data", "tree"])
    train_project(project, WITHOUT_DOWNLOADS)
    assert standing(project) == ("Label examples", ["data", "tree", "train"])

    examples = [Label(id_, node) for id_, node in truth.items()]
    label(project, examples[:15])
    assert next_step(project).action.reason == "15 so far. Aim for about 16."  # a fifth of 80 families
    label(project, examples[:16])
    assert standing(project) == ("Train again", ["data", "tree", "label"])
    run_id = train_project(project, WITHOUT_DOWNLOADS)
    assert standing(project) == ("Audit a sample", ["data", "tree", "train", "label"])

    audit = start_audit(project, run_id, 30, seed=0)
    assert next_step(project).action.reason == f"{newest_audit(project)}." == "0 of 30 answered."
    label(project, [Label(family[0], truth[family[0]], "audit") for family in audit.frame[:30]])
    assert standing(project) == ("Publish the landscape", list(STEPS[:-1]))
    assert not next_step(project).is_for_viewers
    publish_run(project, run_id)
    assert standing(project) == ("Make the deck", list(STEPS[:-1]))
    assert next_step(project).is_for_viewers


def test_patents_without_text_are_not_put_up_for_labelling_or_an_audit():
    project = create_project("Codes")
    project.add_patents(replace(patent, title="", abstract="") for patent in orchard()[0])
    with project.change("Add the tree") as change:
        change.write(TREE, Tree(tuple(Node(node, node, keywords=(CODES[node],)) for node in ("water", "pick"))))
    train_project(project, WITHOUT_DOWNLOADS)
    assert standing(project) == ("Publish the landscape", ["data", "tree", "train"])
    assert next_step(project).needless == {"label", "quality"}


def test_later_work_calls_for_training_or_publishing_again():
    project = orchard_project()  # its references score it, so it needs no audit
    publish_run(project, train_project(project, WITHOUT_DOWNLOADS))
    label(project, [Label("XX1000000A1", "pick")])
    assert standing(project)[0] == "Publish again"
    with project.change("Edit") as change:
        change.write(TREE, replace(TREE_OF_TOOLS, off_topic_keywords=("modem",)))
    assert next_step(project).action.reason == "Changed since the last run: the tree."
    train_project(project, WITHOUT_DOWNLOADS)
    assert standing(project)[0] == "Publish the new run"


def test_a_finished_landscape_goes_straight_to_the_deck_until_it_gains_patents():
    project = orchard_project(labelled=False)
    label(project, [Label(id_, node) for id_, node in orchard()[1].items()])
    follow_labels(project)
    assert standing(project) == ("Make the deck", ["data", "tree", "label"])
    assert (next_step(project).needless, next_step(project).is_for_viewers) == ({"train", "quality"}, True)

    publish_run(project, 1)
    label(project, [Label("XX1000000A1", "pick")])
    assert standing(project)[0] == "Publish again"
    publish_again(project)
    assert standing(project)[0] == "Make the deck"
    project.add_patents([Patent("XX2A1", title="Drip valve")])
    assert standing(project) == ("Make a first draft", ["data", "tree"])


def test_a_single_category_asks_for_the_labels_that_set_its_size():
    project = orchard_project(labelled=False)
    with project.change("Keep one category") as change:
        change.write(TREE, Tree((Node("all", "Orchards", keywords=("drip", "picker")),)))
    train_project(project, WITHOUT_DOWNLOADS)
    assert next_step(project).action.reason == "They show how many families belong. 0 so far. Aim for about 16."
