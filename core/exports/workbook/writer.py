"""The report as an Excel workbook."""

from collections.abc import Sequence
from typing import IO

from xlsxwriter import Workbook

from ...analysis.breakdown import Breakdown
from ...analysis.competitors import NOT_FREEDOM_TO_OPERATE
from ...analysis.landscape import Listed
from ...analysis.overview import Overview
from ...analysis.status import status_note
from ...analysis.timeline import MIN_FOR_GROWTH
from ...charts.style import DEEP
from ...domain.code_names import short_code
from ...domain.countries import ROUTES, country_name
from ...domain.filters import tally_of
from ...domain.tree import NONE, OFF_TOPIC, ROOT, SEPARATOR
from ...evaluation.scores import MIN_SUPPORT
from ...readers.tables.writing import clipped
from ..contents import Chapter, Contents
from .book import COUNT, HEADER_ROW, SCORE, SHARE, Book, Column, growth_columns, stacked
from .changes import add_changes
from .key_patents import add_key_patents
from .matrix import add_matrices
from .patents import add_patents
from .portfolio import add_owner_status, add_portfolio


def write_workbook(contents: Contents, out: IO[bytes]) -> None:
    """Write the workbook. Unlike the slides, its tables hold every owner and country."""
    with Workbook(out, {"in_memory": True}) as workbook:
        workbook.set_properties({"title": clipped(contents.title, 255), "author": "Patent Grove"})
        book = Book(workbook, contents)
        add_patents(book)
        add_key_patents(book)
        _counts(book)
        add_matrices(book)
        _years(book)
        add_changes(book)
        if contents.common.view.is_portfolio:
            add_portfolio(book)
        else:
            _by_category(book, "Owners", "owners")
            add_owner_status(book)
            _peers(book)
            _by_category(book, "Origins", "origins")
        _by_category(book, "Filed in", "countries")
        _by_category(book, "Legal status", "statuses")
        _codes(book)
        _own_columns(book)
        _scores(book)
        _methods(book)


def _counts(book: Book) -> None:
    chapters, timeline = book.contents.chapters, book.landscape.timeline
    note = "Patent families. A category includes those under it, so add up only one level at a time."
    if any(chapter.landscape.tree.takes_several for chapter in chapters):
        note = "Patent families. A family counts once in each of its categories, so counts and shares do not add up."
    if any(chapter.view.is_corrected for chapter in chapters):
        note += " “Families” and “Share” are as the audit corrects them, and the other counts are as sorted."
    if timeline and timeline.recent:
        note += f" Growth is blank below {MIN_FOR_GROWTH} families in the two periods, or with none in the first."
    columns = stacked([_count_rows(book, chapter) for chapter in chapters])
    bars = {"type": "data_bar", "bar_solid": True, "bar_color": "#a5d6cd"}
    last = HEADER_ROW + len(columns[0].values)
    book.table("Counts", note, columns).conditional_format(HEADER_ROW + 2, 3, last, 3, bars)


def _count_rows(book: Book, chapter: Chapter) -> list[Column]:
    view, landscape = chapter.view, chapter.landscape
    tree, counts, timeline, branch = landscape.tree, landscape.counts, book.landscape.timeline, landscape.filters.branch
    nodes, families = [branch, *tree.walk(branch), *[NONE] * bool(counts[NONE])], landscape.placed
    columns = [
        *_category_columns(chapter, nodes),
        Column("Families", [view.sizes[node] for node in nodes], 11, COUNT),
        Column("Share", [view.sizes[node] / max(1, view.sizes[ROOT]) for node in nodes], 9, "0.0%"),
    ]
    if book.has_model:
        labelled = landscape.totals(families[families["by_person"]])
        columns.append(Column("Placed by a person", [labelled[node] for node in nodes], 12, COUNT))
        if read := +landscape.totals(families[families["by_reader"]]):
            columns.append(Column("Placed by the AI reader", [read[node] for node in nodes], 13, COUNT))
        placed = landscape.totals(families)
        by_model = [placed[node] - labelled[node] - read[node] for node in nodes]
        columns.append(Column("Placed by the model", by_model, 13, COUNT))
    if view.estimates:
        for heading, part in (("Corrected by the audit", "value"), ("95% low", "low"), ("95% high", "high")):
            columns.append(Column(heading, [getattr(view.estimates.get(n), part, None) for n in nodes], 14, COUNT))
    if timeline and timeline.recent:
        growth = landscape.growth_by_node(timeline)
        columns += growth_columns([growth[node] for node in nodes], timeline)
    return columns


def _years(book: Book) -> None:
    if "trends" in book.contents.common.sections and (timeline := book.landscape.timeline):
        years = list(timeline.years)
        complete = Column("Complete", ["no" if year in timeline.incomplete else "yes" for year in years])
        columns = [Column("Year", years, 9), complete, *_count_columns(_breakdowns(book), "year", years)]
        book.table("Years", timeline.note + _overlap(book), columns)


def _by_category(book: Book, name: str, column: Listed) -> None:
    if not (tally := book.landscape.tally(column)):
        return
    note = f"A family can count in several rows.{_overlap(book)} {NOT_FREEDOM_TO_OPERATE}"
    if column == "owners":
        naming = [Column("Owner", list(tally), 44)]
    elif column == "statuses":
        naming, note = [Column("Status", list(tally))], status_note(book.landscape) + _overlap(book)
    else:
        naming = [Column("Name", [*map(country_name, tally)], 32)]
        naming.append(Column("Kind", ["route" if code in ROUTES else "country" for code in tally]))
    book.table(name, note, [*naming, *_count_columns(_breakdowns(book), column, list(tally))])


def _codes(book: Book) -> None:
    landscape = book.landscape
    overview = Overview([landscape.records[row] for row in landscape.under(ROOT).index])
    subclasses = overview.tally("subclasses")
    if tally := {
        code: n for it in subclasses for code, n in ({it: subclasses[it]} | overview.tally("groups", it)).items()
    }:
        columns = [
            Column("Code", [*map(short_code, tally)]),
            Column("Level", ["subclass" if code in subclasses else "main group" for code in tally]),
            Column("Title", [landscape.code_names.get(code, "") for code in tally], 70),
            Column("Families", list(tally.values()), 11, COUNT),
        ]
        book.table("Codes", "Patent families by CPC or IPC code. A family counts for each that it has.", columns)


def _own_columns(book: Book) -> None:
    parts = []
    for heading in filter(book.landscape.own_columns.choices.get, book.contents.own_headings):
        breakdowns = [breakdown.with_values(heading) for breakdown in _breakdowns(book)]
        tally = tally_of(_fullest(breakdowns).families, "values")
        values = [value for value, _ in tally.most_common()]
        naming = [Column("Column", [heading] * len(values), 26), Column("Value", values, 32)]
        parts.append([*naming, *_count_columns(breakdowns, "values", values)])
    if parts:
        note = f"Patent families by the columns of your files. One with several values counts for each.{_overlap(book)}"
        book.table("Your columns", note, stacked(parts))


def _peers(book: Book) -> None:
    if not (found := [(it.view.breakdown, row) for it in book.contents.chapters for row in it.view.standings]):
        return
    group, standings = book.contents.common.view.peer_group, [standing for _, standing in found]
    columns = [
        Column("Category", [_name(breakdown, standing.category) for breakdown, standing in found], 44),
        Column("Verdict", [standing.verdict for standing in standings]),
        Column("Client", [standing.client for standing in standings], 10, COUNT),
        Column("Mean of the peers", [standing.peer_mean for standing in standings], 12, "0.0"),
        Column("Most of any peer", [standing.best for standing in standings], 12, COUNT),
        Column("That peer", [standing.best_peer if standing.best else "" for standing in standings], 44),
    ]
    book.table("Peers", f"Patent families of {group.client}, against {'; '.join(group.peers)}", columns)


def _scores(book: Book) -> None:
    if not book.has_model:
        return
    chapters = book.contents.chapters
    statements = [chapter.landscape.evidence.statement for chapter in chapters]
    note = statements[0] if len(set(statements)) == 1 else " ".join(map(Chapter.titled, chapters, statements))
    if parts := [rows for chapter in chapters if (rows := _score_rows(chapter))]:
        note += f" Scores cover the whole landscape, and are blank below {MIN_SUPPORT} known answers."
        book.table("Scores", note, stacked(parts))
    else:
        book.sheet("Scores", note)
    if estimated := [chapter for chapter in chapters if chapter.landscape.f1.estimated]:
        note = " ".join(dict.fromkeys(chapter.landscape.f1.statement for chapter in estimated))
        book.table("Estimated F1", f"Estimated, not measured. {note}", stacked(list(map(_estimate_rows, estimated))))


def _estimate_rows(chapter: Chapter) -> list[Column]:
    estimated = chapter.landscape.f1.estimated
    found = {node: estimated[node] for node in chapter.landscape.tree.walk() if node in estimated}
    return [
        *_category_columns(chapter, list(found)),
        Column("Known answers", [it.checked for it in found.values()], 11, COUNT),
        Column("Estimated F1", [it.f1.value for it in found.values()], 12, SCORE),
        Column("Likely from", [it.f1.low for it in found.values()], 9, SCORE),
        Column("Likely to", [it.f1.high for it in found.values()], 9, SCORE),
    ]


def _score_rows(chapter: Chapter) -> list[Column]:
    if not (scores := chapter.landscape.evidence.scores):
        return []
    found = scores.nodes
    beside = [node for node in (NONE, OFF_TOPIC) if node in found and found[node].support]
    nodes = [*chapter.landscape.tree.walk(), *beside]
    shown = [found[node] if found[node].support >= MIN_SUPPORT else None for node in nodes]
    return [
        *_category_columns(chapter, nodes),
        Column("Known answers", [found[node].support for node in nodes], 11, COUNT),
        Column("F1", [score and score.f1.value for score in shown], 9, SCORE),
        Column("95% low", [score and score.f1.low for score in shown], 9, SCORE),
        Column("95% high", [score and score.f1.high for score in shown], 9, SCORE),
        Column("Precision", [score and score.precision for score in shown], 12, SHARE),
        Column("Recall", [score and score.recall for score in shown], 10, SHARE),
    ]


def _methods(book: Book) -> None:
    contents = book.contents
    sheet = book.sheet("Methods", f"{contents.purpose.removesuffix('.')}. Report of {contents.made}")
    heading = book.style({"bold": True, "valign": "top", "font_color": DEEP})
    paragraph = book.style({"text_wrap": True, "valign": "top"})
    sheet.set_column(0, 0, 20)
    sheet.set_column(1, 1, 120)
    sheet.hide_gridlines(2)
    findings = [("" if n else "Findings", finding) for n, finding in enumerate(contents.findings)]
    for row, (name, text) in enumerate([*contents.methods.items(), *findings], HEADER_ROW):
        sheet.write(row, 0, name, heading)
        sheet.write(row, 1, text, paragraph)
        sheet.set_row(row, min(400, 22 + 15 * (len(text) // 125)))


def _category_columns(chapter: Chapter, nodes: Sequence[str]) -> list[Column]:
    tree = chapter.landscape.tree
    paths = [
        SEPARATOR.join(filter(None, (chapter.name, tree.path(node) if node in tree else chapter.landscape.name(node))))
        for node in nodes
    ]
    return [Column("Category", paths, 72), Column("Level", [len(tree.lineage(node)) for node in nodes], 8)]


def _breakdowns(book: Book) -> list[Breakdown]:
    return [chapter.view.breakdown for chapter in book.contents.chapters]


def _fullest(breakdowns: Sequence[Breakdown]) -> Breakdown:
    return max(breakdowns, key=lambda breakdown: len(breakdown.families))


def _overlap(book: Book) -> str:
    return " “All categories” counts a family once, and the others once each." * book.landscape.tree.takes_sets


def _name(breakdown: Breakdown, node: str) -> str:
    return SEPARATOR.join(filter(None, (breakdown.landscape.tree.facet_name, breakdown.names[node])))


def _count_columns(breakdowns: Sequence[Breakdown], column: str, rows: Sequence[object]) -> list[Column]:
    columns = [Column("All categories", _fullest(breakdowns).totals_by(column, rows), 12, COUNT)]
    for breakdown in breakdowns:
        counts = breakdown.counts_by(column, rows)
        columns += [Column(_name(breakdown, node), counts[node].tolist(), 17, COUNT) for node in breakdown.names]
    return columns
