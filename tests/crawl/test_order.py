"""Which page is fetched next."""

import json
import re

import pytest

from tests.support.web import Reply, page, prose, robots

by_anchor = pytest.mark.parametrize("strategy", ["shark", "learned"])


def numbered(prefix, count):
    return [f"/{prefix}{number}" for number in range(count)]


def called(anchor, paths):
    return [(path, anchor) for path in paths]


@by_anchor
def test_the_link_with_the_topic_in_its_anchor_goes_first(scrapy, a, strategy):
    a["/"] = page("start", [*called("tax", a.fill(numbered("t", 40))), ("/h", "heron nests")])
    a.fill(["/h"], "heron")
    scrapy.crawl(seeds=a.url(), max_pages=2, strategy=strategy)
    assert a.fetched == ["/", "/h"]


@by_anchor
def test_a_better_link_found_later_passes_those_that_wait(scrapy, a, strategy):
    a["/"] = page("start", called("tax", numbered("t", 30)))
    a.fallback = lambda hit: page(prose(hit.path), [("/guide", "heron guide")])
    scrapy.crawl(seeds=a.url(), max_pages=4, strategy=strategy)
    assert a.fetched[2] == "/guide"


@by_anchor
def test_a_waiting_link_moves_up_and_is_fetched_once(scrapy, a, strategy):
    a["/"] = page("start", [*numbered("t", 10), "/p", *numbered("u", 10)])
    a.fallback = lambda hit: page(prose(hit.path), [("/p", "heron nesting")])
    scrapy.crawl(seeds=a.url(), strategy=strategy)
    assert a.fetched[2] == "/p"
    assert len(a.fetched) == len(set(a.fetched)) == 22


@by_anchor
def test_order_holds_across_hosts(scrapy, a, b, strategy):
    poor = called("tax", map(b.url, b.fill(numbered("t", 20))))
    a["/"] = page("start", [*poor, *called("heron", a.fill(numbered("h", 20), "heron"))])
    scrapy.crawl(
        seeds=a.url(), allowed_domains="127.0.0.1,localhost", max_pages=10,
        strategy=strategy, CONCURRENT_REQUESTS=1,
    )  # fmt: skip
    assert (len(a.fetched), b.fetched) == (10, [])


def test_a_dull_host_does_not_eat_a_scarce_budget_while_a_good_one_is_between_turns(scrapy, a, b):
    poor = called("tax", map(b.url, b.fill(numbered("t", 60))))
    a["/"] = page("heron", [*poor, *called("heron", a.fill(numbered("h", 60), "heron"))])
    scrapy.crawl(
        seeds=a.url(), allowed_domains="127.0.0.1,localhost", max_pages=30, DOWNLOAD_DELAY=0.03
    )
    assert len(a.fetched) >= 25


def test_another_host_is_crawled_while_one_waits(scrapy, a, b):
    a["/robots.txt"] = robots("User-agent: *\nCrawl-delay: 1.5")
    a["/"] = page("heron", called("heron", a.fill(["/h"], "heron")))
    b["/"] = page("start", b.fill(numbered("t", 10)))
    scrapy.crawl(seeds=f"{a.url()},{b.url()}", CONCURRENT_REQUESTS=1)
    assert (len(a.fetched), len(b.fetched)) == (2, 11)
    assert b.hits[-1].at < a.hits[-1].at


@by_anchor
def test_a_page_behind_one_without_the_topic_is_reached(scrapy, a, strategy):
    a["/"] = page("start", ["/between"])
    a["/between"] = page("nothing here", ["/h"])
    a["/h"] = page("a grey heron")
    items = scrapy.crawl(seeds=a.url(), strategy=strategy).items
    found = items[-1]
    assert (found["url"], found["score"], found["relevant"]) == (a.url("/h"), 1, True)
    assert (found["depth"], found["parent"], found["anchor"]) == (2, a.url("/between"), "more")


@by_anchor
def test_a_url_earns_credit_for_whole_words_only(scrapy, a, strategy):
    a["/"] = page("start", a.fill(["/cart", "/party", "/art"]))
    scrapy.crawl(seeds=a.url(), query="art", max_pages=2, strategy=strategy)
    assert a.fetched == ["/", "/art"]


@pytest.mark.parametrize(
    ("strategy", "order"),
    [("bfs", "/ /x /y /x1 /y1"), ("dfs", "/ /x /x1 /y /y1"), ("best-first", "/ /x /y /y1 /x1")],
)
def test_the_plain_strategies(scrapy, a, strategy, order):
    a["/"] = page("heron", ["/x", "/y"])
    a["/x"] = page("taxes", a.fill(["/x1"]))
    a["/y"] = page("a heron again", a.fill(["/y1"]))
    scrapy.crawl(seeds=a.url(), strategy=strategy)
    assert a.fetched == order.split()


def test_changing_a_requests_priority_changes_the_order(scrapy, a):
    (scrapy.folder / "favour.py").write_text(
        "from scrapy.spidermiddlewares.base import BaseSpiderMiddleware\n"
        "class Favour(BaseSpiderMiddleware):\n"
        "    def get_processed_request(self, request, response):\n"
        "        request.priority += {'t7': 5000, 'h': -5000}.get(request.url.split('/')[-1], 0)\n"
        "        return request\n"
    )
    a["/"] = page("start", [("/h", "heron"), *called("tax", numbered("t", 9))])
    # Each page raises the rating of /h, which must keep what the middleware took off.
    a.fallback = lambda hit: page(f"heron {prose(hit.path)}", [("/h", "heron heron")])
    scrapy.crawl(seeds=a.url(), SPIDER_MIDDLEWARES=json.dumps({"favour.Favour": 500}))
    assert (a.fetched[1], a.fetched[-1]) == ("/t7", "/h")


def test_the_scoring_middleware_alone_makes_any_spider_crawl_best_first(scrapy, a):
    (scrapy.folder / "other.py").write_text(
        "import scrapy\n"
        "class Other(scrapy.Spider):\n"
        f"    name, start_urls = 'other', [{a.url()!r}]\n"
        "    custom_settings = {\n"
        "        'DOWNLOADER_MIDDLEWARES': {'focused.middlewares.ScoringMiddleware': 540},\n"
        "        'SCHEDULER_PRIORITY_QUEUE': 'scrapy.pqueues.ScrapyPriorityQueue',\n"
        "        'CONCURRENT_REQUESTS': 1,\n"
        "    }\n"
        "    def parse(self, response):\n"
        "        yield {'url': response.url, 'score': response.meta['focused_page'].score}\n"
        "        yield from response.follow_all(css='a')\n"
    )
    a["/"] = page("start", ["/dull", "/good", "/duller"])
    a["/good"] = page("heron", a.fill(numbered("g", 6)))
    a["/dull"] = page("tax", a.fill(numbered("d", 6)))
    a["/duller"] = page("toll", a.fill(numbered("e", 6)))
    scrapy.env = {"SCRAPY_SETTINGS_MODULE": ""}
    done = scrapy("runspider", "other.py", "-a", "query=heron", "-O", "out.json")
    assert done.status == 0 and "Traceback" not in done.log, done.log
    after_good = a.fetched[a.fetched.index("/good") + 1 :]
    assert set(numbered("g", 6)) <= set(after_good[:7])
    assert len(after_good) > 7
    scores = {
        item["url"]: item["score"] for item in json.loads((scrapy.folder / "out.json").read_text())
    }
    assert (scores[a.url("/good")], scores[a.url("/dull")]) == (1, 0)


@pytest.mark.parametrize("strategy", ["learned", "dfs"])
def test_traps_take_a_bounded_share(scrapy, a, strategy):
    def endless(hit):
        if month := re.fullmatch(r"/calendar\?month=(-?\d+)", hit.path):
            others = [(f"/calendar?month={int(month[1]) + step}", "heron days") for step in (1, -1)]
            return page(f"Heron walks in month {month[1]}", others)
        if step := re.fullmatch(r"/list/(\d+)", hit.path):
            return page(prose(hit.path), [f"/list/{int(step[1]) + 1}"])
        return page(prose(hit.path), ["a/"]) if hit.path.startswith("/a/") else Reply(status=404)

    finite = a.fill(f"/birds/{prose(number, 1)}" for number in range(30))
    a["/"] = page("start", ["/calendar?month=0", "/a/", "/list/1", *finite])
    a.fallback = endless
    done = scrapy.crawl(seeds=a.url(), strategy=strategy)
    assert set(finite) <= set(a.fetched)
    assert len(a.fetched) <= 31 + 30 + 3 + 55
    assert done.skipped("crawler trap") >= 3


def test_a_long_series_that_stays_on_topic_is_no_trap(scrapy, a):
    for number in range(80):
        a[f"/p/{number}"] = page(
            f"heron page {number}", [f"/p/{number + 1}"], title=f"No. {number}"
        )
    assert len(scrapy.crawl(seeds=a.url("/p/0")).items) == 80
