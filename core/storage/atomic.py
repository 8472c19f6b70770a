"""Writing and deleting a file or a folder whole or not at all."""

import errno
import os
import re
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from ..domain.errors import GroveError
from .database import StorageError

T = TypeVar("T")

DRAFT = "draft-"
# No write takes this long, so an older draft has been abandoned.
DRAFT_SECONDS = 24 * 3600

WINDOWS = sys.platform == "win32"
# The seconds between tries on a file that a virus scanner or the search index holds.
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6, 1, 1, 2, 2, 3)
# safetensors and tokenizers report a failed write only in the words of their own exceptions.
_RUST_OS_ERROR = re.compile(r"([^:]{1,200}) \(os error \d+\)")


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """An unused name next to `path`. Whatever has that name afterwards is removed."""
    clear_old_drafts(path.parent)
    draft = path.with_name(f"{DRAFT}{uuid.uuid4().hex}")
    try:
        yield draft
    finally:
        delete_leftover(draft)


def is_read_only(file: Path) -> bool:
    """Whether a file or its folder may not be written to. Only trying tells that of a folder on every system."""
    try:
        with scratch_beside(file) as draft:
            draft.mkdir()
    except OSError as error:
        return error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)
    return not os.access(file, os.W_OK)


@contextmanager
def whole_or_absent(folder: Path) -> Iterator[Path]:
    """Give a sibling folder to write in, and rename it to `folder` once the writing has succeeded."""
    with disk_faults(folder), scratch_beside(folder) as draft:
        folder.parent.mkdir(exist_ok=True)  # and no higher, which would bring a deleted project's folder back
        draft.mkdir()
        yield draft
        for file in filter(Path.is_file, draft.rglob("*")):
            _flush(file)
        try:
            with_retries(lambda: draft.rename(folder))
        except OSError:
            if not folder.is_dir():  # otherwise another process has finished the same work first
                raise


@contextmanager
def replacing(file: Path) -> Iterator[IO[bytes]]:
    """Give a sibling file to write, and put it in the place of `file` once the writing has succeeded."""
    if file.exists() and not file.is_file():  # a device or a pipe, such as /dev/stdout
        with disk_faults(file), file.open("wb") as stream:
            yield stream
        return
    file = file.resolve()  # a link stays a link
    with disk_faults(file), scratch_beside(file) as draft:
        with draft.open("wb") as stream:
            yield stream
        _flush(draft)
        with suppress(OSError):  # there may be no earlier file, and some network drives have no modes
            shutil.copymode(file, draft)
        with_retries(lambda: draft.replace(file))


def write_whole(file: Path, content: bytes) -> None:
    """Write a file, or else leave it as it was."""
    with replacing(file) as stream:
        stream.write(content)


def delete_folder(folder: Path) -> None:
    """Delete a folder, renaming it first so that no reader finds it half deleted."""
    with disk_faults(folder), scratch_beside(folder) as draft, suppress(FileNotFoundError):
        with_retries(lambda: folder.rename(draft))


def delete_file(file: Path) -> None:
    """Delete a file if it is there, or raise."""
    with disk_faults(file):
        with_retries(lambda: file.unlink(missing_ok=True))


def delete_leftover(leftover: Path) -> None:
    """Delete as much as can be deleted of a file or folder that nothing needs."""
    with suppress(OSError):
        with_retries(lambda: shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink())
    shutil.rmtree(leftover, ignore_errors=True)  # the first pass stops at a file that stays held


def clear_old_drafts(folder: Path) -> None:
    """Remove what killed processes have left in a folder."""
    with suppress(OSError):
        for draft in folder.glob(DRAFT + 32 * "[0-9a-f]"):
            if time.time() - draft.stat().st_mtime > DRAFT_SECONDS:
                delete_leftover(draft)


@contextmanager
def disk_faults(path: Path) -> Iterator[None]:
    """Turn a failed write into a `StorageError`."""
    try:
        yield
    except GroveError:
        raise
    except Exception as error:
        if isinstance(error, OSError):
            reason = error.strerror or str(error)
        elif quoted := _RUST_OS_ERROR.search(str(error)):
            reason = quoted[1].strip()
        else:
            raise
        raise StorageError(
            f"Could not save to {path} ({reason}). Check that the disk has room and that no other program has the "
            "file open. What was saved before is kept."
        ) from error


def with_retries(action: Callable[[], T]) -> T:
    """Windows refuses to rename or delete a file, or its folder, while another program has it open. So try again."""
    for pause in _PAUSES if WINDOWS else ():
        try:
            return action()
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.ENOTEMPTY):  # a deleted file stays listed until it is closed
                raise
        time.sleep(pause)
    return action()


def _flush(file: Path) -> None:
    """Without this, a rename can reach the disk before the contents, and a power cut would leave half a file."""
    mode = "r+b" if WINDOWS else "rb"  # Windows flushes only what is open for writing
    with with_retries(lambda: file.open(mode)) as stream:
        os.fsync(stream.fileno())
