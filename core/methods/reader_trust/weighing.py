"""From a setup's reader answers and Instant's own predictions to what the model is taught and what is delivered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ...domain.arrays import Flags, Probabilities, Rows
from ...domain.labels import Label, labels_in_facet
from ...domain.predictions import HIGHEST_THRESHOLD, Predictions, SetPredictions, Thresholds, stacked
from ...domain.reader import ReaderAnswer
from ...domain.reader_trust import CategoryTrust, FacetTrust, ReaderTrust
from ...domain.runs import Setup
from ...domain.tree import NONE, OFF_TOPIC, ROOT, Tree
from .blending import Readings, blend_choices, blend_ticks
from .measuring import Skill

TEACHES_FROM = 0.5  # the delivered probability from which a family teaches a facet that takes one category
# A model learns to foresee the reader, which is not always right. This power of its probabilities allows for that.
TAUGHT_POWER = 0.86


@dataclass(frozen=True)
class Weighing:
    """The families that the reader answered for, as they are delivered."""

    trust: ReaderTrust
    rows: Rows
    by_facet: tuple[Predictions, ...]  # empty if the reader helps in no facet
    lessons: tuple[Label, ...]  # what the model learns from: the examples, and the answers that are likely right

    def delivered(self, by_facet: Sequence[Predictions], examples: int) -> tuple[Predictions, ...]:
        """A model's predictions, with the read families' in their place. It had so many of people's examples."""
        if not self.trust.helps:
            return tuple(by_facet)
        power = 1 - (1 - TAUGHT_POWER) * self.trust.taught / max(1, self.trust.taught + examples)
        return tuple(
            _spliced(_tempered(model, power), self.rows, read) if facet.helps else _agreeing(model, self.rows, read)
            for model, read, facet in zip(by_facet, self.by_facet, self.trust.facets, strict=True)
        )


def weigh(setup: Setup, instant: Sequence[Predictions]) -> Weighing:
    """Measure the reader against the examples and `instant`, which knows no answer. Labels that score are not used."""
    rows, answers = np.fromiter(setup.answered, np.intp), list(setup.answered.values())
    examples = setup.labelled("example")
    labels = {place: examples[row] for place, row in enumerate(setup.answered) if row in examples}
    facets = [_Facet.of(own, rows, answers, labels) for own in instant]
    measured, by_facet = tuple(facet.trust for facet in facets), [facet.blended for facet in facets]
    if not any(facet.helps for facet in measured):
        return Weighing(ReaderTrust(len(rows), 0, measured), rows, (), tuple(examples.values()))
    if setup.tree.takes_sets:
        by_facet = _with_off_topic(facets, instant, rows, answers, labels)
    helped = [(own, read) for own, read, facet in zip(instant, by_facet, measured, strict=True) if facet.helps]

    ids, reading = [answer.patent_id for answer in answers], [read for _, read in helped]
    taught = [it for place, it in _lessons(setup.tree, ids, reading).items() if rows[place] not in examples]
    differs = np.zeros(len(rows), bool)
    for own, read in helped:
        pairs = zip(answers, own.take(rows).nodes(), read.nodes(), strict=True)
        differs |= [not (it.agrees(own.tree, alone) and it.agrees(own.tree, joined)) for it, alone, joined in pairs]
    doubt = sum((read.doubt() for read in reading), np.zeros(len(rows)))
    disputed = tuple(ids[place] for place in np.argsort(-doubt, kind="stable") if differs[place])
    trust = ReaderTrust(len(rows), len(taught), measured, disputed)
    return Weighing(trust, rows, tuple(by_facet), (*examples.values(), *taught))


def carried_over(old: Setup, by_facet: Sequence[Predictions], trust: ReaderTrust, new: Setup) -> Weighing:
    """An earlier run's weighing, for a setup that has its answers and more patents."""
    was_at = {answer.patent_id: row for row, answer in old.answered.items()}
    pairs = {row: was_at[it.patent_id] for row, it in new.answered.items() if it.patent_id in was_at}
    read = (own.take(list(pairs.values())) for own in by_facet)
    return Weighing(trust, np.fromiter(pairs, np.intp), tuple(read), ())


@dataclass(frozen=True)
class _Facet:
    """One facet's measurement and blend. In a project with facets or sets, both are for patents that are on topic."""

    skill: Skill
    trust: FacetTrust
    blended: Predictions

    @classmethod
    def of(cls, own: Predictions, rows: Rows, answers: Sequence[ReaderAnswer], labels: Mapping[int, Label]) -> "_Facet":
        tree, named = own.tree, {node for answer in answers for node in answer.in_facet(own.tree)}
        beside = () if tree.takes_several else (NONE,) if tree.takes_sets else (OFF_TOPIC,)
        columns = (*tree.leaves(), *(node for node in beside if node in named or node in own.columns))
        whole = _readings(own, columns, rows, answers, labels)
        speaks = np.array(
            [it.nodes != (OFF_TOPIC,) for it in answers] if tree.takes_several else whole.said.any(axis=1)
        )
        readings, chances = whole.of_rows(speaks), whole.instant.copy()
        skill = Skill(0, np.zeros(len(columns)), 0)
        if speaks.any():
            elsewhere = sum(bool(it.nodes) and it.in_facet(tree) == (NONE,) for it in answers) / speaks.sum()
            skill, joined = blend_ticks(readings) if tree.takes_several else blend_choices(readings, elsewhere)
            chances[speaks] = joined if skill.helps else readings.instant
        if tree.takes_several:
            blended: Predictions = _sets(tree, columns, chances.astype(np.float32), whole.said, speaks, skill)
        else:
            blended = _choices(tree, columns, chances.astype(np.float32))

        alone, column_of = own.take(rows[speaks]).nodes(), {node: at for at, node in enumerate(columns)}
        shared = sum(
            readings.said[at, column_of[it]] for at, nodes in enumerate(alone) for it in nodes if it in column_of
        )
        agreement = float(shared / max(1, readings.said.sum() if tree.takes_several else len(alone)))
        checked, found = readings.yes.sum(axis=0).tolist(), (readings.yes & readings.said).sum(axis=0).tolist()
        categories = tuple(map(CategoryTrust, columns, checked, found, skill.by_category.round(3).tolist()))
        return cls(skill, FacetTrust(tree.facet_id, skill.helps, agreement, categories), blended)


def _readings(
    own: Predictions, columns: Sequence[str], rows: Rows, answers: Sequence[ReaderAnswer], labels: Mapping[int, Label]
) -> Readings:
    tree, chances = own.tree, own.under(columns).astype(float)
    if tree.takes_sets and OFF_TOPIC not in columns:
        on_topic = 1 - own.under([OFF_TOPIC]) if tree.takes_several else chances.sum(axis=1, keepdims=True)
        chances = (chances / on_topic.clip(1e-9)).clip(max=1)

    @cache
    def marks(nodes: tuple[str | None, ...]) -> Flags:
        return np.array([not set(nodes).isdisjoint(tree.lineage(column)) for column in columns])

    @cache
    def told(label: Label) -> list[bool | None]:
        return [label.says(tree, column) for column in columns]

    yes, no = np.zeros((2, len(rows), len(columns)), bool)
    hard = np.zeros(len(rows), bool)
    for place, label in labels_in_facet(labels, tree).items():
        said = told(replace(label, patent_id=""))
        yes[place], no[place] = [it is True for it in said], [it is False for it in said]
        hard[place] = label.chosen_by == "queue"
    return Readings(
        instant=chances[rows],
        shares=chances.sum(axis=0) / max(1, chances.any(axis=1).sum()),
        said=np.array([marks(answer.in_facet(tree)) for answer in answers]),
        runners_up=np.array([marks((answer.runner_up,)) for answer in answers]),
        confidence=np.array([answer.confidence for answer in answers], float),
        yes=yes,
        no=no,
        hard=hard,
    )


def _choices(tree: Tree, columns: tuple[str, ...], chances: Probabilities) -> Predictions:
    """A row of zeros is not sorted."""
    if (unsorted := ~chances.any(axis=1)).any():
        return Predictions(tree, (*columns, ROOT), np.column_stack([chances, unsorted]))
    return Predictions(tree, columns, chances)


def _sets(
    tree: Tree, columns: Sequence[str], chances: Probabilities, said: Flags, speaks: Flags, skill: Skill
) -> SetPredictions:
    """Each category takes as many families as its probabilities add up to, but not by overruling a trusted no."""
    at_least_one = bool(said[speaks].any(axis=1).all())
    sets = SetPredictions.of(
        tree, chances, Thresholds.matching_counts(columns, chances[speaks], filled=float(at_least_one))
    )
    if skill.helps:
        stands = ~said & (chances < HIGHEST_THRESHOLD * skill.attention * (1 - skill.weakness)) & speaks[:, None]
        sets.chosen[:, : len(columns)] &= ~stands
        emptied = ~sets.chosen.any(axis=1)
        sets.chosen[emptied, : len(columns)] = said[emptied] & at_least_one
    return sets


def _with_off_topic(
    facets: Sequence[_Facet],
    instant: Sequence[Predictions],
    rows: Rows,
    answers: Sequence[ReaderAnswer],
    labels: Mapping[int, Label],
) -> list[Predictions]:
    """The blends with one probability of being off-topic for all facets, so that they agree on it."""
    said = np.array([[answer.nodes == (OFF_TOPIC,)] for answer in answers])
    if not (said.any() or OFF_TOPIC in instant[0].columns):
        return [facet.blended for facet in facets]
    readings = replace(_readings(instant[0], [OFF_TOPIC], rows, answers, labels), said=said)
    attention = max(facet.skill.attention for facet in facets)
    chances = blend_ticks(readings, attention)[1][:, 0].astype(np.float32)
    return [facet.blended.beside_off_topic(chances) for facet in facets]


def _lessons(tree: Tree, patent_ids: Sequence[str], by_facet: Sequence[Predictions]) -> dict[int, Label]:
    """By place, a label for each family that is likely to be delivered rightly in some facet."""
    told: dict[int, dict[str, tuple[str, ...]]] = {}
    for read in by_facet:
        is_sure = read.tree.takes_several | (read.confidence() > TEACHES_FROM)
        for place, nodes in enumerate(read.nodes()):
            if is_sure[place] and nodes != (ROOT,):
                told.setdefault(place, {})[read.tree.facet_id] = nodes
    lessons = {}
    for place, answers in told.items():
        named = [node for nodes in answers.values() for node in nodes]
        undecided = [facet_id for facet_id in tree.facets if facet_id not in answers]
        label = Label(patent_ids[place], OFF_TOPIC, chosen_by="queue")
        lessons[place] = label if OFF_TOPIC in named else label.naming(named, undecided)
    return lessons


def _tempered(model: Predictions, power: float) -> Predictions:
    """Less sure of itself, with every family in the same place."""
    if isinstance(model, SetPredictions):  # their probabilities add up to the categories' shares, which must stay
        return model
    inside = np.array([column != OFF_TOPIC or not model.tree.takes_sets for column in model.columns])
    probabilities, flatter = model.probabilities.copy(), model.probabilities[:, inside] ** power
    probabilities[:, inside] = (
        flatter * (probabilities[:, inside].sum(axis=1) / flatter.sum(axis=1).clip(1e-30))[:, None]
    )
    moved = probabilities.argmax(axis=1) != model.probabilities.argmax(axis=1)
    return replace(model, probabilities=np.where(moved[:, None], model.probabilities, probabilities))


def _agreeing(model: Predictions, rows: Rows, read: Predictions) -> Predictions:
    """A facet in which the answers are set aside. It follows them only on Off-topic, on which all facets agree."""
    was, now = (np.array(it.best()) == OFF_TOPIC for it in (model.take(rows), read))
    return _spliced(model, rows[was != now], read.take(np.flatnonzero(was != now)))


def _spliced(model: Predictions, rows: Rows, read: Predictions) -> Predictions:
    source = np.arange(len(model))
    source[rows] = len(model) + np.arange(len(rows))
    return stacked([model, read]).take(source)
