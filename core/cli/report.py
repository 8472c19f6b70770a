"""The command that writes a report."""

from io import BytesIO
from pathlib import Path

import click

from ..domain.errors import InputError
from ..domain.wording import listed
from ..services.explore import changes_since, landscape_of, published_landscape
from ..storage.folders import write_whole
from ..storage.library import project_named
from ..storage.publishing import unpublished_changes
from ..storage.runs import load_run, published_run, shown_run
from .console import OutputFile, print_some


@click.command()
@click.argument("name", metavar="PROJECT")
@click.option("--out", required=True, type=OutputFile(), help="Its ending sets the format: .pptx, .xlsx or .html.")
def report(name: str, out: Path) -> None:
    """Write slides, a workbook or an offline page from the published run, or else the newest."""
    # Imported here, so that the other commands do not wait for the Office and chart libraries.
    from ..exports.contents import gather
    from ..services.report import FORMATS

    if (suffix := out.suffix.lower()) not in FORMATS:
        raise InputError(f"{out.name} is not a kind of report. End its name in one of {', '.join(FORMATS)}.")
    project = project_named(name)
    if (run_id := shown_run(project)) is None:
        raise InputError(f"“{project.name}” has no run to report on. Train it first.")
    run, published = load_run(project, run_id), run_id == published_run(project)
    patents = {patent.id: patent for patent in project.patents()}
    landscape = published_landscape(project, patents) if published else landscape_of(project, run, patents)
    contents = gather(project.name, landscape)
    FORMATS[suffix].write(contents, file := BytesIO())
    write_whole(out, file.getvalue())
    click.echo(f"Wrote {out} from run {run_id}, the {'published one' if published else 'newest'}.")
    if published and (waiting := unpublished_changes(project, run)):
        click.echo(f"  Changed since it was published: {listed(waiting)}.", err=True)
    if changed := changes_since(project, run, published=published):
        click.echo(f"  Changed since that run: {changed}.", err=True)
    print_some([f"Left out: {view}. {reason}" for view, reason in contents.left_out.items()])
