"""The report as PowerPoint slides. Everything on them is native, and so can be edited."""

from dataclasses import replace
from typing import IO

from ...domain.tree import ROOT
from ...domain.wording import counted, day_in_words
from ..contents import Chapter, Contents
from ..matrices import Matrix
from ..outline import Entry, outline_of
from . import heat, prose, rings
from .deck import Deck, Topic
from .grouped_bars import add_grouped_bar_slides
from .map import add_map_slide
from .sections import add_section_slides
from .spelling import spelling_of
from .sunburst import add_plain_sunburst, branch_colours
from .template import open_template
from .text import Line
from .theme import ACCENT
from .titles import title_of


def write_slides(contents: Contents, out: IO[bytes]) -> None:
    """Write the deck, on the firm's template if there is one."""
    deck = Deck(open_template(contents.template), contents.title)
    for entry in outline_of(contents):
        topic = Topic(
            deck,
            title_of(entry, contents),
            _source(contents, entry.chapter),
            entry.commentary,
            caveat=entry.caveat,
            filters=_filters(entry.chapter) * bool(entry.added),
        )
        if entry.kind == "cover":
            _cover(topic, contents)
        else:
            _add(topic, contents, entry)
    deck.save(out)


def _source(contents: Contents, chapter: Chapter) -> str:
    """What a slide must say of its data, should it be copied into another deck."""
    database = contents.landscape.brief.database
    facts = (contents.stamp, database and f"Source: {database}", contents.dated, contents.unsorted, _filters(chapter))
    return "  ·  ".join(filter(None, facts))


def _filters(chapter: Chapter) -> str:
    return spelling_of(chapter.landscape).text(chapter.filters)


def _add(topic: Topic, contents: Contents, entry: Entry) -> None:
    chapter = entry.chapter
    match entry.kind:
        case "summary":
            prose.add_summary_slide(topic, contents)
        case "unsorted":
            _unsorted(topic, chapter)
        case "overview":
            rings.add_overview_slide(topic, chapter)
        case "trust" | "sunburst":
            rings.add_scale_slide(topic, chapter, entry.colouring)
        case "leaves" if section := entry.section:
            subtitle = chapter.titled(section.measure)
            colour = (
                branch_colours(chapter.view)[entry.branch]
                if entry.branch != chapter.landscape.filters.branch
                else ACCENT
            )
            add_grouped_bar_slides(replace(topic, subtitle=subtitle), section, colour)
        case "pairs" | "pair-growth" if entry.matrix:
            _matrix(topic, entry, entry.matrix)
        case "map":
            add_map_slide(topic, chapter, contents.map_points)
        case "methods":
            prose.add_method_slide(topic, contents)
        case "definitions":
            prose.add_definition_slides(topic, chapter)
        case kind:
            add_section_slides(topic, chapter, kind, chapter.sections[kind])


def _cover(topic: Topic, contents: Contents) -> None:
    landscape, made = contents.landscape, f"Report of {day_in_words(str(contents.made))}"
    families = counted(landscape.counts[ROOT], "patent family")
    scope = "  ·  ".join(filter(None, (contents.stamp, families, contents.dated)))
    details = filter(None, (scope, _filters(contents.common), made, landscape.brief.credit))
    lines = [Line(text, 14, before=3 if position else 16) for position, text in enumerate(details)]
    purpose = contents.purpose
    if purpose == contents.usual_cover.commentary:
        purpose = spelling_of(landscape).text(purpose)
    canvas = topic.deck.cover(topic.title, [Line(purpose, 22), *lines])
    if canvas.room.area and contents.common.sections:
        add_plain_sunburst(canvas, canvas.room, contents.common.view)
    topic.add_text_slides(topic.paragraphs)


def _unsorted(topic: Topic, chapter: Chapter) -> None:
    rest = (
        "The charts that follow count only the sorted families." if chapter.sections else "There is nothing to chart."
    )
    for canvas in replace(topic, subtitle=chapter.landscape.totals_in_words).slide():
        canvas.text([Line(rest, 18)], canvas.room)


def _matrix(topic: Topic, entry: Entry, matrix: Matrix) -> None:
    if entry.kind == "pairs":
        heat.add_matrix_slides(replace(topic, subtitle=matrix.measure), matrix)
    else:
        subtitle = f"{matrix.name}: growth in new families, where ×2 is a doubling"
        heat.add_matrix_growth_slides(replace(topic, subtitle=subtitle), matrix)
