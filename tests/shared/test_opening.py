"""Naming a shared job, and being told what is wrong with the name."""

import socket
import sys

import pytest

from focused.errors import FocusedError, WrongCall
from focused.store import open_store
from tests.support.postgres import PASSWORD
from tests.support.scrapy import crawl_words


def refusal(url, kind=WrongCall, **how):
    with pytest.raises(kind) as caught:
        open_store(url, **how)
    message = str(caught.value)
    assert "\n" not in message and "hunter2" not in message and "secret" not in message
    return message


def test_jobs_share_a_database_and_their_names_hold_no_password(postgres):
    plain = postgres.url.replace(f":{PASSWORD}", "")
    names = {
        postgres.url: plain,
        f"{postgres.url}?job=Grey-herons": f"{plain}?job=Grey-herons",
        f"{plain}?password={PASSWORD}&options=-csearch_path%3Degrets": f"{plain}?job=egrets",
    }
    for url, name in names.items():
        with open_store(url, write=True) as store:
            assert (store.name, store.fact("name")) == (name, None)
            store.set_fact("name", name)
    with open_store(f"{postgres.url}?job=egrets") as store:
        assert store.fact("name").endswith("egrets")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (PASSWORD, "hunter2/secret", "%2F"),
        (PASSWORD, "hunter2@secret", "%40"),
        (PASSWORD, "hunter2%zzsecret", "malformed"),
        (PASSWORD, "hunter2?wrong", "password authentication failed"),
        ("job=", "jbo=", "unknown parameter"),
        ("job=", "job=a%22b", "a job's name"),
        ("/postgres?", "/absent?", 'database "absent" does not exist'),
        ("postgresql:", "mysql:", "postgresql://"),
    ],
)
def test_a_wrong_url_gets_one_line_without_the_password(job, old, new, cause):
    assert cause in refusal(job.replace(old, new), FocusedError, write=True)


def test_a_server_that_cannot_be_reached(postgres):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = postgres.url.replace(str(postgres.port), str(deaf.getsockname()[1]))
        assert refusal(url, FocusedError).startswith("cannot reach postgresql://crawler@127.0.0.1")


def test_a_newer_format_is_refused(job, join, sql):
    join()
    sql("UPDATE focused_format SET version = 99")
    assert "format 99" in refusal(job) and "format 99" in refusal(job, write=True)


def test_someone_elses_tables_are_left_alone(job, sql):
    sql(f"CREATE SCHEMA {job.rpartition('=')[2]}; CREATE TABLE pages AS SELECT 1")
    assert '"pages" already exists' in refusal(job, FocusedError, write=True)
    assert sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema") == [("pages",)]


def test_a_missing_driver_names_the_extra(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("focused.store.postgres.")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "[postgres]" in refusal("postgresql://127.0.0.1/never-asked")


def test_wrong_calls_fetch_nothing_and_make_no_job(scrapy, job, sql, a):
    calls = {
        "holds no job": crawl_words(query=None, FOCUSED_STORE=job),
        "must begin with postgresql://": crawl_words(seeds=a.url(), FOCUSED_STORE="folder"),
        "JOBDIR is a folder": crawl_words(seeds=a.url(), JOBDIR=job),
        "from 1 to": crawl_words(seeds=a.url(), FOCUSED_STORE=job, FOCUSED_LEASE_SECONDS=0),
        "`export`": [*crawl_words(seeds=a.url(), FOCUSED_STORE=job), "-O", "out.json"],
    }
    for cause, words in calls.items():
        done = scrapy(*words)
        assert (done.status, len(done.log.splitlines())) == (2, 1), done.log
        assert cause in done.log and PASSWORD not in done.log
    assert (a.hits, sql("SELECT current_schema")) == ([], [(None,)])
