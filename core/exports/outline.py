"""The outline of a deck: what each slide shows, in which order, under which title."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import cast

from ..charts.colourings import ColourBy, Measure, landscape_colouring
from ..charts.hierarchy import Colouring
from ..domain.deck import COVER, Wording
from ..domain.tree import ROOT
from .added import SUNBURSTS, Gone, redrawn
from .contents import MOST_MATRICES, Chapter, Contents
from .matrices import Matrix
from .sections.section import Section
from .sections.table import COMMON_KINDS, SECTIONS

# The kinds of entry that are not sections. Stored decks name these keys.
_NAMES = {
    COVER: "Cover",
    "summary": "Summary",
    "unsorted": "Families not sorted",
    "overview": "Sunburst",
    "sunburst": "Coloured sunburst",
    "map": "Map",
    "leaves": "Size at the finest level",
    "pairs": "Matrix",
    "pair-growth": "Growth in the matrix",
    "trust": "Sunburst by F1",
    "methods": "Method",
    "definitions": "Definitions",
}
_OF_NO_FACET = (COVER, "summary", "methods", *COMMON_KINDS)
_APPENDIX = ("trust", "scores", "methods", "definitions")
FEWEST_MARKS = 3  # of a chart that is worth a slide


@dataclass(frozen=True, eq=False)
class Entry:
    """One topic of a deck. It takes more than one slide if its categories need them."""

    kind: str  # a key of `SECTIONS` or `_NAMES`
    chapter: Chapter  # the view that it is drawn from
    matrix: Matrix | None = None  # for pairs
    title: str = ""  # the consultant's, in place of the finding
    commentary: str = ""
    added: str = ""  # its key, if it was added from the screen. It then has filters of its own
    branch: str = ROOT  # for leaves
    optional: bool = False  # whether it is left out until it is ticked

    @property
    def section(self) -> Section | None:
        """The numbers of its chart, if it is of a section."""
        chapter = self.chapter
        return chapter.subcategories[self.branch] if self.kind == "leaves" else chapter.sections.get(self.kind)

    @property
    def caveat(self) -> str:
        """What a reader must know of its chart."""
        if self.matrix:
            return self.matrix.growth_caveat if self.kind == "pair-growth" else self.matrix.caveat
        if self.kind == "map":
            main = ", in the colour of its main category" * self.chapter.view.breakdown.overlaps
            return f"Each dot is a family{main}. The axes, and the distances between far-apart groups, mean nothing."
        return self.section.caveat if self.section else ""

    @property
    def key(self) -> str:
        """What the stored choices know it by."""
        return self.added or self.topic

    @property
    def topic(self) -> str:
        """Its kind and facets."""
        if self.kind in _OF_NO_FACET:
            return self.kind
        facets = self.matrix.key if self.matrix else self.chapter.landscape.tree.facet_id
        return f"{self.kind}/{facets}" + f"/{self.branch}" * (self.branch != ROOT)

    @property
    def colouring(self) -> Colouring:
        """Of a sunburst."""
        options = self.chapter.options
        by = cast(ColourBy, options.get("colour", "F1" if self.kind == "trust" else "branch"))
        measure, owner = cast(Measure, options.get("measure", "end to end")), options.get("owner", "")
        landscape = self.chapter.landscape
        return landscape_colouring(landscape, by, measure, landscape.owner_merges.spelled(owner))

    @property
    def name(self) -> str:
        """Its kind and facets, in words."""
        facets = self.matrix.name if self.matrix else self.chapter.name * (self.kind not in _OF_NO_FACET)
        return name_of(self.kind) + f" ({facets})" * bool(facets)


def name_of(kind: str) -> str:
    """What the consultant knows a kind of slide as."""
    return SECTIONS[kind].name if kind in SECTIONS else _NAMES.get(kind, "Slide")


class Outline:
    """The usual slides and the added ones, in the consultant's order and words. The hidden are among them."""

    def __init__(self, contents: Contents) -> None:
        self.contents, deck = contents, contents.deck
        self.gone: dict[str, str] = {}  # why added slides cannot be drawn, by their keys
        entries = [replace(entry, optional=_is_optional(entry, contents)) for entry in _usual(contents)]
        repeated: set[str] = set()
        for key, slide in deck.added.items():
            try:
                entry = Entry(slide.kind, *redrawn(slide, contents.landscape), added=key)
            except Gone as reason:
                self.gone[key] = str(reason)
                continue
            alike = [it for it in entries if it.topic == entry.topic]
            repeated |= {it.key for it in alike if not it.added and self.numbers(it) == self.numbers(entry)}
            before = (alike or _leading_up_to(entry, entries))[-1]
            entries.insert(entries.index(before) + 1, entry)
        # An added slide takes the place of a usual one that shows the same, unless that has the consultant's words.
        by_key = {it.key: it for it in entries if it.key not in repeated or it.key in deck.wording}
        self.order = deck.arranged([it.key for it in entries])  # also of those that are missing for now
        self.entries = [self._worded(by_key[key]) for key in self.order if key in by_key]

    @property
    def shown(self) -> list[Entry]:
        """Those that the client gets."""
        return [entry for entry in self.entries if self.shows(entry)]

    def is_ticked(self, entry: Entry) -> bool:
        """Whether the consultant wants an entry, or has left it in."""
        deck = self.contents.deck
        return entry.key in deck.wanted if entry.optional else entry.key not in deck.hidden

    def shows(self, entry: Entry) -> bool:
        """Whether an entry is ticked, and is not a summary with nothing left in it."""
        is_empty = entry.kind == "summary" and not (self.contents.findings or entry.commentary)
        return self.is_ticked(entry) and not is_empty

    def is_stale(self, entry: Entry) -> bool:
        """Whether it showed something else when its title or commentary was written."""
        words = self.contents.deck.wording.get(entry.key)
        return bool(words and words.numbers != self.numbers(entry))

    def numbers(self, entry: Entry) -> str:
        """A digest of what an entry shows."""
        chapter, landscape = entry.chapter, entry.chapter.landscape
        shown: list[object] = [chapter.filters]
        if entry.kind in (COVER, "definitions"):
            return ""
        if entry.kind == "summary":
            shown += self.contents.all_findings.values()
        elif entry.matrix:
            shown += sorted(entry.matrix.crossing.cell_counts.items())
        elif section := entry.section:
            shown += [section.measure, section.table.round(2).to_csv(lineterminator="\n")]
        else:
            shown += [chapter.view.sizes[node] for node in (ROOT, *landscape.tree.walk())]
            if entry.kind in SUNBURSTS:
                shown += sorted((node, f"{value:.2f}") for node, value in entry.colouring.values.items())
            shown += [landscape.evidence.statement] * (entry.kind in _APPENDIX)
        return hashlib.sha256("\n".join(map(str, shown)).encode(errors="replace")).hexdigest()[:16]

    def _worded(self, entry: Entry) -> Entry:
        if entry.kind == COVER:  # its words head every format, so `Contents` has them
            return entry
        words = self.contents.deck.wording.get(entry.key, Wording())
        return replace(entry, title=words.title, commentary=words.commentary)


def outline_of(contents: Contents) -> list[Entry]:
    """The slides to draw."""
    return Outline(contents).shown


def _usual(contents: Contents) -> list[Entry]:
    """A chapter for each facet, the matrices, what is common to the facets, and then reliability and method."""
    common = contents.common
    last = COMMON_KINDS if len(contents.chapters) > 1 else ()  # after the facets, because they belong to none
    matrices = [
        Entry(kind, common, matrix)
        for matrix in contents.matrices
        for kind in ("pairs", *["pair-growth"] * ("growing pair" in matrix.findings))
    ]
    entries = [Entry("cover", common), *[Entry("summary", common)] * bool(contents.all_findings)]
    for chapter in contents.chapters:
        entries.append(
            Entry("unsorted" if chapter.view.mostly_unsorted or not chapter.sections else "overview", chapter)
        )
        entries += _sections(chapter, [kind for kind in SECTIONS if kind not in (*last, "scores")])
    # Those of branches go on from the sizes of their categories.
    sizes = [at for at, entry in enumerate(entries, 1) if entry.kind in ("sizes", "leaves") and not last]
    at = max(sizes, default=len(entries))
    entries[at:at] = matrices
    entries += _sections(common, last)
    for chapter in contents.chapters:
        if chapter.sections and (chapter.landscape.evidence.scores or chapter.landscape.f1.estimated):
            entries.append(Entry("trust", chapter))
        entries += _sections(chapter, ["scores"])
    return [
        *entries,
        Entry("methods", common),
        *(Entry("definitions", it) for it in contents.chapters if it.definitions),
    ]


def _leading_up_to(added: Entry, entries: list[Entry]) -> list[Entry]:
    """The slides before an added one that is of a new topic. A sunburst follows its facet's."""
    overview = replace(added, kind="overview").topic if added.kind == "sunburst" else ""
    return [it for it in entries if it.topic == overview] or [it for it in entries if it.kind not in _APPENDIX]


def _sections(chapter: Chapter, kinds: Iterable[str]) -> Iterator[Entry]:
    for kind in kinds:
        if kind in chapter.sections:
            yield Entry(kind, chapter)
        if kind == "sizes":
            yield from (Entry("leaves", chapter, branch=branch) for branch in chapter.subcategories)


def _is_optional(entry: Entry, contents: Contents) -> bool:
    """Whether it is technical, nearly empty, or says again what another says."""
    chapter, kind, section = entry.chapter, entry.kind, entry.section
    if kind in ("trust", "scores"):  # the method slide says the same in a manager's words
        return True
    if section and section.thin:
        return True
    if kind == "overview" and len(chapter.view.levels) == 1:  # the bars of the sizes show the same
        return len(chapter.view.breakdown.names) > 1 or chapter is not contents.common
    if entry.matrix:
        return not _is_main(entry.matrix, contents) or (kind == "pair-growth" and entry.matrix.of_branches)
    if (
        section
        and kind in ("growth", "changes")
        and len(section.table) < FEWEST_MARKS < len(chapter.view.breakdown.names)
    ):
        return True
    if section and chapter is contents.common and len(chapter.view.breakdown.names) == 1 == section.table.size:
        return not section.notes  # a lone bar, whose number the summary has
    if chapter is contents.common:  # the table beside the sunburst has the sizes at the first level
        is_first_level = chapter.view.level == chapter.view.levels[0] and not chapter.view.estimates
        return kind == "sizes" and is_first_level and bool(chapter.subcategories)
    # Every further facet would else add ten slides.
    has_news = {
        "overview": True,
        "sizes": True,
        "growth": bool(chapter.findings.keys() & {"growth", "niche"}),
    }
    return not has_news.get(kind, kind not in SECTIONS)


def _is_main(matrix: Matrix, contents: Contents) -> bool:
    if matrix.of_branches:
        return matrix is contents.matrices[0]
    facets = [side.landscape.tree.facet_id for side in (matrix.down, matrix.across)]
    return len(contents.matrices) <= MOST_MATRICES or contents.common.landscape.tree.facet_id in facets
