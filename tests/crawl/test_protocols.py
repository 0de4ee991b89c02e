"""Headers, settings and Scrapy's conventions that a crawl keeps to."""

import json
import os
import subprocess
import sys

from tests.support.scrapy import ROOT
from tests.support.web import Reply, page, prose, redirect, robots


def test_robots_txt_holds_for_the_users_own_agent_too(scrapy, a):
    a["/robots.txt"] = robots("User-agent: mybot\nDisallow: /private\n")
    a["/"] = page("start", a.fill(["/private", "/open"]))
    scrapy.crawl(seeds=a.url(), USER_AGENT="mybot/1.0", contact="ann@birds.test")
    assert a.fetched == ["/", "/open"]
    assert {hit.headers["User-Agent"] for hit in a.hits} == {"mybot/1.0 (ann@birds.test)"}


def test_a_refresh_is_followed_within_its_longest_delay(scrapy, a):
    def refresh(seconds, target):
        return page("Moved", head=f'<meta http-equiv="refresh" content="{seconds}; url={target}">')

    a["/"] = page("start", ["/header", "/soon", "/late"], head='<link rel="next" href="/next">')
    a["/header"] = Reply(page("Moved on"), headers={"Refresh": "0; url=/new"})
    a["/soon"], a["/late"] = refresh(20, "/reached"), refresh(40, "/never")
    a.fill(["/new", "/reached", "/never", "/next"])
    done = scrapy.crawl(seeds=a.url(), METAREFRESH_MAXDELAY=30, ROBOTSTXT_PARSER="own.Parser")
    assert done.paths == ["/", "/late", "/new", "/next", "/reached"]
    assert "ROBOTSTXT_PARSER is not used" in done.log


def test_a_seed_that_redirects_out_of_scope_names_its_target(scrapy, a, b):
    a["/"] = redirect(b.url("/home"))
    done = scrapy.crawl(seeds=a.url(), allowed_domains="seeds", status=1)
    assert b.url("/home") in done.log


def test_a_failed_link_is_fetched_when_it_is_given_as_a_seed(scrapy, a):
    a["/"] = page("start", ["/late"])
    a["/late"] = [Reply(status=404), page("heron")]
    assert scrapy.crawl(seeds=a.url(), JOBDIR="job").paths == ["/"]
    assert scrapy.crawl(seeds=a.url("/late"), JOBDIR="job").paths == ["/", "/late"]


def test_a_job_remembers_to_keep_bodies(scrapy, a):
    a["/"] = page("start", a.fill(["/second"]))
    scrapy.crawl(seeds=a.url(), JOBDIR="job", max_pages=1, FOCUSED_KEEP_BODIES=True)
    scrapy.crawl(JOBDIR="job", max_pages=2)
    assert scrapy("export", "job", "-O", "all.warc").status == 0
    assert (scrapy.folder / "all.warc").read_text().count("WARC-Type: response") == 2


def test_a_revisit_goes_past_the_http_cache(scrapy, a):
    a["/"] = [page(f"heron {prose(1)}"), page(f"heron {prose(1)} and its nest")]
    kept = {"JOBDIR": "job", "HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": scrapy.folder / "cache"}
    scrapy.crawl(seeds=a.url(), **kept)
    assert scrapy.crawl(revisit=0, **kept).items[0]["status"] == "changed"


def test_a_requests_cookies_are_sent_and_a_pipeline_adds_a_field(scrapy, a):
    (scrapy.folder / "own.py").write_text(
        "from scrapy.spidermiddlewares.base import BaseSpiderMiddleware\n"
        "class Cookies(BaseSpiderMiddleware):\n"
        "    def get_processed_request(self, request, response):\n"
        "        return request.replace(cookies={'consent': 'yes'})\n"
        "class Mine:\n"
        "    def process_item(self, item):\n"
        "        item['mine'] = 1\n"
        "        return item\n"
    )
    a["/"] = page("start", a.fill(["/second"]))
    done = scrapy.crawl(
        seeds=a.url(),
        SPIDER_MIDDLEWARES=json.dumps({"own.Cookies": 500}),
        ITEM_PIPELINES=json.dumps({"own.Mine": 500}),
    )
    assert [hit.headers["Cookie"] for hit in a.hits[1:]] == ["consent=yes"] * 2
    assert [item["mine"] for item in done.items] == [1, 1]


def test_explain_prints_into_an_encoding_that_lacks_a_letter(scrapy):
    (scrapy.folder / "page.html").write_text(page("The Māori name", title="Māori"), "utf-8")
    command = [sys.executable, "-m", "focused", "explain", "page.html", "-a", "query=Māori"]
    env = {**os.environ, "PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=scrapy.folder, env=env, capture_output=True, check=True)
    assert b"Page: M?ori" in done.stdout
