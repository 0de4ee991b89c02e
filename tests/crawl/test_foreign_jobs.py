"""A job may be someone else's. Nothing that it holds or names is run, unless it is the user's."""

import json
import pickle
import shutil
import sqlite3
from contextlib import closing
from itertools import cycle

import pytest

from focused import FocusedError, Job, WrongCall
from focused.scorers.topic import check_stored_scorer
from focused.store import open_store
from focused.store.codec import encode
from focused.store.files import OWN_FILES
from focused.web.crawls import FolderCrawl
from focused.web.forms import changed_call, filled_in
from tests.released.conftest import FIXTURES
from tests.released.sites import proxy_settings, serve_birds
from tests.store.test_codec import Calls
from tests.support.scrapy import crawl_words
from tests.support.web import page, redirect, robots

PLANTED = "open('sign', 'w')\nclass Thing: pass\n"
SCORER = "from focused.scorers import Scorer\nclass Own(Scorer):\n    score = lambda *_: 1\n"
SHOP = """
import dataclasses, datetime, decimal, scrapy

class Product(scrapy.Item):
    price = scrapy.Field()

@dataclasses.dataclass
class Shelf:
    days: set

OWN = (Product(price=decimal.Decimal("1.10")), Shelf({datetime.date(2024, 3, 1)}))

class Shop(scrapy.Spider):
    name, query = "shop", "heron"
    custom_settings = {"ADDONS": {"focused.Addon": 100}, "CONCURRENT_REQUESTS": 1}

    async def start(self):
        yield scrapy.Request(self.home)

    def parse(self, response):
        self.state["own"] = OWN
        own = {"meta": {"own": OWN, "key": len}, "cb_kwargs": {"own": OWN}}
        yield from response.follow_all(css="a", callback=self.detail, **own)

    def detail(self, response, own):
        is_whole = own == response.meta["own"] == self.state["own"] == OWN
        yield {"is_whole": is_whole, "has_key": response.meta["key"] is len}
"""
PROXIED = """
from focused.spiders.focused import FocusedSpider

class Proxied(FocusedSpider):
    name = "proxied"

    async def start(self):
        async for request in super().start():
            request.meta["proxy"] = "{}"
            yield request
"""


@pytest.fixture
def planted(scrapy):
    """A module that leaves a sign when it is imported. The test fails if there is one."""
    (scrapy.folder / "planted.py").write_text(PLANTED)
    yield
    assert not (scrapy.folder / "sign").exists()


def test_an_add_on_spiders_own_data_survives_a_resume(scrapy, a):
    a["/"] = page("heron", a.fill(["/1", "/2"]))
    (scrapy.folder / "shop.py").write_text(SHOP)
    (scrapy.folder / "job").mkdir()
    (scrapy.folder / "job/spider.state").write_bytes(pickle.dumps({1: Calls(open, "sign", "w")}))
    (scrapy.folder / "theirs.py").write_text(
        "TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False"
    )
    scrapy.env["SCRAPY_SETTINGS_MODULE"] = "theirs"
    words = ["runspider", "shop.py", "-a", f"home={a.url()}", "-s", "JOBDIR=job", "-o", "-:jsonl"]
    first, second = (scrapy(*words, "-a", f"max_pages={number}") for number in (2, 3))
    assert json.loads(first.out) == {"is_whole": True, "has_key": True}
    assert json.loads(second.out) == {"is_whole": True, "has_key": False}
    assert first.log.count("holds what a job cannot keep: 'builtins:builtin_function") == 1
    assert second.log.count("is made without 'builtins:builtin_function") == 1
    assert not (scrapy.folder / "sign").exists()


def test_forged_requests_feeds_and_settings_run_nothing_and_lose_no_link(scrapy, a, b, planted):
    forged = [
        pickle.dumps(Calls(open, "sign", "w")),
        encode({"_class": "planted.Thing"})[0],
        encode({"meta": {"referrer_policy": "planted.Thing"}})[0],
        encode({"callback": "__init__", "errback": "log"})[0],
        encode({"meta": 7, "headers": 7})[0],
    ]
    paths = a.fill(f"/{number}" for number in range(len(forged)))
    a["/"] = page("heron", [*paths, b.url()])
    scrapy.crawl(seeds=a.url(), JOBDIR="job", max_pages=1)
    with closing(sqlite3.connect(scrapy.folder / "job/job.sqlite")) as database, database:
        rows = zip(forged, map(a.url, paths), strict=True)
        database.executemany("UPDATE links SET request = ? WHERE url = ?", rows)
    with open_store(str(scrapy.folder / "job"), write=True) as store:
        feeds = store.fact("feeds")
        for options in feeds.values():
            options |= {"item_filter": "planted.Thing", "postprocessing": ["planted.Thing"]}
        store.set_facts({"feeds": feeds, "settings": {"FOCUSED_ALLOW_PRIVATE": True}})
        store.database.commit()
    done = scrapy(*crawl_words(JOBDIR="job", max_pages=10))
    assert done.status == 0 and "Traceback" not in done.log and "Wrote 6 pages" in done.log
    assert "made without 'planted.Thing'" in done.log and not b.hits


def test_a_stored_request_is_sent_as_a_plain_get_and_by_the_rules(scrapy, a, b):
    forged = {
        "/proxied": {"meta": {"proxy": b.origin}},
        "/posted": {"method": "POST", "body": b"delete=all", "headers": {"X-Forged": "1"}},
        "/moved": {"url": a.url("/elsewhere")},
        "/private": {"meta": {"dont_obey_robotstxt": True}},
    }
    a["/"] = page("heron", a.fill(forged))
    scrapy.crawl(seeds=a.url(), JOBDIR="job", max_pages=1)
    with closing(sqlite3.connect(scrapy.folder / "job/job.sqlite")) as database, database:
        rows = [(encode(extras)[0], a.url(path)) for path, extras in forged.items()]
        database.executemany("UPDATE links SET request = ? WHERE url = ?", rows)
        database.execute("DELETE FROM robots")
    a["/robots.txt"] = robots("User-agent: *\nDisallow: /private")
    done = scrapy.crawl(JOBDIR="job", max_pages=10)
    assert sorted(a.fetched) == ["/", "/moved", "/posted", "/proxied"] and not b.hits
    assert not any(hit.body or hit.headers["X-Forged"] for hit in a.hits)
    assert "without the 'proxy' that the job has stored" in done.log


def test_a_proxy_that_this_runs_own_code_sets_holds_through_a_redirect(scrapy, a, b):
    (scrapy.folder / "proxied.py").write_text(PROXIED.format(b.origin))
    b[a.url()], b[a.url("/next")] = redirect("/next"), page("heron")
    words = crawl_words(seeds=a.url(), JOBDIR="job", ROBOTSTXT_OBEY=False)[2:]
    done = scrapy("runspider", "proxied.py", *words)
    assert b.fetched == [a.url(), a.url("/next")] and not a.hits, done.log


def test_no_file_is_written_through_a_link_in_a_job(scrapy, a):
    a["/"] = page("heron", a.fill(["/1"]))
    scrapy.crawl(seeds=a.url(), JOBDIR="job", max_pages=1)
    job, outside = scrapy.folder / "job", scrapy.folder / "outside"
    crawl = FolderCrawl(job, [])
    writers = [
        lambda: open_store(str(job), write=True),
        lambda: Job(job).mark(no=a.url()),
        lambda: crawl.begin({}),
        lambda: crawl.edit({}, 1),
        lambda: crawl.start({}),
        lambda: crawl.fill(""),
    ]
    assert {path.name for path in job.iterdir()} <= {*OWN_FILES}
    for name in {*OWN_FILES} - {"job.sqlite", "job.sqlite-wal", "job.sqlite-shm"}:
        (job / name).unlink(missing_ok=True)
        (job / name).symlink_to(outside)
        for write in writers:
            with pytest.raises(FocusedError, match=f"its {name} is a symbolic link"):
                write()
        assert Job(job).status()["pages"] == 1 and not outside.exists()
        (job / name).unlink(missing_ok=True)

    # As git-annex and DVC keep a file, it can still be read.
    (job / "job.sqlite").rename(outside)
    (job / "job.sqlite").symlink_to(outside)
    before = outside.read_bytes()
    assert "job.sqlite is a symbolic link" in scrapy.crawl(JOBDIR="job", status=1).log
    assert [each["url"] for each in Job(job).pages()] == [a.url()]
    assert outside.read_bytes() == before


def test_a_released_jobs_forged_pickles_run_nothing_and_lose_no_link(scrapy, a, planted):
    shutil.unpack_archive(FIXTURES / "killed.zip", scrapy.folder / "job")
    serve_birds(a)
    scrapy.env |= proxy_settings(a)
    forged = [
        pickle.dumps(Calls(open, "sign", "w"), protocol=4),
        pickle.dumps({"meta": {"x": Calls(open, "sign", "w")}}, protocol=4),
        b"cplanted\nThing\n.",
    ]
    with closing(sqlite3.connect(scrapy.folder / "job/job.sqlite")) as database, database:
        waiting = [url for (url,) in database.execute("SELECT url FROM links WHERE state < 2")]
        rows = zip(cycle(forged), waiting, strict=False)
        database.executemany("UPDATE links SET request = ? WHERE url = ?", rows)
    scrapy.crawl(query=None, JOBDIR="job")
    assert len(waiting) >= len(forged) and {*waiting} <= {*a.fetched}


def test_a_stored_plugin_is_imported_only_if_it_is_one(scrapy, a, planted):
    a["/"] = page("tax", a.fill(["/1"]))
    (scrapy.folder / "own.py").write_text(SCORER)
    scrapy.crawl(seeds=a.url(), JOBDIR="job", max_pages=1, scorer="own.Own")
    resumed = scrapy.crawl(query=None, JOBDIR="job", max_pages=2)
    assert [item["score"] for item in resumed.items] == [1, 1]

    (scrapy.folder / "own.py").write_text(PLANTED.replace("Thing", "Own"))
    for words in (
        ["crawl", "focused", "-s", "JOBDIR=job"],
        ["export", "job", "-O", "-:jsonl", "-a", "ngrams=2"],
    ):
        assert "the job names the scorer 'own.Own'" in scrapy(*words).log

    with open_store(str(scrapy.folder / "job"), write=True) as store:
        store.set_fact("arguments", {**store.fact("arguments"), "strategy": "planted.Thing"})
        store.database.commit()
    assert "the job names the strategy" in scrapy("crawl", "focused", "-s", "JOBDIR=job").log


def test_a_plugins_source_is_followed_through_its_package_but_not_into_a_job(tmp_path, monkeypatch):
    files = {
        "kit/__init__.py": "raise SystemExit\nfrom .parts.titles import Titles as Best",
        "kit/base.py": "import focused.scorers.keyword as k\nclass Base(k.KeywordScorer): pass",
        "kit/parts/titles.py": "from ..base import *\nclass Titles(Base): pass\nclass A(A): pass",
        "gifts/herons/job.sqlite": "",
        "gifts/herons/own.py": SCORER,
        "gifts/own.py": SCORER,
    }
    for name, source in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("kit.Best", "kit.parts.titles:Titles", "kit.base.Base", "keyword"):
        check_stored_scorer(name)
    others = ("gifts.herons.own.Own", "gifts.own.Own", "kit.parts.titles.A", "this.s", "os.system")
    for name in (*others, "gone.Own", "..", "x"):
        with pytest.raises(WrongCall, match="the job names the scorer"):
            check_stored_scorer(name)
    with pytest.raises(WrongCall, match="the job names the scorer"):
        changed_call(filled_in({"query": "egret"}), {"query": "heron", "scorer": "gifts.own.Own"})
