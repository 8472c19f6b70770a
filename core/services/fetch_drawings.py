"""Fetching the drawing sheets of a project's patents from Google Patents, as a background job."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import msgspec

from ..domain.errors import InputError
from ..domain.figures import Drawing, Remark
from ..domain.jobs import Paused
from ..domain.numbers import google_patents_url
from ..domain.patents import Patent
from ..domain.progress import Progress, Step
from ..jobs import queue
from ..readers.figures.pictures import ImageFile, drawing_of
from ..readers.figures.sheets import sheets_of
from ..readers.google_patents.cache import PageCache
from ..readers.google_patents.client import FetchFailed, PoliteClient
from ..readers.google_patents.fetching import LIVE_URL, MAX_FAILURES_IN_A_ROW, Site
from ..readers.google_patents.page import is_patent_page, parse_page
from ..storage.figures import add_drawings
from ..storage.library import open_project
from ..storage.project import Project
from .fetch import NETWORK_LANE

__all__ = ["JOB_KIND", "Site", "outcomes", "start_downloading", "still_to_fetch"]

JOB_KIND = "figure-download"
IMAGE_HOST = "patentimages.storage.googleapis.com"

_OUTCOMES = "figure-download-outcomes"
_IMAGE_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")


@dataclass(frozen=True)
class Outcome:
    """How one patent's download went: how many sheets were asked for, and why any gave no figure."""

    sheets: int
    skipped: tuple[Remark, ...]
    worth_retrying: bool = False


@dataclass(frozen=True)
class _Request:
    project: str
    patents: list[str]
    sheets: int
    site: Site


def outcomes(project: Project) -> dict[str, Outcome]:
    """The outcome of each patent that has been tried, by id."""
    return project.meta(_OUTCOMES, dict[str, Outcome], {})


def still_to_fetch(project: Project, sheets: int) -> list[str]:
    """The real publications of which this many sheets have not been asked for, and then those that failed."""
    done = outcomes(project)
    real = [patent_id for patent_id in project.patent_ids() if google_patents_url(patent_id)]
    untried = [patent_id for patent_id in real if patent_id not in done or done[patent_id].sheets < sheets]
    return list(dict.fromkeys(untried + [id_ for id_ in real if id_ in done and done[id_].worth_retrying]))


def start_downloading(project: Project, patent_ids: Sequence[str], sheets: int, site: Site) -> int:
    """Start the job, for at most the first `sheets` of each patent."""
    if queue.is_busy(project.id, JOB_KIND):
        raise InputError("This project is already fetching figures. Wait for that to finish, or cancel it.")
    queue.remove_jobs(project.id, JOB_KIND)
    request = _Request(project.id, list(patent_ids), sheets, site)
    return queue.submit(project.id, JOB_KIND, "Fetching figures", download_job, request, NETWORK_LANE)


def download_job(payload: Any, progress: Progress) -> None:
    """The worker's side of `start_downloading`."""
    request = msgspec.convert(payload, _Request)
    download(open_project(request.project), request.patents, request.sheets, request.site, progress)


def download(project: Project, patent_ids: Sequence[str], sheets: int, site: Site, progress: Progress) -> None:
    """Fetch and store each patent's sheets in turn. Raises `Paused` when the site blocks or cannot be reached."""
    wanted, done = set(patent_ids), outcomes(project)
    by_id = {patent.id: patent for patent in project.patents() if patent.id in wanted}
    patents = [by_id[patent_id] for patent_id in still_to_fetch(project, sheets) if patent_id in by_id]
    step, failures = Step(""), 0
    with PageCache() as cache:
        client = PoliteClient(cache, site.delay, while_waiting=lambda: progress(step))
        for number, patent in enumerate(patents):
            progress(step := Step("Fetching the patents’ figures", number, len(patents)))
            drawings, done[patent.id] = _fetch(patent, sheets, site, client)
            add_drawings(project, drawings)
            project.set_meta(_OUTCOMES, done)
            failures = failures + 1 if done[patent.id].worth_retrying and not drawings else 0
            if failures >= MAX_FAILURES_IN_A_ROW and number + 1 < len(patents):
                raise Paused(f"{failures} patents in a row failed. {done[patent.id].skipped[-1].reason}")


def forget_downloads(project: Project) -> None:
    """Let every patent be fetched again, as after its figures were removed."""
    project.set_meta(_OUTCOMES, {})


def _fetch(patent: Patent, most: int, site: Site, client: PoliteClient) -> tuple[list[Drawing], Outcome]:
    drawings, skipped, failed = [], [], False
    try:
        sheets = list(sheets_of(_with_its_page(patent, site, client)))[:most]
    except (FetchFailed, InputError) as error:
        return [], Outcome(most, (Remark(patent.id, str(error)),), worth_retrying=isinstance(error, FetchFailed))
    for link, figure in sheets:
        try:
            if (content := client.get(_address(link, site), lambda body: body.startswith(_IMAGE_STARTS))) is None:
                raise InputError("The site does not have this image.")
            drawings.append(drawing_of(ImageFile(content).page(1), figure))
        except (FetchFailed, InputError) as error:
            skipped.append(Remark(f"{patent.id}, {figure.file}", str(error)))
            failed |= isinstance(error, FetchFailed)
    return drawings, Outcome(most, tuple(skipped), failed)


def _with_its_page(patent: Patent, site: Site, client: PoliteClient) -> Patent:
    """An export gives at most the link of one figure, so all the links are taken from the page."""
    if patent.origin_of("figure_links") == "scraped" and patent.description:
        return patent
    if (page := client.get(site.page_url(patent.id), is_patent_page)) is None:
        if not patent.figure_links:
            raise InputError("Google Patents has no page for this number.")
        return patent
    shown = parse_page(page)
    return Patent(patent.id, figure_links=shown.figure_links).filled_from(patent).filled_from(shown)


def _address(link: str, site: Site) -> str:
    """Links come from pages and from users' tables, so only Google's image store is asked, or the chosen site."""
    if link.startswith(f"{site.url}/"):
        return link
    if not link.startswith((f"https://{IMAGE_HOST}/", f"http://{IMAGE_HOST}/")):
        raise InputError("Its link leads outside Google Patents, so it was not requested.")
    return (f"https://{IMAGE_HOST}" if site.url == LIVE_URL else site.url) + urlsplit(link).path
