"""Links from sitemaps."""

import gzip

import pytest

from focused.discovery.sitemaps import FILES_PER_HOST
from tests.support.web import Reply, page, prose, robots


def listing(kind, urls):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>\n {url} </loc></{kind}>" for url in urls)
    xml = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    return Reply(f'\n<?xml version="1.0" encoding="UTF-8"?>{xml}', content_type="application/xml")


@pytest.mark.parametrize("obeys_robots", [True, False])
def test_links_from_an_index_of_zipped_sitemaps_are_ranked_like_others(scrapy, a, obeys_robots):
    paths = a.fill([*(f"/tax/{prose(number, 1)}" for number in range(30)), "/birds/heron-nests"])
    a["/"] = page("start")
    a["/robots.txt"] = robots(f"Sitemap: {a.url('/index.xml')}")
    a["/index.xml"] = listing("sitemap", [a.url("/pages.xml.gz"), a.url("/index.xml")])
    zipped = gzip.compress(listing("url", map(a.url, paths)).body.encode())
    a["/pages.xml.gz"] = Reply(zipped, content_type="application/gzip")
    done = scrapy.crawl(
        seeds=a.url(), sitemaps="true", max_pages=2, max_depth=1, ROBOTSTXT_OBEY=obeys_robots
    )
    assert done.paths == ["/", "/birds/heron-nests"]
    assert (done.items[1]["depth"], done.items[1]["parent"]) == (1, a.url("/pages.xml.gz"))


def test_the_usual_place_is_tried_only_when_asked_and_rules_and_scope_hold(scrapy, a, b):
    a["/robots.txt"] = robots("User-agent: *\nDisallow: /no")
    a["/sitemap.xml"] = listing("url", [*map(a.url, a.fill(["/", "/yes", "/no"])), b.url()])
    assert scrapy.crawl(seeds=a.url()).paths == ["/"]
    done = scrapy.crawl(seeds=a.url(), sitemaps="true", allowed_domains="seeds")
    assert (done.paths, b.hits) == (["/", "/yes"], [])


def test_bad_and_endless_sitemaps_are_bounded(scrapy, a):
    a["/"] = page("start")
    a["/robots.txt"] = robots("Sitemap: /bomb\nSitemap: /page\nSitemap: /text\nSitemap: /deep")
    a["/bomb"], a["/page"] = Reply(gzip.compress(b" " * 60_000_000)), page("no sitemap")
    a["/text"] = Reply(a.url(a.fill(["/listed"])[0]), content_type="text/plain")
    a.fallback = lambda hit: listing("sitemap", [a.url(f"{hit.path}x"), a.url(f"{hit.path}y")])
    done = scrapy.crawl(seeds=a.url(), sitemaps="true")
    assert done.paths == ["/", "/listed"]
    assert len(a.fetched) == 2 + FILES_PER_HOST
    assert done.skipped("sitemap too large") == done.skipped("sitemap without links") == 1
    assert "Seeds that gave no page" not in done.log


def test_a_revisit_reads_the_sitemaps_again(scrapy, a):
    a["/sitemap.xml"] = listing("url", map(a.url, a.fill(["/"])))
    scrapy.crawl(seeds=a.url(), sitemaps="true", JOBDIR="job")
    a["/sitemap.xml"] = listing("url", map(a.url, a.fill(["/new"])))
    assert scrapy.crawl(JOBDIR="job", revisit="7d").paths == ["/", "/new"]
