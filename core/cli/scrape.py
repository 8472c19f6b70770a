"""The `scrape` command."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import click

from ..domain.errors import InputError
from ..domain.jobs import Paused
from ..domain.patents import Patent
from ..domain.wording import counted
from ..readers.google_patents.fetching import Outcome, Site, fetch_patents, forget_not_found
from ..readers.google_patents.number_lists import NumberList, read_numbers
from ..readers.reading import Reading
from ..readers.source import Source
from ..readers.tables.writing import patents_csv
from ..storage.folders import write_whole
from .console import EXISTING_FILE, ConsoleProgress, OutputTable, refuse_overwriting


@click.command()
@click.argument("numbers_file", type=EXISTING_FILE)
@click.option("--out", required=True, type=OutputTable(), help="The CSV file to write.")
@click.option("--base-url", metavar="URL", help="Another address to fetch the pages from.")
@click.option("--delay", type=float, metavar="SECONDS", help="The time between two requests.  [default: 4]")
@click.option("--country", default="", metavar="CODE", help="The country of numbers that name none, such as US.")
@click.option("--retry-not-found", is_flag=True, help="Ask again for numbers that were lately not found.")
def scrape(
    numbers_file: Path, out: Path, base_url: str | None, delay: float | None, country: str, retry_not_found: bool
) -> None:
    """Fetch listed patents from Google Patents. This sends their numbers to Google."""
    refuse_overwriting(out, numbers_file)
    site, numbers = Site.chosen(base_url, delay), read_numbers(Source.from_path(numbers_file), country.upper())
    if not numbers.to_fetch:
        first = numbers.outcomes[0]
        raise InputError(f"{numbers_file.name} holds no number that can be fetched. {first.number}: {first.reason}")
    if retry_not_found:
        forget_not_found(numbers.to_fetch, site)
    outcomes, fetched = {entry.number: entry for entry in numbers.outcomes}, {}
    try:
        for outcome, patent in fetch_patents(numbers.to_fetch, site, ConsoleProgress()):
            outcomes[outcome.number] = outcome
            if patent:
                fetched[outcome.number] = patent
    except Paused as pause:
        raise click.ClickException(f"Paused. {pause} To resume, run the same command again.") from pause
    finally:
        # A run that got nothing must not wipe out an earlier one's file.
        if fetched or not out.exists():
            write_whole(out, _table(numbers, fetched))
        _print_outcomes(list(outcomes.values()))
    if not fetched:
        raise click.ClickException("No patent could be fetched.")


def _table(numbers: NumberList, fetched: dict[str, Patent]) -> bytes:
    """In the order of the list, under the numbers that the pages state, with whatever the list itself supplied."""
    supplied = numbers.supplied or Reading([Patent(number) for number in numbers.to_fetch if number in fetched])
    stated = {number: patent.id for number, patent in fetched.items()}
    rows: dict[str, Patent] = {}
    for own in supplied.patents:
        row_id = stated.get(own.id, own.id)
        row = rows[row_id].filled_from(own) if row_id in rows else replace(own, id=row_id)
        rows[row_id] = row.filled_from(fetched[own.id], "scraped") if own.id in fetched else row
    labels = [replace(label, patent_id=stated.get(label.patent_id, label.patent_id)) for label in supplied.labels]
    return patents_csv(rows.values(), labels)


def _print_outcomes(outcomes: list[Outcome]) -> None:
    for entry in outcomes:
        if entry.reason:
            click.echo(f"  {entry.number} ({entry.status}): {entry.reason}", err=True)
    tally = " + ".join(f"{count:,} {status}" for status, count in Counter(entry.status for entry in outcomes).items())
    click.echo(f"{counted(len(outcomes), 'number')} = {tally}")
