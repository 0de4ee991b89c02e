from contextlib import ExitStack

import pytest

from focused.store import open_store
from tests.store.making import Worker


@pytest.fixture
def job(postgres):
    return postgres.new_job()


@pytest.fixture
def join(job):
    """Makes workers of the job within this process, each with a connection of its own."""
    with ExitStack() as stores:

        def make(lease=10.0, **options):
            store = stores.enter_context(open_store(job, write=True, lease=lease))
            return Worker(store, **options)

        yield make


@pytest.fixture
def sql(postgres, job):
    """Runs a statement on the job's tables, as an administrator would."""
    import psycopg

    def run(statement, *values):
        path = f"-csearch_path={job.rpartition('=')[2]}"
        with psycopg.connect(postgres.url, options=path) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    return run
