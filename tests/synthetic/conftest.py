import pytest

from support.synthetic import SAMPLE


@pytest.fixture(scope="session")
def world():
    return SAMPLE
