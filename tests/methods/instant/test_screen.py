"""A tree of a single category."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from core.domain.labels import Label
from core.domain.patents import Patent
from core.domain.runs import Recipe
from core.domain.tree import OFF_TOPIC, Node, Tree
from core.features import embedding
from core.features.corpus import Corpus, PreparedCorpus
from core.features.space import FeatureSpace
from core.methods.instant import matrices
from core.methods.instant.likeness import Likeness
from core.methods.instant.screen import log_likelihoods, usual_cut
from core.methods.runner import train
from tests.orchard import WITHOUT_DOWNLOADS, orchard

ORCHARDS = Node("it", "Orchards", keywords=("drip", "valve"))
IN_A_FACET = Node("topic", "Topic"), Node("it", ORCHARDS.name, "topic", ORCHARDS.keywords)
TREES = {
    "alone": Tree((ORCHARDS,)),
    "under a parent": Tree(IN_A_FACET),
    "facet": Tree(IN_A_FACET, faceted=True),
    "facet that takes several": Tree(IN_A_FACET, faceted=True, several=frozenset(["topic"])),
}
PATENTS, TRUTH = orchard()
ON_TOPIC = [patent for patent in PATENTS if TRUTH[patent.id] != OFF_TOPIC]


def kept(patents, tree, labels=(), recipe=WITHOUT_DOWNLOADS):
    prepared = PreparedCorpus.of(patents)
    run = train(prepared.corpus, prepared.setup(tree, labels), recipe)
    placed = zip(prepared.families, run.by_facet[0].nodes(), strict=True)
    return {family[0] for family, nodes in placed if "it" in nodes}, run


@pytest.mark.parametrize("members", [0, 3])
@pytest.mark.parametrize("shape", TREES)
def test_a_clean_search_is_kept_whole(shape, members):
    labels = [Label(patent.id, "it") for patent in ON_TOPIC[:members]]
    found, run = kept(ON_TOPIC, TREES[shape], labels, replace(WITHOUT_DOWNLOADS, mode="tree"))
    assert len(found) == len(ON_TOPIC)
    assert any("is a guess so far" in warning for outcome in run.outcomes for warning in outcome.report.warnings)


@pytest.mark.parametrize("sampled", [8000, 16])
def test_twenty_labels_set_the_cut(sampled, monkeypatch):
    monkeypatch.setattr(matrices, "MOST_ROWS", sampled)
    monkeypatch.setattr(matrices, "SAMPLED_PER_CLASS", 0)
    labels = [Label(it.id, OFF_TOPIC if TRUTH[it.id] == OFF_TOPIC else "it", chosen_by="random") for it in PATENTS[:20]]
    found, run = kept(PATENTS, TREES["alone"], labels)
    assert found == {patent.id for patent in ON_TOPIC}
    assert not run.outcomes[0].report.warnings


@pytest.mark.real_model
def test_the_language_model_leaves_out_only_what_is_plainly_off():
    parts = "anode", "cathode", "electrolyte", "separator", "charger", "current collector", "cell casing", "binder"
    uses = "a lithium cell", "a rechargeable accumulator", "a sodium-ion pack", "a lead-acid battery"
    members = [Patent(f"B{n}-{m}", f"A {a} for {b}") for n, a in enumerate(parts) for m, b in enumerate(uses)]
    tree = Tree((Node("it", "Batteries"),))
    assert len(kept(members, tree, recipe=Recipe())[0]) == len(members)
    assert kept([*members, *ON_TOPIC[:15]], tree, recipe=Recipe())[0] == {patent.id for patent in members}


def test_the_cut_rises_with_the_unrelated_patents_and_yields_to_vague_words():
    assert usual_cut(np.full(100, 3.0)) == pytest.approx(0.15)
    assert usual_cut(np.repeat([0.0, 3], 50)) == pytest.approx(0.65)
    assert usual_cut(np.zeros(100)) == pytest.approx(-1.7)


def test_two_groups_are_a_plainer_division_than_one():
    chance = np.random.default_rng(0)
    fields, noise, word = chance.normal(size=(100, 40)), chance.normal(size=(300, 40)), np.eye(40)[:1]

    def division(members):
        texts = noise + 8 * word * (np.arange(300) < members)[:, None]
        return Likeness.between(np.arange(300), texts, word, fields).division

    assert division(300) < 1 < 1.6 < division(90)


def test_a_patent_that_leaves_the_pool_does_not_shuffle_the_others(monkeypatch):
    chance = np.random.default_rng(0)
    encoder = SimpleNamespace(identity="noise", encode=lambda texts: chance.normal(size=(len(texts), 8)).astype("f4"))
    monkeypatch.setattr(embedding, "_encoder_named", lambda name: encoder)
    corpus = Corpus(PATENTS)
    space = FeatureSpace.of(corpus, embedding.ENGLISH_ENCODER)
    whole, less = (pool[Likeness.of(space, corpus, pool, ["drip"], []).rows] for pool in (corpus.rows, corpus.rows[1:]))
    assert less.tolist() == whole[whole > 0].tolist()


def test_picked_members_ask_only_to_be_kept_and_random_ones_for_more():
    pool, yes = np.linspace(-4, 4, 100), np.ones(5, bool)
    plain, doubted = np.full(5, 4.0), np.full(5, -3.0)
    assert log_likelihoods(pool, plain, yes, picked=yes)[40:] == pytest.approx(0)
    for likelihoods in (log_likelihoods(pool, doubted, yes, picked=yes), log_likelihoods(pool, plain, yes, ~yes)):
        assert likelihoods.argmax() == len(likelihoods) - 1
