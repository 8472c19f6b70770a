import re
import tomllib

from packaging.requirements import Requirement

from core.storage.folders import SOURCE_ROOT


def test_the_wheel_asks_for_what_the_checkout_installs_and_admits_the_tested_versions():
    for_the_product = (SOURCE_ROOT / "requirements.txt").read_text("utf-8").split("\n\n")[0]
    tested = dict(re.findall(r"^([\w-]+)==(.+)$", for_the_product, re.MULTILINE))
    project = tomllib.loads((SOURCE_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    asked = {wanted.name: wanted.specifier for wanted in map(Requirement, project["dependencies"])}
    assert asked.keys() == tested.keys()
    assert [name for name, version in tested.items() if version not in asked[name]] == []
