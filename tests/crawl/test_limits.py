"""When a crawl stops, where it may go, and what it exports."""

import pytest

from tests.support.web import Reply, page, prose, redirect


def many(site, count, text=""):
    return site.fill((f"/{prose(number, 1)}" for number in range(count)), text)


def test_max_pages_is_exact_with_many_requests_at_a_time(scrapy, a):
    a["/"] = page("heron", many(a, 60))
    done = scrapy.crawl(seeds=a.url(), max_pages=7, CONCURRENT_REQUESTS_PER_DOMAIN=16)
    assert len(a.fetched) == len(done.items) == 7
    assert "max_pages is reached" in done.log
    assert "54 links left" in done.log


def test_duplicates_and_noindex_pages_count_but_redirects_and_failures_do_not(scrapy, a):
    a["/"] = page("start", ["/gone", "/moved", "/copy", "/hidden", *many(a, 5)])
    a["/moved"] = redirect("/here")
    a["/here"] = a["/copy"] = page(prose("twice"))
    a["/hidden"] = page("secret", head='<meta name="robots" content="noindex">')
    done = scrapy.crawl(seeds=a.url(), max_pages=5, strategy="bfs")
    assert a.fetched[:-1] == ["/", "/gone", "/moved", "/here", "/copy", "/hidden"]
    assert len(done.items) == 3


def test_failures_have_a_cap_of_their_own(scrapy, a):
    a["/"] = page("start", [f"/{prose(number, 1)}" for number in range(300)])
    done = scrapy.crawl(seeds=a.url(), max_pages=5)
    assert len(a.fetched) == 101
    assert "too many fetches failed" in done.log


def test_max_pages_per_host(scrapy, a, b):
    for site in (a, b):
        site["/"] = page(site.host, many(site, 10))
    done = scrapy.crawl(
        seeds=f"{a.url()} {b.url()}", max_pages_per_host=4, CONCURRENT_REQUESTS_PER_DOMAIN=8
    )
    assert len(a.fetched) == len(b.fetched) == 4
    assert "max_pages_per_host is reached" in done.log


def test_max_depth_counts_the_shortest_way_and_can_be_raised(scrapy, a):
    a["/"] = page("start", ["/long", "/short"])
    a["/long"] = page("one", ["/longer"])
    a["/longer"] = page("two", ["/goal"])
    a["/short"] = page("three", ["/goal"])
    a["/goal"] = page("four", a.fill(["/beyond"]))
    scrapy.crawl(seeds=a.url(), max_depth=2, strategy="dfs", JOBDIR="job")
    assert a.fetched == ["/", "/long", "/longer", "/short", "/goal"]
    scrapy.crawl(JOBDIR="job")
    scrapy.crawl(max_depth=3, JOBDIR="job")
    assert a.fetched[5:] == ["/beyond"]


def test_max_time_ends_a_crawl_even_while_it_waits(scrapy, a):
    a["/"] = page("start", many(a, 5))
    done = scrapy.crawl(seeds=a.url(), max_time="2s", DOWNLOAD_DELAY=200, ROBOTSTXT_OBEY=False)
    assert a.fetched == ["/"]
    assert "max_time is up" in done.log


def test_patience_counts_from_the_last_relevant_page(scrapy, a):
    paths = many(a, 20)
    a.fill([paths[2]], "heron")
    a["/"] = page("start", paths)
    done = scrapy.crawl(seeds=a.url(), patience=5, strategy="bfs")
    assert len(a.fetched) == 4 + 5
    assert "patience ran out" in done.log


def test_include_and_exclude_choose_links(scrapy, a):
    a["/"] = page("start", a.fill(["/birds/egret", "/birds/shop", "/fish/pike"]))
    done = scrapy.crawl(seeds=a.url(), include="/birds/", exclude="shop$")
    assert a.fetched == ["/", "/birds/egret"]
    assert done.skipped("matched by exclude") == done.skipped("not matched by include") == 1


@pytest.mark.parametrize("domains", ["seeds", "127.0.0.1:1", "http://127.0.0.1/"])
def test_neither_a_link_nor_a_redirect_leaves_the_scope(scrapy, a, b, domains):
    a["/"] = page("start", ["/out", b.url()])
    a["/out"] = redirect(b.url("/in"))
    done = scrapy.crawl(seeds=a.url(), allowed_domains=domains, FOCUSED_ALLOW_PRIVATE=True)
    assert b.hits == []
    assert done.skipped("outside allowed_domains") == done.skipped("redirect: outside") == 1


@pytest.mark.parametrize(("min_score", "paths"), [(0.5, ["/both", "/one"]), ("auto", ["/both"])])
def test_pages_under_min_score_are_followed_but_not_exported(scrapy, a, min_score, paths):
    a["/"] = page("start", ["/one"])
    a["/one"] = page("a heron", ["/both"])
    a["/both"] = page("a heron on its nest")
    assert scrapy.crawl(seeds=a.url(), query="heron nest", min_score=min_score).paths == paths


def test_scrapys_own_ways_to_stop_keep_their_meaning(scrapy, a):
    a["/"] = page("start", many(a, 30))
    done = scrapy.crawl(seeds=a.url(), CLOSESPIDER_ITEMCOUNT=3)
    assert 3 <= len(done.items) <= 5


def test_a_cached_crawl_asks_the_server_nothing(scrapy, a):
    a["/"] = Reply(page("heron", many(a, 3)))
    first = scrapy.crawl(seeds=a.url(), HTTPCACHE_ENABLED=True, HTTPCACHE_DIR=scrapy.folder)
    a.hits.clear()
    second = scrapy.crawl(
        seeds=a.url(), HTTPCACHE_ENABLED=True, HTTPCACHE_DIR=scrapy.folder, DOWNLOAD_DELAY=200
    )
    assert (a.hits, second.paths) == ([], first.paths)
