import os
import shutil
import subprocess
import sys

import psutil
import pytest

from core.jobs import dask_tasks
from core.storage.folders import SOURCE_ROOT
from tests.jobs.waiting import wait_until
from tests.stand_ins.fake_site import closed_url

# Even with its dashboard off, Dask opens a status page on every interface unless it is told where.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Each worker is a computer of its own. One has a checkout, and the other what the wheel installs.
PACKAGES = {"checkout": "core", "wheel": "patentgrove.core"}


class LoopbackCluster:
    """`dask scheduler`, and `dask worker`s that share neither code nor a cache."""

    def __init__(self, folder, distributed):
        self.folder, self.processes = folder, {}
        for name, package in PACKAGES.items():
            shutil.copytree(SOURCE_ROOT / "core", folder.joinpath(name, *package.split(".")))
        dask_tasks.code_version.cache_clear()
        dask_tasks.code_version()
        self.address = closed_url().replace("http", "tcp")
        self._start("scheduler", "scheduler", "--port", self.address.rpartition(":")[2])
        self.client = distributed.Client(self.address, timeout=120, set_as_default=False)

    def staff(self, *names):
        """Have just these workers. One whose name is not in `PACKAGES` has no Patent Grove."""
        for name in self.processes.keys() - {"scheduler", *names}:
            self.kill(name)
        for name in set(names) - self.processes.keys():
            self._start(name, "worker", self.address, "--name", name, "--nthreads", "2", "--no-nanny")
        wait_until(lambda: self._addresses().keys() == set(names))

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def evaluate(self, name, module, expression):
        """An expression's value on a worker, where `it` is one of the package's modules."""
        code = f"(lambda it: {expression})(__import__('importlib').import_module('{PACKAGES[name]}.{module}'))"
        (value,) = self.client.run(eval, code, workers=[self._addresses()[name]]).values()
        return value

    def _addresses(self):
        return {worker["name"]: address for address, worker in self.client.scheduler_info()["workers"].items()}

    def _start(self, name, *arguments):
        home = self.folder / name
        home.mkdir(exist_ok=True)
        folders = {"PATENTGROVE_HOME": "home", "PATENTGROVE_CACHE": "cache", "DASK_TEMPORARY_DIRECTORY": "scratch"}
        variables = {variable: str(home / folder) for variable, folder in folders.items()} | {"PYTHONPATH": str(home)}
        with (home / "log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            self.processes[name] = psutil.Popen(
                command, cwd=home, env=os.environ | variables, stdout=log, stderr=subprocess.STDOUT
            )


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    distributed = pytest.importorskip("distributed", reason="the extra “dask” is not installed")
    cluster = LoopbackCluster(tmp_path_factory.mktemp("cluster"), distributed)
    yield cluster
    cluster.client.close(timeout=5)
    for name in list(cluster.processes):
        cluster.kill(name)


@pytest.fixture
def cluster(scheduler):
    scheduler.staff(*PACKAGES)
    return scheduler
