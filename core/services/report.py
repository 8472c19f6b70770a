"""Writing a report as slides, a workbook or an offline page."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from ..domain.errors import InputError
from ..domain.owner_proposals import survey_owners
from ..domain.tree import fold
from ..domain.wording import file_name, listed
from ..exports.contents import Contents
from ..exports.outline import Entry, Outline
from ..exports.page.writer import write_page
from ..exports.previews import preview_of
from ..exports.slides.template import MOST_BYTES, check_template
from ..exports.slides.titles import title_of
from ..exports.slides.writer import write_slides
from ..exports.workbook.writer import write_workbook
from ..features.corpus import PreparedCorpus
from ..storage.atomic import write_whole
from ..storage.deck import template_content
from ..storage.library import project_to_export
from ..storage.project import Project
from ..storage.runs import load_run, published_run, shown_run
from . import explore
from .checklist import checklist
from .clean import FAMILY_RULE, family_members
from .deck import deck_of, has_map
from .finished import follow_labels
from .projects import corpus_of_landscape
from .similar import MapData, project_encoder

__all__ = [
    "MEDIA_TYPES",
    "WRITERS",
    "Contents",
    "Entry",
    "Outline",
    "file_name",
    "preview_of",
    "render",
    "render_for",
    "save",
    "title_of",
    "with_stored_deck",
]

WRITERS = {".pptx": write_slides, ".xlsx": write_workbook, ".html": write_page}
_OFFICE = "application/vnd.openxmlformats-officedocument"
MEDIA_TYPES = {
    ".pptx": f"{_OFFICE}.presentationml.presentation",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    ".html": "text/html",
}


def render(contents: Contents, suffix: str) -> bytes:
    """A report, as the kind of file that has this ending."""
    WRITERS[suffix](contents, file := BytesIO())
    return file.getvalue()


def with_stored_deck(project: Project, contents: Contents) -> Contents:
    """A report with the project's deck.

    A viewer has filters but no checklist, so a presentation drops the words that were written about other numbers.
    """
    contents = contents.with_deck(deck := deck_of(project))
    if has_map(project) and not len(contents.map_points):
        prepared = corpus_of_landscape(contents.landscape, PreparedCorpus.of_project(project))
        contents.map_points = MapData.of(project, prepared, None, project_encoder(project)).points()
    if not project.read_only:
        return contents
    outline = Outline(contents)
    stale = {entry.key for entry in outline.entries if outline.is_stale(entry)}
    return contents.with_deck(replace(deck, wording={key: it for key, it in deck.wording.items() if key not in stale}))


def render_for(project: Project, contents: Contents, suffix: str) -> bytes:
    """`render`, with the project's deck and template as they are now."""
    contents = with_stored_deck(project, contents)
    contents.template = template_content(project) or None
    return render(contents, suffix)


def save(
    project_name: str, out: Path, facets: Sequence[str] = (), template: Path | None = None, columns: Sequence[str] = ()
) -> tuple[str, list[str]]:
    """Write the report of the published run, or else the newest. Returns which run it was, and the checklist.

    It covers the `facets` of these names, by default all. A `template` and own `columns` replace the stored ones.
    """
    if (suffix := out.suffix.lower()) not in WRITERS:
        raise InputError(f"{out.name} is not a kind of report. End its name in one of {', '.join(WRITERS)}.")
    if template and suffix != ".pptx":
        raise InputError(f"A template is for slides, and {out.name} does not end in .pptx.")
    given = _read_template(template) if template else b""
    with project_to_export(project_name, with_models=False) as project:
        follow_labels(project)
        if (run_id := shown_run(project)) is None:
            raise InputError(f"“{project.name}” has no run to report on. Train it first.")
        published, patents = run_id == published_run(project), {patent.id: patent for patent in project.patents()}
        if published:
            view = explore.LandscapeView(explore.published_landscape(project, patents))
        else:
            view = explore.LandscapeView(explore.landscape_of(project, load_run(project, run_id), patents))
        contents = with_stored_deck(project, Contents(project.name, view, _facets_named(view, facets)))
        contents.template = given or template_content(project) or None
        if columns:
            contents.deck = replace(contents.deck, columns=_columns_named(view, columns))
        write_whole(out, render(contents, suffix))
        survey = survey_owners(family_members(patents, project.read(FAMILY_RULE)))
        checks = checklist(project, Outline(contents), survey)
    return f"run {run_id}, the {'published one' if published else 'newest'}", [check.text for check in checks]


def _read_template(file: Path) -> bytes:
    with file.open("rb") as stream:
        check_template(content := stream.read(MOST_BYTES + 1))
    return content


def _columns_named(view: explore.LandscapeView, names: Sequence[str]) -> frozenset[str]:
    known = {fold(heading): heading for heading in view.landscape.own_columns.headings}
    if unknown := [name for name in names if fold(name) not in known]:
        quoted = listed([f"“{heading}”" for heading in known.values()], len(known))
        raise InputError(f"“{unknown[0]}” is not one of your own columns. The project has {quoted or 'none'}.")
    return frozenset(known[fold(name)] for name in names)


def _facets_named(view: explore.LandscapeView, names: Sequence[str]) -> list[explore.LandscapeView]:
    tree = view.landscape.tree.whole
    known = {fold(it.landscape.tree.facet_name): it for it in view.every_facet if tree.faceted}
    if unknown := [name for name in names if fold(name) not in known]:
        choice = f"Its facets are {tree.quoted(tree.facets, len(known))}." if known else "It has only one tree."
        raise InputError(f"The project has no facet “{unknown[0]}”. {choice}")
    return [facet for name, facet in known.items() if name in map(fold, names)]
