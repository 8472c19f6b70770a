from dataclasses import replace

import pytest

from core.analysis.labelling.questions import Question
from core.analysis.labelling.queue import (
    Queue,
    nearest_examples,
    proposals,
    rows_matching,
    search_similar,
    search_words,
)
from core.analysis.labelling.suspects import find_suspects, unresolved, uphold
from core.analysis.labelling.working_model import Learner, WorkingModel
from core.domain.answers import Answer
from core.domain.errors import InputError
from core.domain.labels import UNSURE, Label
from core.domain.patents import Patent
from core.domain.progress import silent
from core.domain.tree import OFF_TOPIC, ROOT, Node, Tree
from core.domain.tree_edits import add_node
from core.features.corpus import Corpus
from core.services.audit import start_audit
from core.services.label import Session
from core.services.train import train_project
from core.storage.audits import audited_patent_ids
from core.storage.decisions import Decision, record
from core.storage.history import TREE
from core.storage.trees import TO_REFINE, apply_edit
from tests.analysis.labelling.states import IDS, SETTINGS, TRUTH, model_of, state_of
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS, give


def test_keywords_alone_propose_the_right_patents(project):
    labelling = state_of(project)
    first = proposals(labelling, model_of(labelling), "store")[:6]
    assert {TRUTH[labelling.patent(row).id] for row in first} == {"store"}


def test_a_niche_among_taught_classes_is_offered_patents_with_its_words(project):
    give(project, *(Label(id_, TRUTH[id_]) for id_ in IDS[:40] if TRUTH[id_] != OFF_TOPIC))
    niche = add_node(TREE_OF_TOOLS, ROOT, "Ethylene", ["ethylene"])
    apply_edit(project, niche)
    labelling = state_of(project)
    offered = [labelling.patent(row) for row in proposals(labelling, model_of(labelling), niche.node)[:6:2]]
    assert ["ethylene" in f"{patent.title} {patent.abstract}".lower() for patent in offered] == [True] * 3


def test_a_tree_of_one_category_has_a_queue_before_any_label(project):
    with project.change("One topic") as change:
        change.write(TREE, Tree((Node("water", "Irrigation", keywords=("drip", "valve")),)))
    labelling = state_of(project)
    model = model_of(labelling)
    assert model.predictions.columns == ("water", OFF_TOPIC)
    assert len(Queue().rows(labelling, model)) == len(IDS)


def test_search_by_words_owner_number_and_similarity(project):
    give(project, Label(IDS[0], "water"), Label(IDS[1], "prune"), Label(IDS[5], "water", "reference"))
    labelling = state_of(project)
    space = model_of(labelling).space
    found = [labelling.patent(row) for row in search_words(labelling, space, "Valves medlar")]
    assert {(TRUTH[patent.id], *patent.assignee) for patent in found} == {("water", "Medlar AB")}
    unlike_pruning = search_words(labelling, space, 'fruit NOT "blade shears saw zeppelin"')
    assert unlike_pruning == search_words(labelling, space, "fruit")
    assert search_words(labelling, space, IDS[7]) == [labelling.row_of(IDS[7])]
    assert search_words(labelling, space, "zeppelin") == search_words(labelling, space, '" (') == []
    assert TRUTH[labelling.patent(search_similar(labelling, space, "fridge pallet")[0]).id] == "store"
    assert nearest_examples(labelling, space, labelling.row_of(IDS[10]), 1) == [labelling.row_of(IDS[0])]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("Westingh*", [0, 1]),
        ("rod OR cask", [0, 1, 2]),
        ('toshib* AND rod OR "lead cask"', [2]),
        ("OR grid", [3]),
        ("cask NOT lead", [1]),
        ("toshiba AND NOT cask", [3]),
        ("rod or cask", []),
    ],
)
def test_a_search_reads_wildcards_in_owners_and_operators_in_capitals(query, rows):
    titles = [("Fuel rod", "Westinghouse"), ("Cask", "Westinghouse"), ("Lead cask", "Toshiba"), ("Grid", "Toshiba")]
    corpus = Corpus([Patent(title, title, assignee=(owner,)) for title, owner in titles])
    assert rows_matching(corpus, query).tolist() == rows


def test_audited_families_are_never_offered_and_cannot_be_labelled(project):
    start_audit(project, train_project(project, WITHOUT_DOWNLOADS), 30, seed=0)
    labelling, audited = state_of(project), audited_patent_ids(project)
    model = model_of(labelling)
    session = Session.start(project, labelling.prepared, "none", silent)
    offered = [
        *(row for order in ("instructive", "random") for row in Queue(order).rows(labelling, model)),
        *proposals(labelling, model, "water"),
        *(row for surest in (True, False) for row in session.with_suggestions(surest_first=surest)),
        *search_words(labelling, model.space, "fruit"),
        *search_similar(labelling, model.space, "drip"),
    ]
    assert {labelling.patent(row).id for row in offered} == set(IDS) - audited
    with pytest.raises(InputError, match="in an audit"):
        record(project, [Decision((min(audited),), Answer(("water",)), "search")])


def test_a_correction_reaches_the_whole_family_and_keeps_role_and_origin(project):
    give(project, Label(IDS[0], "water", "reference", "random"), Label(IDS[1], "water"))
    record(project, [Decision((IDS[2], IDS[0], IDS[1]), Answer((UNSURE,)), "queue", Label(IDS[1], "water"))])
    assert list(project.labels().values()) == [Label(IDS[0], UNSURE, "reference", "random"), Label(IDS[1], UNSURE)]
    with pytest.raises(InputError, match="no longer in the tree"):
        record(
            project, [Decision((IDS[3],), Answer(("water",)), "queue"), Decision((IDS[4],), Answer(("gone",)), "queue")]
        )
    assert len(project.labels()) == 2


def test_labels_left_by_a_split_come_first_and_a_reference_sees_no_probabilities(project):
    give(project, Label(IDS[1], "growing"), Label(IDS[0], "growing", "reference"))
    with project.change("Split") as change:
        change.write(TO_REFINE, (IDS[1], IDS[0]))
    labelling = state_of(project)
    model = model_of(labelling)
    example, reference = (
        Question.about(row, labelling, model.predictions) for row in Queue().rows(labelling, model)[:2]
    )
    assert [node for node, _ in example.options] == ["prune", "water"]
    assert (reference.options, reference.parent) == ([("water", None), ("prune", None)], "growing")
    record(project, [labelling.placing(example.row, "growing", "queue")])
    assert state_of(project).to_refine == (reference.row,)


def test_the_learner_answers_with_the_last_model_until_it_has_refitted(project):
    labelling = state_of(project)
    learner = Learner(labelling.prepared, SETTINGS)
    first = learner.up_to_date(labelling.setup)
    taught = replace(labelling.setup, labels=(Label(IDS[4], OFF_TOPIC),))
    assert learner.latest(taught) is first
    learner.refit_in_background(taught).result()
    assert OFF_TOPIC in learner.latest(taught).predictions.columns
    assert learner.latest(replace(taught, tree=Tree())) is None


def test_a_planted_mistake_is_flagged_until_it_is_upheld(project):
    give(project, *(Label(id_, TRUTH[id_]) for id_ in IDS[:50]), Label(IDS[50], "store"))
    labelling = state_of(project)
    (suspect,) = find_suspects(labelling, SETTINGS)
    assert (suspect.label.patent_id, suspect.likelier) == (IDS[50], "water")
    uphold(project, suspect)
    assert unresolved(project, labelling, [suspect]) == []


def test_twins_are_hidden_together_so_that_neither_confirms_the_other(project, monkeypatch):
    def fit(prepared, setup, settings):
        taught.append({label.patent_id for label in setup.labels})
        return real_fit(prepared, setup, settings)

    give(project, *(Label(id_, TRUTH[id_]) for id_ in IDS[:20]))
    twins = tuple(id_ for id_ in IDS[:20] if TRUTH[id_] == "water")[:2]
    labelling, taught, real_fit = state_of(project), [], WorkingModel.fit
    monkeypatch.setattr(WorkingModel, "fit", fit)
    find_suspects(replace(labelling, setup=replace(labelling.setup, twins=(twins,))), SETTINGS)
    assert sorted(len(ids.intersection(twins)) for ids in taught) == [0, 2, 2, 2, 2]
    assert [sum(id_ not in ids for ids in taught) for id_ in IDS[:20]] == [1] * 20
