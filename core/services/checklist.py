"""What the consultant should see to before a report goes out. None of it is in the client's files."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..analysis.competitors import find_owner
from ..analysis.missing import unsorted_advice
from ..domain.owner_proposals import OwnerSurvey
from ..domain.tree import ROOT
from ..domain.wording import counted, listed
from ..exports.contents import Contents
from ..exports.outline import Outline, name_of
from ..storage.cleaning import OWNER_MERGES
from ..storage.deck import DECK, published_deck
from ..storage.project import Project
from ..storage.runs import published_run
from .explore import why_outdated
from .publish import unpublished_changes

# The sections that take something other than more data.
_MENDED_AT = {"peers": ("Name them", "projects"), "scores": ("Audit", "quality")}


@dataclass(frozen=True)
class Point:
    """An item of the checklist, in plain text. A button named `action` mends it at once, or opens a `page`."""

    text: str
    action: str = ""
    page: str = ""
    section: str = ""  # of the page
    mend: Literal["", "read", "remove", "publish", "unfilter", "name"] = ""
    slide: str = ""  # the key of the one to read or remove
    names: tuple[tuple[str, str], ...] = ()  # each name to use, with its owner
    pressing: bool = True  # if not, the report is right as it is


def checklist(project: Project, outline: Outline, survey: OwnerSurvey) -> list[Point]:
    """Every open point, the pressing ones first. `survey` is of the project's patents."""
    contents = outline.contents
    points = [
        *_filters(contents),
        *_slides(outline),
        *_freshness(project, contents),
        *_sorting(contents),
        *_owners(project, survey),
        *_brief(project, contents),
        *_names(project, contents),
        *_definitions(contents),
        *_left_out(contents),
        *_columns(contents),
    ]
    return sorted(dict.fromkeys(points), key=lambda point: not point.pressing)


def _filters(contents: Contents) -> Iterator[Point]:
    """The filters follow the user from page to page, so one that was meant for an added slide may still be on."""
    if words := contents.landscape.filters.words(contents.landscape.tree):
        yield Point(f"The whole report is filtered: {'; '.join(words)}.", "Reset the filters", mend="unfilter")


def _slides(outline: Outline) -> Iterator[Point]:
    deck = outline.contents.deck
    for key, reason in outline.gone.items():
        title = deck.wording[key].title if key in deck.wording else ""
        name = title or name_of(deck.added[key].kind)
        yield Point(f"The added slide “{name}” is left out. {reason}", "Remove it", mend="remove", slide=key)
    for entry in filter(outline.is_stale, outline.shown):
        words = listed(["title"] * bool(entry.title) + ["commentary"] * bool(entry.commentary))
        text = f"“{entry.title or entry.name}” showed something else when you wrote its {words}."
        yield Point(text, "Read it", mend="read", slide=entry.key)
    present = {entry.key for entry in outline.entries}.union(deck.added, deck.hidden)
    for key, wording in deck.wording.items():
        if key not in present:
            text = f"The report now has no slide “{wording.slide}”, on which you wrote: "
            text += f"“{wording.title or wording.commentary}”"
            yield Point(text, "Discard it", mend="remove", slide=key, pressing=False)


def _freshness(project: Project, contents: Contents) -> Iterator[Point]:
    run = contents.landscape.run.whole
    if note := why_outdated(project, run):
        yield Point(note, "Train", "train")
    if published_run(project) is None:
        text = "The run is not published, so the same report may have other numbers tomorrow."
        yield Point(text, "Publish", "train", pressing=False)
    elif waiting := unpublished_changes(project, run):
        yield Point(f"Changed since it was published: {listed(waiting)}.", "Publish again", mend="publish")
    elif published_deck(project) != project.read(DECK):
        text = "A presentation still offers the deck as it was published."
        yield Point(text, "Publish again", mend="publish", pressing=False)


def _sorting(contents: Contents) -> Iterator[Point]:
    facets = [chapter.landscape for chapter in contents.chapters]
    for chapter in contents.chapters:
        if advice := unsorted_advice(chapter.landscape.whole):
            yield Point(chapter.titled(advice), "Label", "label")
    if any(it.counts[ROOT] and it.evidence.source in ("none", "cross-validation") for it in facets):
        yield Point("The result is not audited, so nothing measures how far to trust it.", "Audit", "quality")
    for stale in filter(None, (it.evidence.stale for it in facets)):
        yield Point(f"The audit does not cover what has changed since: {stale}.", "Audit", "quality")
    for facet in facets:
        for outcome in facet.run.outcomes:
            for warning in filter(None, (outcome.problem, *outcome.report.warnings)):
                yield Point(warning, "See the run", "train", pressing=bool(outcome.problem or facet.f1.withheld))


def _owners(project: Project, survey: OwnerSurvey) -> Iterator[Point]:
    merges = project.read(OWNER_MERGES)
    spellings, groups = len(survey.proposals(merges)), len(survey.group_proposals(merges))
    undecided = [counted(spellings, "merge")] * bool(spellings)
    undecided += [counted(groups, "subsidiary")] * bool(groups)
    if undecided:
        yield Point(f"One owner may be counted as several. To decide: {listed(undecided)}.", "Decide", "data", "Owners")


def _brief(project: Project, contents: Contents) -> Iterator[Point]:
    """Of the project as it is now: what a published run lacks besides, `_freshness` reports."""
    brief, view = project.brief, contents.common.view
    given = {
        "client": brief.client or view.client or view.is_portfolio,
        "database": brief.database,
        "search query": brief.query,
        "date of the data": brief.data_date,
    }
    if lacking := [name for name, value in given.items() if not value]:
        yield Point(f"The project's details give no {listed(lacking, 4, 'or')}.", "Fill them in", "projects")
    if (stated := contents.landscape.brief.data_date) and not contents.landscape.date_is_stated:
        text = f"The date of the data, {stated}, does not fit the patents, so the report gives the latest date in them."
        yield Point(text, "Correct it", "projects")


def _names(project: Project, contents: Contents) -> Iterator[Point]:
    """A mistyped client or competitor would silently drop out of the comparison."""
    view, landscape = contents.common.view, contents.landscape
    if view.is_portfolio or not landscape.whole.tally("owners"):
        return
    if missing := [f"“{name}”" for name in view.peer_group.missing]:
        text = f"No owner in the data is called {listed(missing, len(missing), 'or')}, so no slide compares them."
        yield Point(text, "Check the names", "projects")
    found = {name: find_owner(landscape, name) for name in (landscape.brief.client, *landscape.brief.competitors)}
    merged = project.read(OWNER_MERGES).merged
    if names := tuple((name, owner) for name, owner in found.items() if owner and merged(owner) != name):
        taken = listed([f"“{name}” as {owner}" for name, owner in names], len(names)).rstrip(".")
        yield Point(f"The report has {taken}.", "Use my names", mend="name", names=names, pressing=False)


def _definitions(contents: Contents) -> Iterator[Point]:
    trees = [(chapter.landscape.tree, chapter.landscape.filters.branch) for chapter in contents.chapters]
    if bare := [tree.name(leaf) for tree, branch in trees for leaf in tree.leaves(branch) if not tree[leaf].note]:
        text = f"No scope note defines {counted(len(bare), 'category')}: {listed(bare, 3)}."
        yield Point(text, "Write them", "tree", pressing=False)


def _left_out(contents: Contents) -> Iterator[Point]:
    names: dict[str, list[str]] = {}
    for name, reason in contents.left_out.items():
        names.setdefault(reason, []).append(name)
    for reason, sections in names.items():
        links = (link for kind, link in _MENDED_AT.items() if sections[0].endswith(name_of(kind)))
        action, page = next(links, ("Add data", "data"))
        yield Point(f"Left out: {listed(sections, len(sections))}. {reason}", action, page, pressing=False)


def _columns(contents: Contents) -> Iterator[Point]:
    headings = contents.landscape.own_columns.headings
    if sent := [f"“{heading}”" for heading in contents.own_headings]:
        yield Point(f"The client's workbook has these columns of yours: {listed(sent, len(sent))}.", pressing=False)
    elif headings:
        text = f"The client's workbook leaves out your own columns until you choose them: {listed(headings, 3)}."
        yield Point(text, pressing=False)
