"""The command that writes a report."""

from pathlib import Path

import click

from .console import EXISTING_FILE, OutputFile, refuse_overwriting


@click.command()
@click.argument("name", metavar="PROJECT")
@click.option("--out", required=True, type=OutputFile(), help="Its ending sets the format: .pptx, .xlsx or .html.")
@click.option("--facet", "facets", multiple=True, help="Cover only this facet; repeat it for more. By default, all.")
@click.option("--template", type=EXISTING_FILE, help="The firm's .pptx or .potx, in place of the project's.")
@click.option(
    "--own-column",
    "columns",
    multiple=True,
    help="A column of yours for the workbook; repeat it for more. By default, those chosen on the Report page.",
)
def report(name: str, out: Path, facets: tuple[str, ...], template: Path | None, columns: tuple[str, ...]) -> None:
    """Write slides, a workbook or an offline page from the published run, or else the newest."""
    # Imported here, so that `--help`, which loads every command, does not wait for the Office and chart libraries.
    from ..services.report import save

    refuse_overwriting(out, template)
    source, warnings = save(name, out, facets, template, columns)
    click.echo(f"Wrote {out} from {source}.")
    for warning in warnings:
        click.echo(f"  {warning}", err=True)
