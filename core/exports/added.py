"""The views that were added to a deck, found again in the landscape as it is now."""

from dataclasses import replace

from ..analysis.landscape import Landscape
from ..analysis.missing import MISSING
from ..analysis.view import LandscapeView
from ..charts.map import mapped_families
from ..domain.deck import AddedSlide
from ..domain.errors import InputError
from ..domain.filters import none_of
from ..domain.tree import ROOT
from .contents import Chapter
from .matrices import Matrix
from .sections.table import SECTIONS

SUNBURSTS = ("overview", "trust", "sunburst")
_WITH_PEERS = ("peers", "gaps")
_WITH_SIZES = (*SUNBURSTS, "sizes")


class Gone(InputError):
    """Why an added slide can no longer show what it was added for."""


def redrawn(slide: AddedSlide, landscape: Landscape) -> tuple[Chapter, Matrix | None]:
    """What an added slide is drawn from. Raises `Gone` rather than show anything else in its place."""
    view = _view(slide, landscape.whole)
    if slide.kind in ("pairs", "pair-growth"):
        return Chapter(view, with_common=True, only=()), _matrix(slide, view)
    if slide.kind == "map":
        if mapped_families(view.breakdown).empty:
            raise Gone("None of its families can be drawn.")
        return Chapter(view, with_common=True, only=()), None
    if slide.kind in SUNBURSTS:
        _check_colouring(slide, view)
        chapter = Chapter(view, with_common=True, only=["sizes"], options=slide.options)
    elif slide.kind in SECTIONS:
        chapter = Chapter(view, with_common=True, only=[slide.kind], options=slide.options)
    else:
        raise Gone("It was added with a newer version of Patent Grove.")
    if not chapter.sections:
        raise Gone(next(iter(chapter.left_out.values()), "It does not belong in this kind of report."))
    return chapter, None


def _view(slide: AddedSlide, whole: Landscape) -> LandscapeView:
    facet = _facet(slide, whole, slide.facet)
    trees = whole.tree.whole.facets.values()
    for node in slide.filters.nodes:
        if not any(node in tree or node == none_of(tree) for tree in trees):
            raise Gone(f"The tree no longer has the category “{slide.names.get(node, 'None of these')}”.")
    for heading, _ in slide.filters.columns:
        if heading not in whole.own_columns.groupings:
            raise Gone(f"The data no longer has a column “{heading}” to filter by.")
    owners = tuple(dict.fromkeys(_owner(facet, name) for name in slide.filters.owners))
    filters = replace(slide.filters, owners=owners)
    view = LandscapeView(
        facet.filtered(filters.in_facet(facet.tree)), slide.client, slide.peers, slide.depth, slide.corrected
    )
    if not view.landscape.counts[ROOT]:
        raise Gone("No family passes its filters now.")
    if slide.kind in _WITH_PEERS:
        for name in filter(None, (slide.client, *(slide.peers or ()))):
            _owner(facet, name)
    if slide.kind in _WITH_SIZES and slide.corrected and not view.is_corrected:
        raise Gone("It showed the audit's sizes, and no audit gives any now.")
    if slide.kind not in SUNBURSTS and not (slide.kind in SECTIONS and SECTIONS[slide.kind].common):
        _check_level(view)
    return view


def _facet(slide: AddedSlide, whole: Landscape, facet_id: str) -> Landscape:
    if facet_id in whole.tree.whole.facets:
        return whole.in_facet(facet_id)
    if facet_id == ROOT:
        raise Gone("It was added before the tree had facets.")
    raise Gone(f"The tree no longer has the facet “{slide.names.get(facet_id, '')}”.")


def _owner(whole: Landscape, name: str) -> str:
    """An owner under its present spelling. A group that has taken it in is another owner."""
    merges, owners = whole.owner_merges, whole.tally("owners")
    if (spelled := merges.spelled(name)) in owners:
        return spelled
    if (group := merges.merged(name)) in owners:
        raise Gone(f"“{name}” now counts under “{group}”.")
    raise Gone(f"“{name}” no longer owns any of the families.")


def _check_level(view: LandscapeView) -> None:
    if view.depth is not None and view.depth not in view.levels:
        raise Gone(f"The tree no longer has a level {view.depth} there.")


def _check_colouring(slide: AddedSlide, view: LandscapeView) -> None:
    landscape = view.landscape
    if slide.kind == "trust" or slide.options.get("colour") == "F1":
        if landscape.evidence.source == "people" or not (landscape.evidence.scores or landscape.f1.estimated):
            raise Gone("There are no scores to colour it by.")
    elif slide.options.get("colour") == "growth":
        if not (landscape.timeline and landscape.timeline.recent):
            raise Gone("There are too few complete years to colour it by growth.")
    elif slide.options.get("colour") == "owner":
        if not (owner := slide.options.get("owner")):
            raise Gone(MISSING["owners"])
        _owner(landscape.whole, owner)


def _matrix(slide: AddedSlide, view: LandscapeView) -> Matrix:
    against, level = slide.options.get("against", ""), slide.options.get("level", "")
    if down := slide.options.get("down"):
        for node in (down, against):
            if node not in view.landscape.tree:
                raise Gone(f"The tree no longer has the category “{slide.names.get(node, '')}”.")
        matrix = Matrix.between(view, down, against)
    else:
        _facet(slide, view.landscape.whole, against)
        _check_level(other := view.in_facet(against, int(level) if level.isdecimal() else None))
        matrix = Matrix(view, other)
    if matrix.why_left_out:
        raise Gone(matrix.why_left_out)
    if slide.kind == "pair-growth" and not matrix.growth:
        raise Gone("No cell has enough families to measure its growth.")
    return matrix
