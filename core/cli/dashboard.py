"""The commands that serve the dashboard."""

import sys
from pathlib import Path

import click

from ..errors import InputError
from ..project import presenting
from ..project.library import clear_leftovers, project_named
from ..project.runs import list_runs, published_run
from ..remote.connection import SCHEDULER_VARIABLE
from .console import EXISTING_FILE
from .serving import Server

_HOST = click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS",
                     help="Where to listen. Anything but loopback needs --sign-in.")  # fmt: skip
_PORT = click.option("--port", type=click.IntRange(1, 65535), help="By default 8501, or the next that is free.")
_BROWSER = click.option("--browser/--no-browser", default=True, help="Open a browser window.")
_SIGN_IN = click.option("--sign-in", type=EXISTING_FILE, help="A TOML file with a provider and the people to let in.")


@click.command()
@_HOST
@_PORT
@_BROWSER
@_SIGN_IN
@click.option("--scheduler", metavar="ADDRESS", help="The Dask cluster that the Train page offers.")
def dashboard(host: str, port: int | None, browser: bool, sign_in: Path | None, scheduler: str | None) -> None:
    """Open the dashboard, by default for this machine only."""
    clear_leftovers()
    sys.exit(Server(host, port, browser, sign_in).run({SCHEDULER_VARIABLE: scheduler} if scheduler else {}))


@click.command()
@click.argument("name", metavar="PROJECT")
@_HOST
@_PORT
@_BROWSER
@_SIGN_IN
def present(name: str, host: str, port: int | None, browser: bool, sign_in: Path | None) -> None:
    """Show one project's published run, read-only, with no way to the build pages or other projects."""
    project = project_named(name)
    if not list_runs(project):
        raise InputError(f"“{project.name}” has no run to present. Train it first.")
    if published_run(project) is None:
        raise InputError(f"“{project.name}” has no published run to present. Publish one on the Train page.")
    sys.exit(Server(host, port, browser, sign_in).run({presenting.VARIABLE: project.id}))
