"""Finds the damaged ones among a project's saved models."""

from functools import lru_cache
from pathlib import Path

import msgspec
from safetensors import SafetensorError

from .arrays import check_arrays
from .folders import DRAFT

# How reading a model fails if a file of it, or of a part that it shares, is missing or damaged.
UNREADABLE = FileNotFoundError, SafetensorError, ValueError, KeyError, TypeError


def damaged_models(store: Path) -> list[Path]:
    """The model folders that are empty or hold a file that cannot be read."""
    folders = (folder for folder in sorted(store.glob("*")) if folder.is_dir() and not folder.name.startswith(DRAFT))
    return [folder for folder in folders if not _is_sound(folder)]


def _is_sound(folder: Path) -> bool:
    try:
        return bool([_check(file, file.stat().st_ctime_ns, file.stat().st_mtime_ns) for file in folder.iterdir()])
    except UNREADABLE:
        return False


@lru_cache(maxsize=100_000)
def _check(file: Path, *times: int) -> Path:
    """The times are in the cache's key, so that a file is read again only once it has changed."""
    if file.suffix == ".json":
        msgspec.json.decode(file.read_bytes())
    elif file.suffix == ".safetensors":
        check_arrays(file)
    return file
