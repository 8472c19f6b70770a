"""The libraries that may be missing or fail to start on a user's computer: PyTorch, ONNX Runtime and the extras.

In the environment that `run.py` makes, PyTorch is installed when it is first needed. No other environment is changed.
"""

import importlib
import logging
import os
import platform
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

from ..domain.errors import EncoderUnavailable
from ..domain.progress import Progress, Step, silent
from ..storage.atomic import disk_faults
from ..storage.folders import SOURCE_ROOT, home_folder, one_at_a_time

INSTALLING = "Installing PyTorch, which happens once"
INSTALLED = Path(sys.prefix, "installed")  # `run.py` keeps a file here for each part, and empties it on an update
EXTRAS = {  # as in pyproject.toml, which an installed copy lacks
    "dask": ["dask[distributed]>=2026.11"],
    "doc2vec": ["gensim>=4.4"],
    "sign-in": ["streamlit[auth]~=1.69.0", "Authlib>=1.10"],
}

_INTEL_MAC = sys.platform == "darwin" and "ARM64" not in platform.version()
_TORCH_STARTS = "torch-starts"
_PHASES = ("finding its packages", "downloading", "putting it in place", "starting it")
_DOWNLOAD = re.compile(r"^Downloading \S+ \(([\d.]+)([MG])iB\)", re.MULTILINE)
_RECORDED = ("numpy", "onnxruntime", "scikit-learn", "torch", "transformers")
_VISUAL_CPP = "https://aka.ms/vs/17/release/vc_redist.x64.exe"
_log = logging.getLogger(__name__)


def library_versions() -> dict[str, str]:
    """The versions of the installed libraries that a result depends on."""
    versions = {}
    for name in _RECORDED:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def torch_is_pending() -> bool:
    """Whether `require_torch` has yet to install PyTorch and see it start."""
    return not _INTEL_MAC and _made_by_run_py() and not (INSTALLED / _TORCH_STARTS).exists()


def require_torch(progress: Progress = silent) -> None:
    """Import torch and transformers, installing them if they are pending, or raise `EncoderUnavailable`."""
    if "torch" not in sys.modules and torch_is_pending():
        with one_at_a_time("installing"):
            if not (INSTALLED / "neural").exists():
                _install_torch(progress)
        progress(_phase(len(_PHASES) - 1))
        # In another process first, because a build that does not suit the processor crashes rather than raises.
        trial = subprocess.run([sys.executable, "-P", "-c", "import torch"], capture_output=True)
        if trial.returncode:
            raise torch_failure(cause_of_exit(trial))
        (INSTALLED / _TORCH_STARTS).touch()
        importlib.invalidate_caches()
    try:
        for name in ("torch", "transformers"):
            importlib.import_module(name)
    except Exception as error:  # a DLL gives an OSError, and a damaged installation anything at all
        raise torch_failure(f"{type(error).__name__}: {error}") from error


def torch_failure(cause: str) -> EncoderUnavailable:
    """The error for a PyTorch that is missing or does not start."""
    problem = (
        "PyTorch is no longer made for Macs with an Intel processor." if _INTEL_MAC else _failure("PyTorch", cause)
    )
    return EncoderUnavailable(f"{problem} Instant does not need it.")


def how_to_add(extra: str) -> str:
    """A sentence with the command that adds an extra to this very environment."""
    where, command = pip_command(" ".join(f'"{package}"' for package in EXTRAS[extra]))
    return f"To add it, run this in {where}: {command}"


def pip_command(arguments: str, for_uv: str = "") -> tuple[str, str]:
    """Where to type it, and the command that installs into this environment. A bare `pip` may belong to another."""
    if _made_by_run_py():  # it names no path, so every shell reads it alike
        command = f"python run.py uv pip install --python .venv {for_uv or arguments}"
        return "a terminal in Patent Grove's folder", command
    if sys.platform == "win32":  # PowerShell takes a quoted path for text without the &, which cmd refuses
        python = re.sub("['‘’]", r"\g<0>\g<0>", sys.executable)
        return "PowerShell", f"& '{python}' -m pip install {arguments}"
    return "a terminal", f"{shlex.quote(sys.executable)} -m pip install {arguments}"


@contextmanager
def importing(library: str) -> Iterator[None]:
    """Turn a failed import into an `EncoderUnavailable`."""
    try:
        yield
    except Exception as error:
        raise EncoderUnavailable(_failure(library, f"{type(error).__name__}: {error}")) from error


def cause_of_exit(process: "subprocess.CompletedProcess[bytes]") -> str:
    """The exception that ended a Python process, or else how it crashed."""
    if process.returncode != 1:
        return f"it crashed with status {process.returncode}"
    traceback = process.stderr.decode(errors="replace").rpartition("Traceback (most recent call last):")[2]
    return next((line for line in traceback.splitlines() if line[:1].strip()), "it gave no reason")


def _made_by_run_py() -> bool:
    return (INSTALLED / "app").exists()


def _failure(library: str, cause: str) -> str:
    cause = " ".join(cause.split()).rstrip(".")[:300]
    again = f"delete the folder {sys.prefix}, and start Patent Grove" if _made_by_run_py() else "and install it"
    if sys.platform == "win32" and ("DLL" in cause or "WinError" in cause or "crashed" in cause):
        remedy = f"Install Microsoft's Visual C++ runtime from {_VISUAL_CPP}, and start Patent Grove again."
    else:
        remedy = f"Close Patent Grove, {again} again."
    return f"{library} does not start on this computer ({cause}). {remedy}"


def _install_torch(progress: Progress) -> None:
    """The installer goes on if the work is cancelled, so that nothing is left half installed."""
    _log.warning("%s. It takes from a few seconds to a few minutes.", INSTALLING)
    command = [sys.executable, str(SOURCE_ROOT / "run.py"), "install", "neural"]
    log = home_folder() / "installing.log"
    with disk_faults(log), log.open("wb") as output:
        variables = {**os.environ, "PYTHONIOENCODING": "utf-8"}
        installer = subprocess.Popen(command, env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    while installer.poll() is None:
        progress(installation_step(log.read_text("utf-8", "replace")))
        with suppress(subprocess.TimeoutExpired):
            installer.wait(1)
    if installer.returncode:
        reason = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        raise EncoderUnavailable(f"This needs PyTorch. {reason} Instant does not need it.")


def installation_step(output: str) -> Step:
    """How far uv has come. Away from a terminal it names its phases and its downloads' sizes, but counts no bytes."""
    _, resolved, since = output.rpartition("Resolved ")
    if not resolved:
        return _phase(0)
    if "Prepared " in since:
        return _phase(2)
    size = sum(float(number) * 2 ** (30 if unit == "G" else 20) for number, unit in _DOWNLOAD.findall(since))
    return _phase(1, f" {size / 1e6:,.0f} MB" if size else "")


def _phase(done: int, detail: str = "") -> Step:
    return Step(f"{INSTALLING}: {_PHASES[done]}{detail}", done, len(_PHASES))
