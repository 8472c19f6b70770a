"""Trees from files and from pasted text, and back to CSV."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...domain.errors import InputError
from ...domain.facet_edits import can_be_facets, with_facets
from ...domain.limits import LONGEST_TREE, check_length
from ...domain.tree import MAX_DEPTH, OFF_TOPIC_NAME, ROOT, CategoryPath, Tree, fold
from ..outline import Entry, parse_outline, split_keywords, tree_of
from ..source import Source
from .cells import one_line, tidy
from .labels import joined, level_names
from .layouts import count_known_headings, heading_key
from .nesting import LONGEST_NAME, with_nested_levels
from .paths import written_path
from .sheets import Sheet, is_text, split_rows
from .table import Row, Table, chosen_tables, is_record, open_tables, table_of
from .text_files import read_text
from .writing import LIST_SEPARATOR, rows_csv

_PARENT_HEADING = "parent(category|name)?"
_KEYWORD_HEADING = (
    r"(?:search|seed|example|suggested|english|main|additional|related)?(?:keyword|term|synonym)s?"
    r"(?:\d+|list|(?:and)?(?:synonym|phrase))?"
)


def read_tree(source: Source) -> Tree:
    """A tree from `category, keywords[, note]`, from one column a level, or from an indented text file."""
    try:
        if is_text(source):
            return _from_text(read_text(source), source)
        if not (tables := chosen_tables(open_tables(source), source)):
            raise InputError("Only its hidden sheets hold anything. Unhide the one with the tree.")
        # In a workbook that also holds the patents, the tree is the sheet with keywords, or one with no patents.
        return _from_table(max(tables, key=lambda t: ("keywords" in t.columns, not t.holds_patents, t.has_categories)))
    except InputError as error:
        raise error if source.name in str(error) else InputError(f"{source.name}: {error}") from None


def read_pasted_tree(text: str) -> Tree:
    """A tree from an outline, or from cells copied out of a spreadsheet."""
    return _from_text(text, Source("The pasted text", b""))


def tree_csv(tree: Tree) -> bytes:
    """A tree in the form that `read_tree` gives back: its leaves, its facets, and parents with more than a name."""
    takes = {facet: "several" if facet in tree.several else "one" for facet in tree.facets if tree.takes_sets}
    rows = [("", "", "", takes[ROOT])] if ROOT in takes else []
    rows += [
        (tree.path(node_id), _keyword_cell(node.keywords), node.note, takes.get(node_id, ""))
        for node_id in tree.walk()
        if (node := tree[node_id]).keywords or node.note or not tree.children(node_id) or node_id in takes
    ]
    if keywords := tree.off_topic_keywords:
        rows.append((OFF_TOPIC_NAME, _keyword_cell(keywords), "", ""))
    return rows_csv(row if takes else row[:-1] for row in [("category", "keywords", "note", "takes"), *rows])


def _keyword_cell(keywords: Sequence[str]) -> str:
    # With no semicolon in the cell, the comma inside a lone keyword would be read as separating two.
    return LIST_SEPARATOR.join(keywords) + (";" if len(keywords) == 1 and "," in keywords[0] else "")


def _from_text(text: str, source: Source) -> Tree:
    check_length("A tree's text", text, LONGEST_TREE)
    if not text.strip():
        raise InputError("The tree has no categories.")
    is_csv = source.name.lower().endswith((".csv", ".tsv"))
    has_cells = is_csv or any(re.search(r"\w{2}", line.rpartition("\t")[0]) for line in text.splitlines())
    lines = text.strip().splitlines()
    has_header = count_known_headings(re.split(r"[,;\t|]", lines[0])) > 1
    opens_outline = len(lines) > 1 and lines[1].startswith(" ") and not re.search(r"[,;\t]", lines[0])
    if (has_cells or has_header) and not (is_csv and opens_outline):
        table = table_of(Sheet("", split_rows(text, source.name, "" if is_csv or has_header else "\t")), source)
        has_columns = len(table.headings) > 1 or table.has_categories
        if has_columns and (is_csv or has_header or not _is_tabbed_outline(table)):
            return _from_table(table, _indents(text, table))
    return parse_outline("\n".join(line.removesuffix(line.lstrip()) + tidy(line) for line in text.splitlines()))


def _is_tabbed_outline(table: Table) -> bool:
    """Whether each line's keywords follow its name directly, so that one column holds both names and keywords."""
    filled = [[index for index, cell in enumerate(cells) if cell] for cells in table.sheet.rows]
    lists = {index for cells in table.sheet.rows for index, cell in enumerate(cells) if ";" in cell}
    return any(indexes[0] in lists for indexes in filled if indexes)


def _indents(text: str, table: Table) -> list[str]:
    """Each row's leading spaces, where the rows are the text's lines."""
    lines = text.splitlines()
    return [re.split(r"[^ \xa0]", line.lstrip('"'))[0] for line in lines] if len(lines) == len(table.sheet.rows) else []


def _from_table(table: Table, indents: Sequence[str] = ()) -> Tree:
    """The tree with its facets, which a column “facet” names. A column “takes” says “one” or “several” of each."""
    table = _with_tree_columns(_with_listed_keywords(table))
    facet, takes = _column_headed(table, "facet|dimension")[:1], _column_headed(table, "take")[:1]
    if not (facet or takes):
        return _categories(table, indents)
    columns = {name: [it for it in found if it not in facet + takes] for name, found in table.columns.items()}
    columns["level"] = facet + columns.get("level", [])
    table = replace(table, columns={name: found for name, found in (columns | {"takes": takes}).items() if found})
    tree = _categories(table, indents)
    stated = {_top_of(table, row, tree): row for row in table.rows if takes and row[takes[0]] and is_record(table, row)}
    if wrong := [row for row in stated.values() if fold(row[takes[0]]) not in ("one", "several")]:
        raise InputError(f"Row {wrong[0].number} has “{wrong[0][takes[0]]}” under “takes”. Write “one” or “several”.")
    if stated.keys() - {ROOT} or (facet and can_be_facets(tree)):
        tree = with_facets(tree)
    several = {top for top, row in stated.items() if fold(row[takes[0]]) == "several"}
    return replace(
        tree, several=frozenset(it for it in tree.facets if it in several or (ROOT in several and it not in stated))
    )


def _top_of(table: Table, row: Row, tree: Tree) -> str:
    """The top branch that a row begins with, or else `ROOT`."""
    path = written_path(table.cell(row, "level") or table.cell(row, "category"))
    return next((top for top in tree.children() if path and fold(tree.name(top)) == fold(path[0])), ROOT)


def _categories(table: Table, indents: Sequence[str]) -> Tree:
    rows = [row for row in table.rows if is_record(table, row)]
    if table.header_row and not _column_headed(table, _PARENT_HEADING):
        columns = with_nested_levels(table.columns, table.headings, [row.cells for row in rows], is_tree=True)
        table = replace(table, columns=columns)
    entries = _without_stray_periods(list(_entries(table, rows)))
    if (parent := _column_headed(table, _PARENT_HEADING)) and parent[0] not in table.columns.get("level", ()):
        return tree_of(_under_parents(entries, [written_path(row[parent[0]]) for row in rows], table))
    if all(len(entry.path) == 1 for entry in entries) and len(entries) == len(rows):
        if parents := _parents_by_key(table, rows) or _parents_by_depth(table, rows):
            return tree_of(replace(entry, path=_path_of(row, parents, entries)) for row, entry in enumerate(entries))
        # One column of names may still be an outline, by its indents or its numbering.
        margins = [indents[row.number - 1] if indents else "" for row in rows]
        if len(set(margins)) > 1 or any(re.match(r"\d+\.\d+\.? |[-•*] ", entry.path[0]) for entry in entries):
            lines = (f"{entry.path[0]}\t{'; '.join(entry.keywords)};\t{entry.note}" for entry in entries)
            return parse_outline("\n".join(margin + line for margin, line in zip(margins, lines, strict=True)))
    return tree_of(entries)


def _column_headed(table: Table, pattern: str) -> list[int]:
    return [index for index, heading in enumerate(table.headings) if re.fullmatch(pattern, heading_key(heading))]


def _with_listed_keywords(table: Table) -> Table:
    """Allow for keywords in several columns, and for a column of names beside a column of their parents."""
    columns = dict(table.columns)
    if keywords := _column_headed(table, _KEYWORD_HEADING):
        columns["keywords"] = sorted({*columns.get("keywords", ()), *keywords})
    if _column_headed(table, _PARENT_HEADING) and (names := _column_headed(table, "name|category|child|node")):
        columns.pop("level", None)
        columns["category"] = names
    return replace(table, columns=columns)


def _under_parents(entries: list[Entry], parents: list[CategoryPath], table: Table) -> list[Entry]:
    if len(entries) != len(parents):
        raise InputError(f"A row of {table.name} has no name.")
    above: dict[str, set[CategoryPath]] = {}
    for entry, parent in zip(entries, parents, strict=True):
        above.setdefault(fold(entry.path[-1]), set()).add(parent)
    placed = []
    for entry, path in zip(entries, parents, strict=True):
        while path and any(higher := above.get(fold(path[0]), set())):
            if len(higher) > 1 or len(path) > MAX_DEPTH:
                raise InputError(f"It is unclear what “{path[0]}” stands under. Write each category’s whole path.")
            path = min(higher) + path
        placed.append(replace(entry, path=path + entry.path))
    return placed


def _parents_by_key(table: Table, rows: list[Row]) -> dict[int, int]:
    """The position of each row's parent, where a column of ids is referred to by “parent id” or runs 1, 1.1, 1.2."""
    key_columns = _column_headed(table, "(?:category|node)?(?:id|no|nr|number|code)")
    if not key_columns:
        return {}
    keys = [row[key_columns[0]].rstrip(".") for row in rows]
    position = {key: index for index, key in enumerate(keys) if key}
    stated = _column_headed(table, "parent(?:id|no|nr|number|code)")
    above = [row[stated[0]].rstrip(".") for row in rows] if stated else [key.rpartition(".")[0] for key in keys]
    return {index: position[key] for index, key in enumerate(above) if key in position}


def _parents_by_depth(table: Table, rows: list[Row]) -> dict[int, int]:
    """The position of each row's parent, where a column gives each row's level as a number."""
    columns = _column_headed(table, "level|depth|tier")
    if not columns or not all(re.fullmatch(r"\d{1,9}", row[columns[0]]) for row in rows):
        return {}
    parents, latest = {}, {}
    for index, row in enumerate(rows):
        latest[depth := int(row[columns[0]])] = index
        if depth - 1 in latest:
            parents[index] = latest[depth - 1]
    return parents


def _path_of(index: int, parents: dict[int, int], entries: list[Entry]) -> CategoryPath:
    path = entries[index].path
    while index in parents and len(path) <= MAX_DEPTH:  # a circle of parents ends as a path that is too deep
        index = parents[index]
        path = entries[index].path + path
    return path


def _entries(table: Table, rows: list[Row]) -> Iterator[Entry]:
    above: list[CategoryPath] = []
    keyword_columns = table.columns.get("keywords", [])
    for row in rows:
        levels = [level_names(table, row[column]) for column in table.columns.get("level", ())]
        category = written_path(table.cell(row, "category"))
        if any(levels) or category:
            # A blank cell before the first filled one repeats the row above.
            first = next((depth for depth, names in enumerate(levels) if names), len(levels))
            above = levels = above[:first] + levels[first:] if above else levels
        path = joined(_without_repeats(levels), category)
        cells = [row[column] for column in keyword_columns]
        if keyword_columns and not any(table.sheet.rows[table.header_row - 1][keyword_columns[-1] + 1 :]):
            cells += row.cells[keyword_columns[-1] + 1 :] if table.header_row else []  # an unquoted list
        else:
            table.check_row(row)
        keywords = tuple(word for cell in cells for word in split_keywords(cell))
        if keywords and not path:
            raise InputError(f"Row {row.number} has keywords but no category.")
        if path:
            yield Entry(path, keywords, one_line(table.cell(row, "note") or table.cell(row, "description")))


def _without_stray_periods(entries: list[Entry]) -> list[Entry]:
    """A parent is written on many rows, and “Fuel.” on one of them is no second category."""
    with_period = {fold(name) + "." for entry in entries for name in entry.path}
    return [
        replace(entry, path=tuple(name[:-1] if fold(name) in with_period else name for name in entry.path))
        for entry in entries
    ]


def _without_repeats(levels: list[CategoryPath]) -> CategoryPath:
    """Uneven trees are often padded by repeating the leaf, or by merging its cell across the columns."""
    names = [name for level in levels for name in level]
    while len(names) > 1 and fold(names[-1]) == fold(names[-2]):
        names.pop()
    return tuple(names)


def _with_tree_columns(table: Table) -> Table:
    """The table with its columns of names, keywords and notes, judged by the cells where the headings are unknown."""
    is_first_row = sum(map(any, table.sheet.rows[: table.header_row])) == 1 or len(table.headings) == 1
    if table.has_categories and (count_known_headings(table.headings) > 1 or is_first_row):
        return table
    if table.holds_patents and (table.layout.name or not table.columns.keys().isdisjoint(("number", "abstract"))):
        raise InputError("This looks like a list of patents. A tree needs a column “category”, or one column a level.")
    if "keywords" in table.columns:
        names = [i for i in range(table.columns["keywords"][0]) if i not in table.columns.get("id", ())]
        names = names or [i for i, heading in enumerate(table.headings) if heading_key(heading) == "name"]
        return replace(table, columns=table.columns | {"level": [i for i in names if not _counts_rows(table.rows, i)]})
    rows = [Row(number, cells) for number, cells in enumerate(table.sheet.rows, 1) if any(cells)]
    width = max((len(row.cells) for row in rows), default=0)
    columns: dict[str, list[int]] = {}
    for index in range(width):
        if (cells := [row[index] for row in rows if row[index]]) and not _counts_rows(rows, index):
            columns.setdefault(_kind_of_column(cells, columns), []).append(index)
    return replace(table, header_row=0, headings=[""] * width, rows=rows, columns=columns)


def _counts_rows(rows: list[Row], column: int) -> bool:
    return all(re.fullmatch(r"[\d.]*", row[column]) for row in rows)


def _kind_of_column(cells: list[str], earlier: dict[str, list[int]]) -> str:
    if not earlier:
        return "level"
    lists = sum(";" in cell for cell in cells) * 3 + sum("," in cell and not cell.endswith(".") for cell in cells)
    if "keywords" not in earlier and lists * 2 >= len(cells):
        return "keywords"
    sentences = sum(cell.endswith(".") or len(cell.split()) > LONGEST_NAME for cell in cells)
    return "note" if sentences * 2 >= len(cells) or earlier.keys() != {"level"} else "level"
