"""The report as PowerPoint slides. Everything on them is native, and so can be edited."""

import math
from dataclasses import replace
from datetime import UTC, datetime
from typing import IO, Any

import numpy as np
from pptx.enum.text import MSO_ANCHOR

from ...analysis.breakdown import MOST_CATEGORIES
from ...charts.colourings import landscape_colouring
from ...charts.style import DEEP, GREY, MUTED, PALE, WHITE
from ...domain.tree import ROOT
from ...domain.wording import counted
from ...readers.tables.writing import clipped
from ..contents import Contents
from ..methods import score_range
from ..sections import SECTION_NAMES, Kind, Section
from . import charts, tables
from .deck import BODY, Box, Deck, Line, add_block, add_text
from .sunburst import add_scale, add_sunburst

MOST_FINDINGS = 6
RINGS = Box(BODY.left, 1.6, 5.3, 5.3)
COVER_RINGS = Box(7.9, 1.4, 4.6, 4.6)
BESIDE_RINGS = Box(6.6, 1.7, BODY.left + BODY.width - 6.6, 4.6)
RINGS_CAPTION = BESIDE_RINGS._replace(top=6.3, height=0.6)
REMARKS_WIDTH = 3.2


def write_slides(contents: Contents, out: IO[bytes]) -> None:
    """Write the deck."""
    facts = (contents.dated, "Counted in patent families", contents.unsorted, contents.filters)
    deck = Deck("  ·  ".join(filter(None, (clipped(contents.title, 50), *facts))), contents.stamp)
    _cover(deck, contents)
    if contents.view.mostly_unsorted or not contents.sections:
        _unsorted(deck, contents)
    else:
        _overview(deck, contents)
    for kind in contents.sections:
        if kind != "scores":
            _section(deck, contents, kind)
    if contents.sections and contents.landscape.evidence.scores:
        _f1_sunburst(deck, contents)
    if "scores" in contents.sections:
        _section(deck, contents, "scores")
    _methods(deck, contents)

    about = deck.file.core_properties
    about.title, about.comments = clipped(contents.title, 255), ""
    about.author = about.last_modified_by = "Patent Grove"
    about.created = about.modified = datetime.now(UTC)
    deck.file.save(out)


def _cover(deck: Deck, contents: Contents) -> None:
    landscape, made = contents.landscape, f"Report of {contents.made.day} {contents.made:%B %Y}"
    details = (landscape.totals_in_words, contents.filters, contents.dated, made, landscape.brief.credit)
    lines = [Line(text, 15, "#bfe3dc", before=3 if n else 18) for n, text in enumerate(filter(None, details))]
    slide = deck.cover(contents.title, [Line(contents.purpose, 24, WHITE), *lines])
    if contents.sections:
        add_sunburst(slide, COVER_RINGS, contents.view, landscape_colouring(landscape, "branch"), on_cover=True)


def _unsorted(deck: Deck, contents: Contents) -> None:
    title = contents.findings.get("unsorted", "Every family is off-topic")
    slide = deck.slide(title.removesuffix("."), contents.landscape.totals_in_words)
    rest = "The charts that follow count only the sorted families." * bool(contents.sections)
    lines = [Line(contents.landscape.whole.unsorted_advice, 20), Line(rest, 20, before=16)]
    add_text(slide, lines, BODY._replace(top=2, height=4))


def _overview(deck: Deck, contents: Contents) -> None:
    view, landscape = contents.view, contents.landscape
    tree, counts, branch = landscape.tree, view.sizes, landscape.filters.branch
    leaves = sum(bool(counts[leaf]) for leaf in tree.leaves(branch))
    field = "The landscape" if branch == ROOT else tree.name(branch)
    title = f"{field} holds {'about ' * view.is_corrected}{counted(counts[ROOT], 'patent family', 'patent families')}"
    totals = landscape.totals_in_words + f" as sorted, and about {counts[ROOT]:,} by the audit" * view.is_corrected
    slide = deck.slide(title + f" in {leaves:,} categories" * (leaves > 1), totals)
    add_sunburst(slide, RINGS, view, landscape_colouring(landscape, "branch"))
    sentences = list(contents.findings.values())[:MOST_FINDINGS]
    lines = [Line(text, 16, before=13) for text in sentences or ["Too few families to draw findings from."]]
    add_text(slide, [Line("Main findings", 16, DEEP, bold=True), *lines], BESIDE_RINGS, MSO_ANCHOR.MIDDLE)
    key = f"Rings run outwards from branches to their parts. {view.size_note}"
    key += "" if landscape.evidence.scores else f" {landscape.evidence.statement}"
    add_text(slide, [Line(key, 11, MUTED)], RINGS_CAPTION, MSO_ANCHOR.BOTTOM)


def _f1_sunburst(deck: Deck, contents: Contents) -> None:
    landscape, evidence = contents.landscape, contents.landscape.evidence
    colouring = landscape_colouring(landscape, "F1")
    title, lines = "How far to trust each branch", []
    if leaves := evidence.scores and evidence.scores.leaves:
        right, f1, withheld = leaves.micro_f1, leaves.macro_f1, leaves.macro_withheld
        hedge = "Provisionally, the" if evidence.source == "cross-validation" else "The"
        title = f"{hedge} model puts {right.value:.0%} of the families in exactly the right category"
        lines = [
            Line(f"{right.value:.0%} right", 28, DEEP, bold=True),
            Line(f"in the finest categories; {score_range(right, '.0%')}", 14),
            Line("No macro F1 yet" if withheld else f"{f1.value:.2f} macro F1", 28, DEEP, bold=True, before=12),
            Line(withheld or f"weighs small categories as much as large ones; {score_range(f1)}", 14),
        ]
    slide = deck.slide(title, "The landscape coloured by F1: how well the families that belong in a category are found")
    add_sunburst(slide, RINGS, contents.view, colouring)
    source = Line(evidence.statement, 14, before=18)
    add_text(slide, [*lines, source], BESIDE_RINGS._replace(height=3.2), MSO_ANCHOR.MIDDLE)
    add_text(slide, [Line("F1, where 1 is perfect", 12, bold=True)], BESIDE_RINGS._replace(top=5.1, height=0.25))
    add_scale(slide, BESIDE_RINGS._replace(top=5.4, width=4.8), colouring)
    caveat = "Scores judge the model's own choice, before any label corrects it."
    caveat += " They are for the whole landscape, whatever the filters." * bool(landscape.filters)
    caveat += " Real patents score lower than fictional ones." * landscape.brief.fictional
    add_text(slide, [Line(caveat, 11, MUTED)], RINGS_CAPTION, MSO_ANCHOR.BOTTOM)


def _section(deck: Deck, contents: Contents, kind: Kind) -> None:
    whole, view, timeline = contents.sections[kind], contents.view, contents.landscape.timeline
    incomplete = timeline.incomplete if timeline and kind == "trends" else range(0)
    caveat = "Pale columns, marked *, are incomplete years. " * bool(incomplete) + whole.caveat
    parts, most = _parts(kind, whole), np.nanmax(whole.table.select_dtypes("number").to_numpy(float), initial=1)
    for number, section in enumerate(parts, 1):
        title = contents.headline(kind) if number == 1 else f"{SECTION_NAMES[kind]}, continued"
        slide = deck.slide(title, section.measure + f" ({number} of {len(parts)})" * (len(parts) > 1), caveat)
        box = _add_remarks(slide, section) if section.remarks and number == 1 else BODY
        match kind:
            case "trends":
                charts.add_years(slide, box, section, incomplete)
            case "growth":
                charts.add_scatter(slide, box, section)
            case "peers":
                charts.add_comparison(slide, box, section, most)
            case "scores":
                charts.add_scores(slide, box, section)
            case "matrix":
                tables.add_heat_table(slide, box, section, view.peer_group.client, view.breakdown.names, most)
            case "key":
                tables.add_patent_table(slide, box, section)
            case _:
                charts.add_ranking(slide, box, section, most)


def _parts(kind: Kind, section: Section) -> list[Section]:
    """A section on as many slides as its categories need. Stacked years keep to one, with the smallest joined."""
    table = section.table

    def evenly(count: int) -> list[list[int]]:
        return [part.tolist() for part in np.array_split(range(count), math.ceil(count / MOST_CATEGORIES))]

    if kind in ("sizes", "peers", "scores"):
        return [replace(section, table=table.iloc[rows]) for rows in evenly(len(table))]
    if kind == "matrix":
        largest_first = table[table.max().sort_values(ascending=False, kind="stable").index]
        table = (
            largest_first if len(table.columns) > MOST_CATEGORIES else table
        )  # so that the headline's cell comes first
        return [replace(section, table=table.iloc[:, columns]) for columns in evenly(len(table.columns))]
    if kind == "trends" and len(table.columns) > MOST_CATEGORIES:
        small = table.sum().nsmallest(len(table.columns) - MOST_CATEGORIES + 1).index
        table = table.drop(columns=small).assign(**{f"{len(small):,} other categories": table[small].sum(axis=1)})
        colours = {name: section.colours.get(name, GREY) for name in table.columns}
        return [replace(section, table=table, colours=colours)]
    return [section]


def _add_remarks(slide: Any, section: Section) -> Box:
    """Add the panel at the right, and return the room that is left."""
    lines = []
    for heading, entries in section.remarks.items():
        lines += [Line(heading, 14, DEEP, bold=True, before=16), *(Line(entry, 13, before=7) for entry in entries)]
    height = min(BODY.height, 0.31 + sum(line.height(REMARKS_WIDTH - 0.4) for line in lines))
    panel = Box(BODY.left + BODY.width - REMARKS_WIDTH, BODY.top + 0.1, REMARKS_WIDTH, height)
    add_block(slide, panel, PALE)
    add_text(slide, lines, Box(panel.left + 0.2, panel.top + 0.2, panel.width - 0.4, panel.height - 0.3))
    return BODY._replace(width=BODY.width - REMARKS_WIDTH - 0.25)


def _methods(deck: Deck, contents: Contents) -> None:
    slide, width = deck.slide("Data and methods"), BODY.width / 2 - 0.25
    notes = [(Line(name, 14, DEEP, True, 12), Line(note, 13, before=2)) for name, note in contents.methods.items()]
    heights = [heading.height(width) + note.height(width) for heading, note in notes]
    split = min(range(1, len(notes)), key=lambda at: abs(sum(heights[:at]) - sum(heights[at:])))
    for left, column in ((BODY.left, notes[:split]), (BODY.left + width + 0.5, notes[split:])):
        add_text(slide, [line for note in column for line in note], Box(left, 1.4, width, 5.5))
