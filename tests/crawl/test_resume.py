"""Nothing is lost or doubled, however a crawl ends."""

import csv
import json
import random
import signal
import sqlite3
import time

import pytest

from tests.support.scrapy import crawl_words, wait_until
from tests.support.web import Reply, page, prose

PAGES = 75


@pytest.fixture
def site(a):
    for number in range(PAGES):
        children = [f"/{child}" for child in range(3 * number + 1, 3 * number + 4) if child < PAGES]
        a[f"/{number}"] = Reply(page(f"heron {prose(number, 300)}", children), wait=0.02)
    return a


def urls_in(feed):
    if feed.suffix == ".csv":
        with feed.open(encoding="utf-8-sig", newline="") as rows:
            return sorted(row["url"] for row in csv.DictReader(rows))
    return sorted(item["url"] for item in json.loads(feed.read_text()))


def every_url(site):
    return sorted(site.url(f"/{number}") for number in range(PAGES))


def command(site, **more):
    words = crawl_words(
        seeds=site.url("/0"), JOBDIR="job", CONCURRENT_REQUESTS_PER_DOMAIN=2, **more
    )
    return [*words, "-o", "out.json", "-o", "out.csv"]


def assert_whole(scrapy, site):
    assert (
        urls_in(scrapy.folder / "out.json") == urls_in(scrapy.folder / "out.csv") == every_url(site)
    )


@pytest.mark.parametrize("seed", [1, 2])
def test_kills_at_random_moments(scrapy, site, seed):
    chance = random.Random(seed)
    for _ in range(5):
        goal = min(len(site.fetched) + chance.randint(0, PAGES // 3), PAGES)
        crawl = scrapy.start(*command(site))
        wait_until(lambda: len(site.fetched) >= goal or not crawl.process.is_alive())  # noqa: B023
        time.sleep(chance.uniform(0, 0.3))
        crawl.process.kill()
        crawl.wait()
    assert scrapy(*command(site)).status == 0
    assert_whole(scrapy, site)


def test_work_done_before_a_pause_outlasts_a_kill(scrapy, site):
    last = f"/{PAGES - 1}"
    site[last] = [Reply(wait=60), site.routes[last]]
    crawl = scrapy.start(*command(site))
    wait_until(lambda: len(site.fetched) == PAGES)
    job = sqlite3.connect(scrapy.folder / "job/job.sqlite")
    wait_until(lambda: job.execute("SELECT count(*) FROM pages").fetchone() == (PAGES - 1,))
    crawl.process.kill()
    crawl.wait()
    assert scrapy(*command(site)).status == 0
    assert site.fetched[PAGES:] == [last]
    assert_whole(scrapy, site)


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c(scrapy, site, presses):
    if presses == 2:
        site["/2"] = [Reply(wait=60), site.routes["/2"]]
    crawl = scrapy.start(*command(site))
    wait_until(lambda: len(site.fetched) >= 20)
    for _ in range(presses):
        crawl.signal(signal.SIGINT)
        time.sleep(0.2)
    stopped = crawl.wait()
    assert stopped.status == 0 and "Traceback" not in stopped.log, stopped.log
    assert 18 <= len(urls_in(scrapy.folder / "out.json")) < PAGES
    assert scrapy(*command(site)).status == 0
    assert len(site.fetched) == PAGES + presses - 1
    assert_whole(scrapy, site)


def test_a_full_disk_is_a_clear_error_and_the_job_resumes(scrapy, site):
    scrapy.largest_file = 400_000
    full = scrapy(*crawl_words(seeds=site.url("/0"), JOBDIR="job"))
    assert full.status == 1 and "disk full" in full.log and "Traceback" not in full.log, full.log
    scrapy.largest_file = None
    assert scrapy(*command(site)).status == 0
    assert_whole(scrapy, site)


def test_the_budget_spans_resumes_and_the_job_remembers_its_call(scrapy, site):
    (scrapy.folder / "example.txt").write_text("heron")
    (scrapy.folder / "seeds.txt").write_text(site.url("/0"))
    scrapy.crawl(
        "-o", "out.csv", examples="example.txt", seeds="seeds.txt", max_pages=5, JOBDIR="job"
    )
    (scrapy.folder / "example.txt").unlink()
    (scrapy.folder / "seeds.txt").unlink()
    resume = ["crawl", "focused", "-s", "JOBDIR=job", "-s", "DOWNLOAD_DELAY=0"]
    assert scrapy(*resume).status == 0
    assert len(site.fetched) == 5
    assert scrapy(*resume, "-a", "max_pages=9").status == 0
    assert len(site.fetched) == len(urls_in(scrapy.folder / "out.csv")) == 9

    (scrapy.folder / "out.csv").write_text("my own notes")
    assert scrapy(*resume).status == 0
    assert (scrapy.folder / "out.csv").read_text() == "my own notes"


def test_another_topic_is_refused_and_the_job_is_unharmed(scrapy, site):
    example = scrapy.folder / "example.txt"
    example.write_text("heron")
    scrapy.crawl(examples=example, seeds=site.url("/0"), max_pages=3, JOBDIR="job")
    for other in ({"query": "egret"}, {"examples": example, "stemmer": "none"}):
        assert "another topic" in scrapy.crawl(JOBDIR="job", **other, status=2).log
    example.write_text("egret")
    assert "files have changed" in scrapy.crawl(JOBDIR="job", examples=example, status=2).log
    assert len(scrapy.crawl(JOBDIR="job", query=None, max_pages=4).items) == 4


def test_a_second_process_is_refused(scrapy, site):
    site["/0"] = Reply(page("heron"), wait=60)
    scrapy.start(*command(site))
    wait_until(lambda: site.fetched)
    second = scrapy(*command(site))
    assert (second.status, site.fetched) == (2, ["/0"])
    assert "in use by another crawl" in second.log


@pytest.mark.parametrize(("name", "job"), [("out.jsonl", "job"), ("out.json", None)])
def test_a_strangers_file_is_not_added_to(scrapy, site, name, job):
    (scrapy.folder / name).write_text("[1]")
    done = scrapy.crawl("-o", name, seeds=site.url("/0"), JOBDIR=job, status=2)
    assert "-O" in done.log and len(done.log.splitlines()) == 1
    assert (site.hits, (scrapy.folder / name).read_text()) == ([], "[1]")


def test_a_newer_or_damaged_store_is_refused_with_the_reason(scrapy, site):
    scrapy.crawl(seeds=site.url("/0"), max_pages=20, JOBDIR="job")
    path = scrapy.folder / "job/job.sqlite"
    sound = path.read_bytes()
    newer = sound[:60] + (99).to_bytes(4) + sound[64:]
    holed = sound[:20_000] + b"\xff" * 40_000 + sound[60_000:]
    for content, reason in [
        (newer, "format 99"),
        (sound[:30_000], "damaged"),
        (holed, "damaged"),
        (b"x" * 999, "damaged"),
    ]:
        path.write_bytes(content)
        assert reason in scrapy.crawl(JOBDIR="job", status=2).log
        assert path.read_bytes() == content


def test_what_pipelines_did_to_pages_outlasts_a_resume(scrapy, site):
    (scrapy.folder / "own.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "class Pipeline:\n"
        "    def process_item(self, item):\n"
        "        if item['url'].endswith('/0'):\n"
        "            raise DropItem('not this one')\n"
        "        return {'url': item['url'], 'words': len(item['text'].split())}\n"
    )
    call = {"seeds": site.url("/0"), "JOBDIR": "job", "ITEM_PIPELINES": '{"own.Pipeline": 1}'}
    scrapy.crawl(max_pages=3, **call)
    items = scrapy.crawl(max_pages=5, **call).items
    assert [item["words"] for item in items] == [301] * 4


def test_a_middleware_that_drops_or_fails_disturbs_only_its_own_page(scrapy, site):
    (scrapy.folder / "own.py").write_text(
        "from scrapy.exceptions import IgnoreRequest\n"
        "from scrapy.spidermiddlewares.base import BaseSpiderMiddleware\n"
        "class Spider(BaseSpiderMiddleware):\n"
        "    def get_processed_item(self, item, response):\n"
        "        if response.url.endswith('/2'):\n"
        "            raise KeyError('a bug')\n"
        "        return None if response.url.endswith('/1') else item\n"
        "class Downloader:\n"
        "    def process_request(self, request):\n"
        "        if request.url.endswith('/3'):\n"
        "            raise IgnoreRequest\n"
    )
    own = {
        "SPIDER_MIDDLEWARES": '{"own.Spider": 500}',
        "DOWNLOADER_MIDDLEWARES": '{"own.Downloader": 1}',
    }
    call = crawl_words(seeds=site.url("/0"), JOBDIR="job", max_pages=6, strategy="bfs", **own)
    assert "KeyError: 'a bug'" in scrapy(*call).log
    done = scrapy.crawl(JOBDIR="job")
    assert done.paths == ["/0", "/4", "/5", "/6"]
    assert done.skipped("dropped") == 3
