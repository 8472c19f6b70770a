"""A run: what one training was given, what it did and what it predicted."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from .labels import UNSURE, Label, Role, label_of_each_family, labels_in_facet, split_groups, with_twins
from .owners import OwnerMerges
from .predictions import Predictions, Thresholds
from .reader import ReaderAnswer
from .reader_trust import ReaderTrust
from .tree import OFF_TOPIC, ROOT, Tree

Preset = Literal["quick", "thorough", "thesis"]
Mode = Literal["flat", "tree"]


@dataclass(frozen=True)
class Report:
    """What a user should know about one fitted model, in plain words."""

    notes: tuple[str, ...] = ()  # what was adapted, relaxed, reused or left out
    warnings: tuple[str, ...] = ()  # reasons to distrust the result
    tables: dict[str, list[dict[str, str | int | float]]] = field(default_factory=dict)  # by title


@dataclass(frozen=True)
class Recipe:
    """How to train. Flat is one model over the leaves; tree is one model for each parent."""

    method: str = "instant"
    mode: Mode = "flat"
    preset: Preset = "quick"
    changes: dict[str, Any] = field(default_factory=dict)  # settings that differ from the preset
    seed: int = 0
    # For experiments in tree mode: the thesis gives each model n examples a child, not n a leaf.
    examples_per_child: int | None = None
    top_split_only: bool = False


@dataclass(frozen=True)
class Setup:
    """What a run is trained and scored on, apart from the patents' contents."""

    tree: Tree
    labels: tuple[Label, ...]
    families: tuple[tuple[str, ...], ...]
    owner_merges: OwnerMerges = field(default_factory=OwnerMerges)
    withheld_codes: tuple[str, ...] = ()
    patents_revision: str = ""
    # Patents whose families taught a code tagger or an encoder that feeds the run. They never score it.
    exposed: tuple[str, ...] = ()
    reserved: tuple[str, ...] = ()  # patents that nobody will be asked to label, such as those drawn into an audit
    twins: tuple[tuple[str, ...], ...] = ()  # the patents of separate families that have the same text
    removed: tuple[str, ...] = ()  # the patents that `Run.without` has cut out
    taught: tuple[str, ...] = ()  # the relatives and twins of examples that have been removed since the training
    reader_answers: tuple[ReaderAnswer, ...] = ()

    @cached_property
    def patent_ids(self) -> frozenset[str]:
        """Every member of every family."""
        return frozenset(member for family in self.families for member in family)

    @cached_property
    def taught_ids(self) -> tuple[str, ...]:
        """The members of the families in `taught_rows`."""
        return tuple(member for row in sorted(self.taught_rows) for member in self.families[row])

    @cached_property
    def groups(self) -> list[tuple[str, ...]]:
        """The sets of patents that stay on one side of any split."""
        return split_groups(self.families, self.twins)

    @cached_property
    def taught_rows(self) -> frozenset[int]:
        """The examples' families and their twins. They never score the run."""
        return self._rows_of({*self.taught, *(label.patent_id for label in self.labelled("example").values())})

    @cached_property
    def exposed_rows(self) -> frozenset[int]:
        """The families of `exposed`, and their twins."""
        return self._rows_of(set(self.exposed))

    @cached_property
    def closed_rows(self) -> frozenset[int]:
        """The families that are labelled or reserved."""
        return self._rows_of(set(self.reserved)).union(self.family_labels)

    @cached_property
    def family_labels(self) -> dict[int, Label]:
        """The label of each labelled family, by its row."""
        return label_of_each_family(self.labels, self.families)

    @cached_property
    def answered(self) -> dict[int, ReaderAnswer]:
        """The AI reader's answer for each family that has one, by its row. Of several members', the first counts."""
        by_id = {answer.patent_id: answer for answer in self.reader_answers}
        found = ((row, by_id[id_]) for row, ids in enumerate(self.families) for id_ in reversed(ids) if id_ in by_id)
        return dict(found) if by_id else {}

    @cached_property
    def twin_rows(self) -> dict[int, int]:
        """For each family that has twins, the first of their rows."""
        row_of = {family[0]: row for row, family in enumerate(self.families)} if self.twins else {}
        groups = ([row_of[patent_id] for patent_id in group if patent_id in row_of] for group in self.twins)
        return {row: rows[0] for rows in groups for row in rows}

    def of_facet(self, facet_id: str) -> "Setup":
        """One facet's tree, with what the families' labels say of it."""
        facet = self.tree.facets[facet_id]
        if facet is self.tree and not any(label.undecided for label in self.labels):
            return self
        return replace(self, tree=facet, labels=tuple(labels_in_facet(self.family_labels, facet).values()))

    def labelled(self, role: Role) -> dict[int, Label]:
        """The families that have a definite label in this role. A twin of an example has no scoring role."""
        barred = frozenset() if role == "example" else self.taught_rows
        labels = ((row, label) for row, label in self.family_labels.items() if row not in barred)
        return {row: label for row, label in labels if label.role == role and label.node != UNSURE}

    def _rows_of(self, patent_ids: set[str]) -> frozenset[int]:
        if not (patent_ids := with_twins(patent_ids, self.twins)):
            return frozenset()
        return frozenset(row for row, family in enumerate(self.families) if not patent_ids.isdisjoint(family))


@dataclass(frozen=True)
class NodeOutcome:
    """The result of training the model that chooses among one node's children, or among a facet's.

    With facets or sets, the model that finds the off-topic families for all of them has the node `OFF_TOPIC`.
    """

    node: str
    status: Literal["trained", "reused", "failed", "not reached"]
    examples: int = 0
    unlabelled: int = 0
    seconds: float = 0.0
    problem: str = ""
    model_key: str = ""
    report: Report = field(default_factory=Report)
    thresholds: Thresholds | None = None  # of a facet that takes several categories


@dataclass(frozen=True)
class RunSummary:
    """How a run was made."""

    recipe: Recipe
    settings: dict[str, Any]
    versions: dict[str, str]
    created: str
    seconds: float
    families: int
    examples: int
    extends: int | None = None  # the run whose models sorted newly added patents
    trained: bool = True  # if not, it predicts nothing, and shows only where people have placed the families
    read: int = 0  # the families that the AI reader had answered for


@dataclass(frozen=True, eq=False)
class Run:
    """One training. Prediction rows follow `setup.families`."""

    summary: RunSummary
    setup: Setup
    outcomes: tuple[NodeOutcome, ...]
    by_facet: tuple[Predictions, ...]  # in the order of the tree's facets
    # Examples as predicted by models that were trained without them, where there was nothing better to score on.
    cross_validated: tuple[tuple[int, ...], tuple[Predictions, ...]] | None = None
    review_plan: tuple[int, ...] = ()  # the rows to label next, in order
    part_of: "Run | None" = field(default=None, repr=False)  # set by `of_facet`
    reader: ReaderTrust | None = None  # if the setup has answers of the AI reader

    @property
    def predictions(self) -> Predictions:
        """The predictions of a run that has one facet, such as `of_facet` gives."""
        (only,) = self.by_facet
        return only

    @property
    def whole(self) -> "Run":
        """The run with all its facets."""
        return self.part_of or self

    def without(self, removed: frozenset[str]) -> "Run":
        """The whole run, less some patents. The others keep their predictions."""
        old = self.setup
        if not (gone := removed & old.patent_ids):
            return self

        def left(groups: Iterable[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
            return tuple(filter(None, (tuple(id_ for id_ in group if id_ not in gone) for group in groups)))

        labels = tuple(label for label in old.labels if label.patent_id not in gone)
        setup = replace(old, families=left(old.families), twins=left(old.twins), labels=labels)
        setup = replace(setup, removed=tuple(sorted(gone)), taught=old.taught_ids)
        kept = [row for row, family in enumerate(old.families) if not gone.issuperset(family)]
        moved_to, held_out = {row: new for new, row in enumerate(kept)}, None
        rows, by_facet = self.cross_validated or ((), ())
        if scored := [at for at, row in enumerate(rows) if moved_to.get(row) in setup.family_labels]:
            held_out = tuple(moved_to[rows[at]] for at in scored), tuple(facet.take(scored) for facet in by_facet)
        plan = tuple(moved_to[row] for row in self.review_plan if row in moved_to)
        predictions = tuple(facet.take(kept) for facet in self.by_facet)
        return Run(self.summary, setup, self.outcomes, predictions, held_out, plan, reader=self.reader)

    def of_facet(self, facet_id: str) -> "Run":
        """One facet of the whole run, as if it had been trained alone."""
        return self.whole.facets[facet_id]

    @cached_property
    def facets(self) -> "dict[str, Run]":
        """This run's facets, by id."""
        return {facet_id: self._part(place, facet_id) for place, facet_id in enumerate(self.setup.tree.facets)}

    def _part(self, place: int, facet_id: str) -> "Run":
        if (setup := self.setup.of_facet(facet_id)) is self.setup:
            return self
        own = (outcome for outcome in self.outcomes if outcome.node in (facet_id, OFF_TOPIC, *setup.tree.walk()))
        outcomes = tuple(replace(outcome, node=ROOT) if outcome.node == facet_id else outcome for outcome in own)
        held_out = None
        if self.cross_validated:
            rows, by_facet = self.cross_validated
            if kept := [at for at, row in enumerate(rows) if row in setup.family_labels]:
                held_out = tuple(rows[at] for at in kept), (by_facet[place].take(kept),)
        return Run(
            self.summary, setup, outcomes, (self.by_facet[place],), held_out, self.review_plan, self, self.reader
        )


@dataclass(frozen=True)
class RunEntry:
    """A stored run, as a list shows it."""

    id: int
    name: str
    summary: RunSummary
