from contextlib import ExitStack

import pytest

from focused.store import open_store


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "job")
    return request.getfixturevalue("postgres").new_job()


@pytest.fixture
def opened(location):
    """Opens the job, by default for writing, and closes it after the test."""
    with ExitStack() as stores:
        yield lambda **how: stores.enter_context(open_store(location, **{"write": True} | how))


@pytest.fixture
def store(opened):
    return opened()
