import gc
from importlib.util import find_spec

import pytest
from hypothesis import settings

from tests.support.needs import need
from tests.support.postgres import Cluster, find_binaries
from tests.support.scrapy import Scrapy
from tests.support.web import Site
from tests.support.word_lists import keep_word_lists

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
keep_word_lists()


@pytest.hookimpl(optionalhook=True, wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests also wait, for delays and timeouts."""
    return (yield) + 1


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk through all that is imported


@pytest.fixture
def scrapy(tmp_path, tmp_path_factory):
    commands = Scrapy(tmp_path, tmp_path_factory.mktemp("output"))
    yield commands
    commands.end_all()


@pytest.fixture
def serve():
    """Makes sites. All listen on 127.0.0.1, so `localhost` is the name of a second host."""
    sites = []

    def make(*args, **options):
        sites.append(Site(*args, **options))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def a(serve):
    return serve("127.0.0.1")


@pytest.fixture
def b(serve):
    return serve("localhost")


@pytest.fixture(scope="session")
def postgres():
    need(find_spec("psycopg"), "psycopg (the extra `postgres`)")
    need(find_binaries(), "a PostgreSQL server's programs (initdb, pg_ctl)")
    with Cluster() as cluster:
        yield cluster
