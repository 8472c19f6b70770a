"""The text and numbers of a report, computed once for every format."""

import copy
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import combinations

import numpy as np

from ..analysis.competitors import find_owner
from ..analysis.crossed_branches import crossed_branches
from ..analysis.findings import findings
from ..analysis.view import LandscapeView
from ..domain.arrays import Vectors
from ..domain.deck import COVER, DeckChoices, Wording
from ..domain.errors import InputError
from ..domain.tree import NONE, ROOT
from ..domain.wording import day_in_words, listed
from .definitions import definitions
from .matrices import Matrix
from .methods import method_notes
from .sections.section import Section
from .sections.subcategories import subcategories
from .sections.table import COMMON_KINDS, SECTIONS, gather_sections

# The findings that are the same in every facet.
_COMMON_TOPICS = (
    *("leader", "rank", "trend", "entrants", "origin", "market", "status", "live leader"),
    *("expiry", "age", "partners", "inventors", "citing", "changes", "movers"),
)
MOST_MATRICES = 3  # of branches; and of facets, unless they are with the first


class Chapter:
    """One facet's findings and sections. Only one chapter of a report has those that are common to all facets."""

    def __init__(
        self,
        view: LandscapeView,
        *,
        with_common: bool,
        only: Sequence[str] | None = None,
        options: Mapping[str, str] | None = None,
    ) -> None:
        """That of an added slide has `only` the sections that it needs, and the `options` of its view."""
        self.options = options or {}
        self.view, self.landscape, self.name = view, view.landscape, view.landscape.tree.facet_name
        self.findings = {
            topic: it for topic, it in findings(view).items() if with_common or topic not in _COMMON_TOPICS
        }
        kinds = [kind for kind, it in SECTIONS.items() if it.usual and (with_common or not it.common)]
        if self.landscape.evidence.source == "people":
            kinds.remove("scores")
        self.sections, self.left_out = gather_sections(view, self.findings, kinds if only is None else only, options)

    @cached_property
    def definitions(self) -> dict[str, str]:
        """What each category covers, by its node. Empty if the tree says nothing of any."""
        return definitions(self.view)

    @cached_property
    def subcategories(self) -> dict[str, Section]:
        """The sizes that the sunburst's areas cannot show, by the branch that they lie in."""
        return subcategories(self.view) if self.sections else {}

    @property
    def filters(self) -> str:
        """The filters that are on, as a slide states them."""
        words = self.landscape.filters.words(self.landscape.tree)
        return f"Filtered: {'; '.join(words)}" if words else ""

    def headline(self, kind: str) -> str:
        """A section's finding, or else its name."""
        return self.sections[kind].headline or SECTIONS[kind].name

    def measure(self, kind: str) -> str:
        """What a section's chart shows, and of which facet."""
        return self.titled(self.sections[kind].measure, kind)

    def titled(self, text: str, kind: str | None = None) -> str:
        """A text after the facet's name, unless the project has no facets or the section is common to them."""
        return f"{self.name}: {text}" if self.name and kind not in COMMON_KINDS else text


class Contents:
    """A chapter for each facet, their matrices and the methods. Text is plain, and empty where it does not apply."""

    def __init__(self, title: str, view: LandscapeView, facets: Sequence[LandscapeView] = ()) -> None:
        """`facets` are those to cover, each as `in_facet` of the view. By default they are `every_facet`."""
        views = list(facets or view.every_facet)
        with_charts = [it for it in views if it.landscape.counts[ROOT] > it.landscape.counts[NONE]]
        fullest = max(with_charts or views, key=lambda it: it.landscape.counts[ROOT])  # the unsorted differ by facet
        self.deck, self.landscape, self.made = DeckChoices(), fullest.landscape, date.today()
        if self.landscape.filters and not self.landscape.counts[ROOT]:
            raise InputError("There is nothing to report: no family passes the filters.")
        self.chapters = [Chapter(each, with_common=each is fullest) for each in views]
        self.common = self.chapters[views.index(fullest)]

        matrices = [Matrix(*pair) for pair in combinations(views, 2)]
        matrices += [Matrix.between(fullest, *pair) for pair in crossed_branches(fullest)[:MOST_MATRICES]]
        self.matrices = [matrix for matrix in matrices if not matrix.why_left_out]
        self.left_out = self._left_out() | {it.name: it.why_left_out for it in matrices if it.why_left_out}
        self.methods = method_notes(fullest, views)
        self.template: bytes | None = None  # the firm's .pptx or .potx
        self.map_points: Vectors = np.empty((0, 2), np.float32)  # of every family, if the deck has a map

        landscape = self.landscape
        purpose = _purpose(fullest)
        self.usual_cover, self.title, self.purpose = Wording(title, purpose), title, purpose
        self.stamp = "Fictional data" * landscape.brief.fictional
        self.filters = self.common.filters
        self.unsorted = self._unsorted()
        day = day_in_words(landscape.data_date)
        self.dated = day and f"Data {'as of' if landscape.date_is_stated else 'up to'} {day}"

    def with_deck(self, deck: DeckChoices) -> "Contents":
        """The same numbers with the consultant's choices. The cover's words head every format."""
        contents, cover = copy.copy(self), deck.wording.get(COVER, Wording())
        contents.deck, contents.title = deck, cover.title or self.usual_cover.title
        contents.purpose = " ".join(cover.commentary.split()) or self.usual_cover.commentary
        return contents

    @cached_property
    def all_findings(self) -> dict[str, str]:
        """The findings of every chapter and matrix, each under a key that outlasts its numbers."""
        found = {}
        for chapter in self.chapters:
            for topic, sentence in chapter.findings.items():
                if topic in _COMMON_TOPICS:
                    found[topic] = sentence
                else:
                    found[f"{topic}/{chapter.landscape.tree.facet_id}"] = chapter.titled(sentence)
        for matrix in self.matrices:
            for topic, sentence in matrix.findings.items():
                # Two pairs that are the “most common”, or that grow “fastest”, would contradict each other.
                is_first = matrix is self.matrices[0] and not (matrix.of_branches and topic == "growing pair")
                if is_first or topic == "sparse pair":
                    found[f"{topic}/{matrix.key}"] = sentence
        return found

    @property
    def findings(self) -> list[str]:
        """Those that the consultant has not left out."""
        return [sentence for key, sentence in self.all_findings.items() if key not in self.deck.hidden_findings]

    @property
    def own_headings(self) -> list[str]:
        """The user's own columns that the client gets. They may hold private remarks, so at first there are none."""
        return [heading for heading in self.landscape.own_columns.headings if heading in self.deck.columns]

    def _left_out(self) -> dict[str, str]:
        """Why sections are missing, by their names. The facet is named unless all lack one for the same reason."""
        common = [SECTIONS[kind].name for kind in COMMON_KINDS]
        return {
            name
            if name in common or all(other.left_out.get(name) == reason for other in self.chapters)
            else chapter.titled(name): reason
            for chapter in self.chapters
            for name, reason in chapter.left_out.items()
        }

    def _unsorted(self) -> str:
        counts = {chapter.name: chapter.landscape.whole.unsorted for chapter in self.chapters}
        if len(set(counts.values())) > 1:
            return "Not sorted: " + listed([f"{count:,} in {name}" for name, count in counts.items() if count])
        return f"{count:,} not sorted" if (count := max(counts.values())) else ""


def _purpose(view: LandscapeView) -> str:
    """What the report is, and for whom. A client need not own any patent."""
    client = view.landscape.brief.client if view.client is None else view.client
    if not view.is_portfolio:
        owner = view.peer_group.client  # in capitals, it is a database's spelling
        return " for ".join(filter(None, ("Patent landscape", client if owner.isupper() else owner or client)))
    holder = view.holder
    is_other = client and client != holder.name and find_owner(view.landscape, client) not in holder.names
    return " of ".join(filter(None, ("Patent portfolio", holder.name))) + f", for {client}" * bool(is_other)
