"""Browsing every family: searching, relabelling and exporting some, and the key patents with their pins and notes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, reduce
from typing import Literal

from ..analysis.family_search import FamilySearch
from ..analysis.family_table import PRIVATE_NOTE, FamilyTable
from ..analysis.key_patents import NOT_A_VALUATION, KeyPatents
from ..analysis.labelling.state import LabellingState
from ..analysis.landscape import Landscape
from ..domain.answers import Answer
from ..domain.code_ranges import code_in
from ..domain.errors import InputError
from ..domain.labels import Families
from ..domain.notes import FamilyNote, for_the_client, notes_by_family
from ..domain.patents import Patent
from ..domain.runs import Recipe
from ..domain.tree import OFF_TOPIC, Tree
from ..exports.workbook.selection import table_xlsx
from ..features.code_search import matching_codes
from ..features.corpus import PreparedCorpus, present_setup
from ..features.keywords import has_wildcard, pattern_of
from ..features.terms import comparable, spelt_terms
from ..readers.tables.writing import table_csv
from ..storage.audits import AUDITS, drawn_patent_ids
from ..storage.decisions import Decision
from ..storage.notes import NOTES, move_to_the_top, set_listing, write_notes
from ..storage.project import Project
from ..storage.publishing import published_context
from ..storage.runs import published_run
from .explore import landscape_of
from .finished import untrained_run

__all__ = [
    "NOTES",
    "NOT_A_VALUATION",
    "PRIVATE_NOTE",
    "FamilySearch",
    "FamilyTable",
    "KeyPatents",
    "Relabelling",
    "awaiting_audit",
    "matching_codes",
    "move_to_the_top",
    "notes_await_publishing",
    "notes_on",
    "relabelled",
    "set_listing",
    "table_csv",
    "table_xlsx",
    "unsorted_landscape",
    "word_matcher",
    "write_notes",
]

# “Move” also takes a family out of the facet's other categories, where it may have several.
Relabelling = Literal["Move to", "Add to", "Take out of"]


def unsorted_landscape(project: Project, prepared: PreparedCorpus, patents: Mapping[str, Patent]) -> Landscape:
    """A project that has no run, with its families where people have placed them. Nothing is stored."""
    return landscape_of(project, untrained_run(present_setup(project, prepared), Recipe()), patents)


def notes_on(project: Project, landscape: Landscape) -> dict[int, FamilyNote]:
    """The notes as the consultant has them now, by row. A presentation has the published ones, and none private."""
    if project.read_only:
        return landscape.notes
    return notes_by_family(project.read(NOTES), landscape.run.setup.families)


def notes_await_publishing(project: Project) -> bool:
    """Whether reports and viewers have other pins or notes than the consultant has now."""
    return bool(published_run(project)) and published_context(project).notes != for_the_client(project.read(NOTES))


def awaiting_audit(project: Project, families: Families) -> frozenset[int]:
    """The families that a person has still to place in an audit, without having seen where the model puts them."""
    if project.read_only or not (drawn := drawn_patent_ids(project.read(AUDITS))):
        return frozenset()
    answered = {id_ for id_, label in project.labels().items() if label.role == "audit"}
    return frozenset(row for row, ids in enumerate(families) if not drawn.isdisjoint(ids) and answered.isdisjoint(ids))


def word_matcher(terms: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether a word of a text is, in any of its forms, a word of some terms."""
    keys = {key for term in terms if not code_in(term) for _, key in spelt_terms(term)}
    wild = [pattern_of(word) for term in terms for word in term.split() if has_wildcard(word)]
    return lambda word: (
        any(key in keys for _, key in spelt_terms(word)) or any(p.search(comparable(word)) for p in wild)
    )


def relabelled(
    labelling: LabellingState, rows: Iterable[int], way: Relabelling, nodes: Sequence[str]
) -> list[Decision]:
    """The decisions that change some families' categories. Other facets stay, and so do the families in an audit."""
    tree = labelling.tree
    if OFF_TOPIC in nodes and (len(nodes) > 1 or way == "Take out of"):
        raise InputError("Off-topic stands alone. To bring a family back, move it to a category.")
    for facet in tree.facets.values():
        if way != "Take out of" and not facet.takes_several and len(own := [n for n in nodes if n in facet]) > 1:
            raise InputError(f"A family can be in only one of {tree.quoted(own)}.")
    changed = cache(lambda answer: _changed(tree, answer, way, nodes))
    answers = ((row, changed(labelling.answer(row))) for row in rows if row not in labelling.audited)
    return [labelling.decision(row, answer, "search") for row, answer in answers if answer != labelling.answer(row)]


def _changed(tree: Tree, answer: Answer, way: Relabelling, nodes: Sequence[str]) -> Answer:
    if way == "Take out of":
        return reduce(lambda so_far, node: so_far.with_no(tree, node), nodes, answer)
    if way == "Add to" or OFF_TOPIC in nodes:
        return reduce(lambda so_far, node: so_far.with_yes(tree, node), nodes, answer)
    facets = [facet for facet in tree.facets.values() if any(node in facet for node in nodes)]
    return reduce(lambda so_far, facet: so_far.with_ticks(facet, nodes), facets, answer)
