"""The real sample: US applications on nuclear technology, labelled by rule from their CPC codes."""

import csv
import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import requests

from ...domain.errors import GroveError
from ...domain.labels import WrittenLabel
from ...domain.patents import Patent
from ...domain.progress import Progress, Step, silent
from ...domain.tree import SEPARATOR, CategoryPath
from ...storage.atomic import write_whole
from ...storage.database import StorageError
from ...storage.folders import cache_folder
from .. import web
from ..files import read_patents
from ..google_patents.client import TIMEOUT_SECONDS, USER_AGENT
from ..reading import Reading
from ..source import Source
from ..unreachable import why_unreachable

FOLDER = Path(__file__).parent

TREE_FILE = FOLDER / "nuclear-tree.csv"
CREDIT = "Data: PatentsView (USPTO), via github.com/Jinops"
DATA_DATE = "2022-09-22"
ADDRESS = (
    "https://raw.githubusercontent.com/Jinops/nuclear-power-patent-analysis/"
    "c4e141b4e45cdd5bf87d9613d39ef7143c14685a/datas/applications"
)
SHA256 = {
    "G21B.csv": "76ef981266a6e5cef80ad687e2db752059d798ac798a13d1c606ff9c7f0dd052",
    "G21C.csv": "a0523f47c5e0c26576aca4cc3b8fa06eeebbae37c23dc92b87571af244200d29",
    "G21D.csv": "ebe9944600665f8d19a5eed82ef56993caf8c40c493a3b88c8f51579cbd276b5",
    "G21F.csv": "7e90fbf88d9c6215e2e2a2527b57abbd7c6579361b95996703d1e649a766b6ec",
    "G21G.csv": "b1cda2a35351c9fdc7ff0e3139b2ad2c2b44cbb95e305feea5ca9ce2427848e3",
    "G21H.csv": "fe9e4ba59466b92f49bfedbc68ea93bd0e17f540175c54e09a4c7289595790e6",
    "G21J.csv": "75f68fd1cef0a10be2f75ebef4a920d7a80c50d4dc994ce8427570a5e11b51ba",
    "G21K.csv": "cf3974b54ca71a4a48f50cc2eba3fefb0831a7894e0b0a28ae53a57a2007b86c",
}


def read_sample(progress: Progress = silent) -> Reading:
    """The sample's patents and their reference labels. Files that are not in the cache are downloaded."""
    files = []
    for done, name in enumerate(SHA256):
        progress(Step("Downloading the sample", done, len(SHA256)))
        files.append(Source(name, _downloaded(name)))
    reading = read_patents(files, progress=progress)
    return replace(reading, labels=reference_labels(reading.patents))


def reference_labels(patents: Iterable[Patent]) -> list[WrittenLabel]:
    """A label for each patent whose codes point to exactly one leaf."""
    leaf_of = _leaf_of_each_code()
    found = ((patent.id, {leaf_of[code] for code in patent.cpc if code in leaf_of}) for patent in patents)
    return [WrittenLabel(id, leaves.pop()) for id, leaves in found if len(leaves) == 1]


def withheld_codes() -> tuple[str, ...]:
    """The main groups of the codes that define the labels.

    Whole groups, because a scraped page has today's codes, and a subgroup added since would give the label away.
    """
    return tuple(sorted({code.partition("/")[0] for code in _leaf_of_each_code()}))


def _leaf_of_each_code() -> dict[str, CategoryPath]:
    rows = csv.DictReader(TREE_FILE.read_text(encoding="utf-8").splitlines())
    return {code: tuple(row["category"].split(SEPARATOR)) for row in rows for code in row["codes"].split("; ")}


def _downloaded(name: str) -> bytes:
    """A file that is damaged in the cache, or that did not fit there, is fetched again."""
    with suppress(OSError, StorageError):
        if _is_intact(name, kept := (cache_folder("samples") / name).read_bytes()):
            return kept
    address = (os.environ.get("PATENTGROVE_SAMPLE_URL") or ADDRESS).rstrip("/")
    try:
        response = web.get(f"{address}/{name}", headers={"User-Agent": USER_AGENT}, timeout=TIMEOUT_SECONDS)
    except requests.RequestException as error:
        raise GroveError(
            f"The real sample could not be downloaded. {why_unreachable(error)} The fictional sample is built in."
        ) from error
    if not response.ok:
        raise GroveError(f"The real sample could not be downloaded: {name} gave error {response.status_code}.")
    if not _is_intact(name, response.content):
        raise GroveError(
            f"The download of {name} does not match its checksum, so it was not used. "
            "A proxy or a network’s sign-in page may have changed it."
        )
    with suppress(StorageError):
        write_whole(cache_folder("samples") / name, response.content)
    return response.content


def _is_intact(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == SHA256[name]
