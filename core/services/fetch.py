"""Fetching from Google Patents: into a project as a background job, or into a CSV file."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from ..domain.errors import InputError
from ..domain.numbers import google_patents_url, spellings_of, without_kind
from ..domain.patents import Patent
from ..domain.progress import Progress
from ..domain.wording import listed
from ..jobs import queue
from ..readers.google_patents.cache import PageCache
from ..readers.google_patents.fetching import (
    NumberList,
    Outcome,
    Site,
    Status,
    count_requests,
    fetch_patents,
    forget_not_found,
    pasted_numbers,
    read_numbers,
    saved_code_titles,
)
from ..readers.reading import Reading
from ..readers.tables.writing import patents_csv
from ..storage.atomic import write_whole
from ..storage.cleaning import merge_spellings
from ..storage.folders import one_at_a_time
from ..storage.imports import for_import, no_longer_fetched
from ..storage.library import open_project
from ..storage.meta import put_meta
from ..storage.patents import merge_patents
from ..storage.predicted_codes import CODE_TITLES
from ..storage.project import Project
from .importing import add_reading, held_ids

__all__ = [
    "JOB_KIND",
    "NETWORK_LANE",
    "RETRIED",
    "NumberList",
    "Outcome",
    "PageCache",
    "Site",
    "Status",
    "count_requests",
    "fetch_to_file",
    "forget_not_found",
    "numbers_with_gaps",
    "outcomes",
    "pasted_numbers",
    "read_numbers",
    "retry_scraping",
    "scrape_project",
    "scraped_code_titles",
    "start_list",
    "start_scraping",
]

JOB_KIND = "scrape"
NETWORK_LANE = "network"
BATCH_SIZE = 100
BATCH_SECONDS = 20
STOPPED = "Fetching was stopped before this number’s turn."
RETRIED: tuple[Status, ...] = ("waiting", "failed", "not found")

# What a patent can lack, and the fields of which any one would do.
GAPS = {
    "Abstract": ("abstract",),
    "CPC codes": ("cpc",),
    "Owner": ("assignee",),
    "Dates": ("priority_date", "filing_date", "publication_date"),
    "Family": ("family_id", "family_members"),
    "Claims": ("claims",),
    "Description": ("description",),
}
_IMPORT_NAME = "Google Patents"
_OUTCOMES = "scrape-outcomes"
_FILLED_FROM = "scrape-filled-from"


@dataclass(frozen=True)
class _Request:
    project: str
    site: Site
    import_id: int = 0


def outcomes(project: Project) -> list[Outcome]:
    """The latest outcome of every number that was asked for, and the entries that the last list skipped."""
    return project.meta(_OUTCOMES, list[Outcome], [])


def scraped_code_titles(project: Project) -> dict[str, str]:
    """The titles of the CPC codes on the pages that were fetched for this project."""
    return project.meta(CODE_TITLES, dict[str, str], {})


def numbers_with_gaps(project: Project) -> dict[str, list[str]]:
    """For each of `GAPS`, the real publications that have it and whose pages have not been fetched yet."""
    fetched = _filled_from(project)
    untried = [patent for patent in project.patents() if google_patents_url(patent.id) and patent.id not in fetched]
    return {gap: [patent.id for patent in untried if _lacks(patent, names)] for gap, names in GAPS.items()}


def start_list(project: Project, numbers: NumberList, site: Site) -> int:
    """Add what a list supplies besides its numbers, and start the job that fetches them."""
    if not numbers.to_fetch:
        raise InputError("There is no number to fetch yet.")
    if numbers.supplied:
        project = for_import(project, listed([*numbers.supplied.files, _IMPORT_NAME]))
        add_reading(project, numbers.supplied)
    return start_scraping(project, numbers.outcomes, site)


def start_scraping(project: Project, checked: Sequence[Outcome], site: Site) -> int:
    """Start the job on a number list's outcomes. Numbers that an earlier job left waiting are not sent with it."""
    with one_at_a_time("starting-to-fetch"):
        if queue.is_busy(project.id, JOB_KIND):
            raise InputError("This project is already fetching patents. Wait for that to finish, or cancel it.")
        earlier = [
            Outcome(entry.number, "failed", STOPPED) if entry.status == "waiting" else entry
            for entry in outcomes(project)
            if entry.status != "skipped"  # once mended it is another entry, so it would stay for ever
        ]
        checked = _as_held(project, checked)
        fills_gaps = set(project.patent_ids()).issuperset(it.number for it in checked if it.status == "waiting")
        project = for_import(project, _IMPORT_NAME, fills_gaps=fills_gaps)
        project.set_meta(_OUTCOMES, _latest([*earlier, *checked]))
        queue.remove_jobs(project.id, JOB_KIND)
        title, request = "Fetching from Google Patents", _Request(project.id, site, project.import_id)
        return queue.submit(project.id, JOB_KIND, title, scrape_project, request, NETWORK_LANE)


def retry_scraping(project: Project, site: Site) -> int:
    """Ask again for every number that was sent, or due to be, and gave no patent."""
    earlier = outcomes(project)
    numbers = [entry.number for entry in earlier if entry.status in RETRIED]
    forget_not_found(numbers, site)
    skipped = [entry for entry in earlier if entry.status == "skipped"]
    return start_scraping(project, [*(Outcome(number, "waiting") for number in numbers), *skipped], site)


def scrape_project(payload: Any, progress: Progress) -> None:
    """The job: fetch the numbers that are waiting. Whatever ends it, what has arrived is saved."""
    request = msgspec.convert(payload, _Request)
    project = replace(open_project(request.project), author=_IMPORT_NAME, import_id=request.import_id)
    waiting = [entry.number for entry in outcomes(project) if entry.status == "waiting"]
    batch: list[tuple[Outcome, Patent | None]] = []
    saved = time.monotonic()
    try:
        for result in fetch_patents(waiting, request.site, progress):
            batch.append(result)
            if len(batch) >= BATCH_SIZE or time.monotonic() - saved > BATCH_SECONDS:
                _save(project, batch, request.site)
                batch, saved = [], time.monotonic()
    finally:
        if batch:
            _save(project, batch, request.site)
        merge_spellings(project)


def fetch_to_file(numbers: NumberList, out: Path, site: Site, progress: Progress) -> Iterator[Outcome]:
    """Fetch a list, yielding each number's outcome. Whatever ends it, what has arrived is written to `out`."""
    fetched = {}
    try:
        for outcome, patent in fetch_patents(numbers.to_fetch, site, progress):
            if patent:
                fetched[outcome.number] = patent
            yield outcome
    finally:
        if fetched or not out.exists():  # a run that got nothing must not empty an earlier one's file
            write_whole(out, _table(numbers, fetched))


def _table(numbers: NumberList, fetched: dict[str, Patent]) -> bytes:
    """The patents as CSV, in the list's order, under the numbers that the pages state, with what the list supplied."""
    supplied = numbers.supplied or Reading([Patent(number) for number in numbers.to_fetch if number in fetched])
    stated = {number: patent.id for number, patent in fetched.items()}
    rows: dict[str, Patent] = {}
    for own in supplied.patents:
        row_id = stated.get(own.id, own.id)
        row = rows[row_id].filled_from(own) if row_id in rows else replace(own, id=row_id)
        rows[row_id] = row.filled_from(fetched[own.id], "scraped") if own.id in fetched else row
    labels = [replace(label, patent_id=stated.get(label.patent_id, label.patent_id)) for label in supplied.labels]
    return patents_csv(rows.values(), labels, supplied.headings)


def _lacks(patent: Patent, names: Iterable[str]) -> bool:
    return not any(getattr(patent, name) and patent.origin_of(name) != "predicted" for name in names)


def _as_held(project: Project, checked: Iterable[Outcome]) -> list[Outcome]:
    """The entries, with each number that lacks a kind code replaced by the project's own publications of it."""
    held = defaultdict(list)
    for patent_id in project.patent_ids():
        held[without_kind(patent_id)].append(patent_id)
    return [
        replace(entry, number=number)
        for entry in checked
        for number in (entry.status == "waiting" and held.get(entry.number)) or [entry.number]
    ]


def _save(project: Project, batch: Sequence[tuple[Outcome, Patent | None]], site: Site) -> None:
    held, filled_from = set(project.patent_ids()), _filled_from(project)
    fetched = [(entry, patent) for entry, patent in batch if patent]
    patents, held_as = [], held_ids(project, [patent for _, patent in fetched])
    for entry, patent in fetched:
        patents.append(replace(patent, id=_id_for_page(entry, held_as.get(patent.id, patent.id), held, filled_from)))
        filled_from.setdefault(patents[-1].id, entry.stated)
    latest = _latest([*outcomes(project), *(entry for entry, _ in batch)])
    titles = scraped_code_titles(project) | saved_code_titles((entry.number for entry, found in batch if found), site)
    with project.writing() as connection:
        put_meta(connection, CODE_TITLES, titles)
        merge_patents(connection, patents, "scraped", project.import_id)
        put_meta(connection, _FILLED_FROM, filled_from)
        put_meta(connection, _OUTCOMES, latest)


def _filled_from(project: Project) -> dict[str, str]:
    """For each patent that a page has filled, the number that the page stated."""
    withdrawn = no_longer_fetched(project)
    return {
        id_: stated for id_, stated in project.meta(_FILLED_FROM, dict[str, str], {}).items() if id_ not in withdrawn
    }


def _id_for_page(entry: Outcome, held_spelling: str, held: set[str], filled_from: dict[str, str]) -> str:
    """The id to file a page under. A patent that the project holds keeps its id, and with it its label.

    One that is held without a kind code stands for one publication only: a second kind is a patent of its own.
    """
    for candidate in (entry.number, entry.stated, without_kind(entry.number), held_spelling):
        if candidate in held and filled_from.get(candidate, entry.stated) == entry.stated:
            return candidate
    return entry.stated


def _latest(entries: Iterable[Outcome]) -> list[Outcome]:
    """One outcome for each publication. A page that arrived settles a failure under another spelling of its number."""
    by_number = {entry.number: entry for entry in entries}.values()
    latest = {entry.stated or entry.number: entry for entry in by_number}
    fetched = {entry.stated for entry in latest.values() if entry.status == "fetched"}
    settled = spellings_of(
        fetched, (entry.number for entry in latest.values() if entry.status in ("failed", "not found"))
    )
    return [entry for number, entry in latest.items() if number not in settled]
