"""A run joined with its patents and labels: the one source of every count and list."""

import copy
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cache, cached_property, wraps
from typing import Literal, TypeVar, get_args
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ..domain.arrays import Flags
from ..domain.baselines import Baseline
from ..domain.brief import Brief
from ..domain.collector import collector_paused
from ..domain.filters import Filters, having
from ..domain.labels import UNSURE, Label, label_of_each_family, labels_in_facet, places_all
from ..domain.notes import FamilyNote, notes_by_family
from ..domain.owner_names import parse_owner
from ..domain.owners import OwnerMerges
from ..domain.patents import Patent
from ..domain.runs import Run
from ..domain.tree import NONE, NOT_SORTED, OFF_TOPIC, ROOT
from ..domain.wording import counted
from ..evaluation.evidence import PLACED_BY_PEOPLE, Evidence, evidence_for
from ..evaluation.node_f1 import F1ByNode, f1_by_node
from ..readers.code_titles import built_in_names
from .facts import FamilyFacts
from .own_columns import own_columns_of
from .places import shared_areas, totals_of
from .timeline import Growth, Timeline, bulk_date, latest_date, timeline_of

T = TypeVar("T")

# The columns in which a family can have several values.
Listed = Literal["owners", "origins", "countries", "statuses"]


class Landscape:
    """The families of a run, as one facet places them. A person's label overrides the model's prediction."""

    def __init__(
        self,
        run: Run,
        patents: Mapping[str, Patent],
        labels: Iterable[Label] | None = None,
        *,
        evidence: Mapping[str, Evidence] | None = None,
        least_confidence: float = 0,
        reserved: Container[str] = (),
        brief: Brief | None = None,
        owner_merges: OwnerMerges | None = None,
        as_published: Mapping[str, Patent] | None = None,
        headings: Sequence[str] = (),
        shown_headings: frozenset[str] | None = None,
        notes: Sequence[FamilyNote] = (),
        baselines: Callable[[], Sequence[Baseline]] = tuple,
        code_names: Mapping[str, str] | None = None,
        is_portfolio: Callable[["Landscape"], bool] = lambda _: False,
    ) -> None:
        """`labels`, `evidence` and `owner_merges` are the run's own unless newer ones, on the same tree, are given.

        It shows the first facet, and `in_facet` gives the others. `evidence` is by facet id.
        The model stops at a parent below `least_confidence`. `reserved` patents are kept out of the review queue.
        The patents in `as_published` replace those in `patents`. Own columns follow the order of `headings`,
        and only any `shown_headings` are listed.
        `baselines` reads the earlier states of the data, when they are first needed. For `is_portfolio`, see
        `counts_unsorted`.
        """
        families = run.setup.families
        self.patents = {**patents, **as_published} if as_published else patents
        self.changed_patents = frozenset(as_published or ())
        self.owner_merges = owner_merges or run.setup.owner_merges
        self.facts = FamilyFacts.of(families, self.patents, self.owner_merges)
        self.records = self.facts.records
        self.whole_labels = run.setup.family_labels if labels is None else label_of_each_family(labels, families)
        self.least_confidence = least_confidence
        self.reserved_rows = {row for row, family in enumerate(families) for id_ in family if id_ in reserved}
        self.brief = brief or Brief()
        self.own_columns = own_columns_of(self.facts, tuple(headings), shown_headings)
        self.notes = notes_by_family(notes, families)
        self.baselines = cache(baselines)
        self.code_names = code_names or built_in_names()
        self._is_portfolio = is_portfolio
        self.filters = Filters()
        self._has_everything = False
        self._whole: Landscape | None = None
        self._facets: dict[str, Landscape] = {}
        for facet_id, part in run.facets.items():
            self._facets[facet_id] = copy.copy(self) if self._facets else self
            self._facets[facet_id]._show(part, (evidence or {}).get(facet_id))

    def _show(self, run: Run, evidence: Evidence | None) -> None:
        self.run = run
        self.tree = run.setup.tree
        self.labels = labels_in_facet(self.whole_labels, self.tree)
        self.model_evidence = evidence if evidence and run.summary.trained else evidence_for(run)
        # A model's scores say nothing of a landscape in which it has placed no family.
        by_people = self.model_evidence.source != "audit" and places_all(self.labels, len(self.records))
        self.evidence = PLACED_BY_PEOPLE if by_people else self.model_evidence
        self._tallies: dict[tuple[Listed, str], dict[str, int]] = {}

    def in_facet(self, facet_id: str) -> "Landscape":
        """The unfiltered landscape of one facet."""
        return self._facets[facet_id]

    @property
    def facets(self) -> list["Landscape"]:
        """The unfiltered landscape of every facet, in the user's order."""
        return list(self._facets.values())

    @property
    def whole(self) -> "Landscape":
        """This landscape without its filters."""
        return self._whole or self

    @cached_property
    def everything(self) -> "Landscape":
        """The whole landscape with the off-topic and unsorted families under `ROOT` too, as a list of all needs it."""
        every = copy.copy(self.whole)
        every._has_everything, every._tallies = True, {}
        for stale in ("counts_unsorted", "counts", "timeline", "owners_by_stem"):
            vars(every).pop(stale, None)
        return every

    def filtered(self, filters: Filters) -> "Landscape":
        """The whole landscape, narrowed. Rows keep their numbers, and `evidence` still describes the whole run."""
        whole = self.whole
        if not filters:
            return whole
        part = copy.copy(whole)
        part.filters, part._whole, part._tallies = filters, whole, {}
        part.families = whole._passing(filters)
        part.data_date, part.timeline = whole.data_date, whole.timeline
        if whole.timeline and filters.years:
            part.timeline = whole.timeline.within(*filters.years)
        for stale in ("counts", "areas", "publications", "owners_by_stem"):
            vars(part).pop(stale, None)
        return part

    @cached_property
    @collector_paused()
    def families(self) -> pd.DataFrame:
        """Indexed by the run's rows. A family counts in all its `nodes`, of which `node` is the main one.

        Families with the same `place` number have the same nodes, so what follows from those is worked out only once.
        """
        predicted, confidence = self.run.predictions.settled(self.least_confidence)
        places = self.run.predictions.placed(self.labels, self.least_confidence)
        for row, label in self.whole_labels.items():
            if places[row] == (OFF_TOPIC,) and label.is_on_topic(self.tree.whole):
                places[row] = (NONE if row in self.labels and self.tree.takes_several else ROOT,)
        numbers, distinct = pd.factorize(pd.Series(places, dtype=object))
        nodes = pd.Series([self.tree.deepest(place) for place in distinct], dtype=object)
        by_person = [row for row, label in self.labels.items() if label.node != UNSURE and not label.undecided]
        return self.facts.table.assign(
            node=pd.array([place[0] for place in nodes], "str").take(numbers),
            nodes=nodes.to_numpy()[numbers],
            place=numbers,
            by_person=np.isin(np.arange(len(predicted)), by_person),
            by_reader=np.isin(np.arange(len(predicted)), np.setdiff1d(self._reader_rows(places), by_person)),
            model_node=predicted,
            confidence=confidence.astype(float),
        )

    def _reader_rows(self, places: Sequence[tuple[str, ...]]) -> list[int]:
        """The families that are where the AI reader put them, if it is trusted."""
        if not (self.run.reader and self.run.reader.helps_in(self.tree.facet_id)):
            return []
        return [row for row, it in self.run.setup.answered.items() if it.shares_a_place(self.tree, places[row])]

    @cached_property
    def f1(self) -> F1ByNode:
        """Each node's F1, measured or estimated. Like `evidence`, it describes the whole run."""
        return self._whole.f1 if self._whole else f1_by_node(self.run, self.evidence, self.labels)

    @cached_property
    def places(self) -> list[tuple[str, ...]]:
        """The nodes that each `place` number stands for."""
        return self.whole.families.drop_duplicates("place")["nodes"].tolist()

    @cached_property
    def counts_unsorted(self) -> bool:
        """Whether the unsorted families count, under `NONE`. A company owns them too, but a field's may be strays."""
        whole = self.whole
        if self._has_everything or not whole.unsorted:
            return False
        return 2 * whole.unsorted <= int((whole.families["node"] != OFF_TOPIC).sum()) and self._is_portfolio(whole)

    def as_counted(self, places: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
        """Some places, with `NONE` for the unsorted if they count."""
        return [(NONE,) if place == (ROOT,) else place for place in places] if self.counts_unsorted else places

    @property
    def in_none(self) -> int:
        """How many families were placed in none of the facet's categories."""
        return self.counts[NONE] - self.unsorted * self.counts_unsorted

    def name(self, node: str) -> str:
        """A node's name, as it is counted."""
        if node == NONE and self.counts_unsorted:
            return f"{self.tree.name(NONE)}, or not sorted" if self.whole.in_none else NOT_SORTED
        return self.tree.name(node)

    @cached_property
    def model_nodes(self) -> pd.Series:
        """Where the model alone would put each family of the whole landscape."""
        return pd.Series(self.run.predictions.placed({}, self.least_confidence), dtype=object)

    def _passing(self, filters: Filters) -> pd.DataFrame:
        families = self.families if filters.branch == ROOT else self.under(filters.branch)
        for facet_id, nodes in filters.by_facet(self.tree).items():
            families = families[families.index.isin(self.in_facet(facet_id).under(*nodes).index)]
        if filters.years:
            families = families[families["year"].between(*filters.years).fillna(False)]
        for column in get_args(Listed):
            if wanted := getattr(filters, column):
                families = having(families, column, wanted)
        for heading, wanted in filters.columns:
            families = having(self.own_columns.beside(families, heading), "values", wanted).drop(columns="values")
        if filters.confidence:
            # Rounded, because a probability of 0.7 is stored as 0.69999999.
            families = families[families["by_person"] | (families["confidence"].round(6) >= filters.confidence)]
        return families

    def under(self, *nodes: str) -> pd.DataFrame:
        """The families at or under any of some nodes. `ROOT` has all but the off-topic and any uncounted unsorted."""
        inside = self.lie_under(*nodes)
        return self.families if inside.all() else self.families[inside]

    def lie_under(self, *nodes: str) -> Flags:
        """Whether each of the families is `under` some nodes."""
        if self._has_everything and ROOT in nodes:
            return np.ones(len(self.families), bool)
        below = {each for node in nodes for each in (NONE if node == ROOT else node, *self.tree.walk(node))}
        inside = np.array([not below.isdisjoint(place) for place in self.as_counted(self.whole.places)], bool)
        return inside[self.families["place"].to_numpy()]

    def totals(self, families: pd.DataFrame) -> Counter[str]:
        """How many of some families lie `under` each node."""
        return totals_of(self.tree, self.as_counted(families["nodes"].tolist()))

    @cached_property
    def counts(self) -> Counter[str]:
        """How many families `under` gives for each node. Siblings can share families."""
        counts = self.totals(self.families)
        return Counter({**counts, ROOT: len(self.families)}) if self._has_everything else counts

    @cached_property
    def areas(self) -> dict[str, float]:
        """`counts` that add up, for the filtered branch."""
        return shared_areas(self.tree, self.families["nodes"].tolist(), self.filters.branch)

    def tally(self, column: Listed, node: str = ROOT) -> dict[str, int]:
        """How many families under a node have each owner or country, the largest first. One can count for several.

        A placeholder, such as `INDIVIDUALS`, is no owner.
        """
        if (column, node) not in self._tallies:
            self._tallies[column, node] = self.facts.incidence(column).take(self.under(node).index).tally()
        return self._tallies[column, node]

    def known(self, column: Listed) -> int:
        """How many of the families count in the `tally` of a column."""
        return int(np.count_nonzero(self.facts.incidence(column).lengths[self.under(ROOT).index]))

    @cached_property
    def owners_by_stem(self) -> dict[str, str]:
        """The largest owner of each name, leaving aside case, punctuation and legal form."""
        owners = self.tally("owners")
        merges = self.owner_merges
        merged = [(name, merges.merged(name)) for name in (*merges.spellings, *merges.parents, *owners)]
        smallest_first = sorted((pair for pair in merged if pair[1] in owners), key=lambda pair: owners[pair[1]])
        return {stem: owner for name, owner in smallest_first if (stem := parse_owner(name).stem)}

    @cached_property
    def data_date(self) -> str:
        """The brief's data date, or else the latest date among the run's patents.

        The brief's date is ignored if it belongs to a later import, which would make incomplete years look complete,
        or if more than a few patents are newer than it.
        """
        stated = self.brief.data_date
        own = latest_date(self.facts.all_members)
        is_of_newer_export = stated and own and own < latest_date(list(self.patents.values())) <= stated
        return own if not stated or is_of_newer_export or stated < self._bulk_date else stated

    @cached_property
    def _bulk_date(self) -> str:
        families = (self.run.setup.families[row] for row in self.whole.under(ROOT).index.tolist())
        return bulk_date([self.patents[member] for family in families for member in family])

    @property
    def date_is_stated(self) -> bool:
        """Whether `data_date` is the brief's."""
        return bool(self.data_date) and self.data_date == self.brief.data_date

    @cached_property
    def timeline(self) -> Timeline | None:
        """The years of the families in the tree, unless none has a date."""
        records = [self.records[row] for row in self.under(ROOT).index.tolist()]
        bulk = "" if self.date_is_stated else self._bulk_date
        return timeline_of(records, self.data_date, bulk, self.facts.all_members)

    def growth_by_node(self, timeline: Timeline) -> dict[str, Growth]:
        """The growth at or under every node."""
        families, years = self.families[["nodes"]], self.families["year"]
        earlier, recent = (self.totals(families[years.isin(period)]) for period in (timeline.earlier, timeline.recent))
        return {node: Growth(earlier[node], recent[node]) for node in (ROOT, *self.tree.walk(), NONE)}

    @cached_property
    def publications(self) -> int:
        """How many patents the families hold."""
        return sum(len(self.run.setup.families[row]) for row in self.families.index.tolist())

    @property
    def totals_in_words(self) -> str:
        """Such as `130 publications → 126 families → 120 counted`."""
        families = counted(len(self.families), "family")
        totals = f"{counted(self.publications, 'publication')} → {families}"
        return totals + f" → {self.counts[ROOT]:,} counted" * (self.counts[ROOT] < len(self.families))

    @cached_property
    def stopped(self) -> int:
        """How many families of the whole landscape the model leaves at a parent."""
        families = self.whole.families
        if not self.least_confidence:
            return 0
        return int(((families["model_node"] != self.run.predictions.best()) & ~families["by_person"]).sum())

    @property
    def unsorted(self) -> int:
        """How many families are not sorted."""
        return int(self.are_unsorted.sum())

    @property
    def placed(self) -> pd.DataFrame:
        """The families that are neither off-topic nor unsorted."""
        return self.families[self.lie_under(ROOT) & ~self.are_unsorted]

    @property
    def are_unsorted(self) -> Flags:
        """Whether each of the families is not sorted."""
        return np.array([place[0] == ROOT for place in self.whole.places], bool)[self.families["place"].to_numpy()]


def cached_per_landscape(work: Callable[[Landscape], T]) -> Callable[[Landscape], T]:
    """Keep the result of work that is the same in every facet and under any filter, for as long as the landscape."""
    results: WeakKeyDictionary[Landscape, T] = WeakKeyDictionary()

    @wraps(work)
    def kept(landscape: Landscape) -> T:
        if (first := landscape.facets[0]) not in results:
            results[first] = work(first)
        return results[first]

    return kept
