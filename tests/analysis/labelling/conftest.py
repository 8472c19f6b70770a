import pytest

from tests.orchard import orchard_project


@pytest.fixture
def project():
    return orchard_project(labelled=False)
