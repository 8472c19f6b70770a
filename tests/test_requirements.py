import tomllib

from packaging.requirements import Requirement

from core.features.libraries import EXTRAS
from core.storage.folders import SOURCE_ROOT
from distribution.installer import PARTS, Installer
from distribution.platforms import Computer

INSTALLER = Installer(SOURCE_ROOT, Computer.this_one())


def test_the_wheel_asks_for_what_the_checkout_installs_and_admits_the_tested_versions():
    tested = [Requirement(line) for part in ("app", "neural") for line in INSTALLER.packages(part)]
    project = tomllib.loads((SOURCE_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    asked = {wanted.name: wanted.specifier for wanted in map(Requirement, project["dependencies"])}
    assert project["optional-dependencies"] == EXTRAS
    assert asked.keys() == {package.name for package in tested}
    assert [it.name for it in tested for bound in it.specifier if bound.version not in asked[it.name]] == []


def test_the_sign_in_takes_only_the_streamlit_whose_internals_are_tested():
    (tested,) = (line for line in INSTALLER.packages("app") if line.startswith("streamlit=="))
    assert tested.replace("==", "[auth]~=") in EXTRAS["sign-in"]


def test_each_paragraph_is_a_part_and_torch_waits_in_its_own():
    assert len(INSTALLER.requirements.read_text("utf-8").split("\n\n")) == len(PARTS)
    assert {Requirement(line).name for line in INSTALLER.packages("neural")} == {"torch", "transformers"}
