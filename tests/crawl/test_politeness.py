"""robots.txt, delays, and what a page or a server asks of crawlers."""

import sqlite3
import time
from email.utils import formatdate

import pytest

from tests.support.web import Reply, page, redirect, robots


def test_no_disallowed_link_slips_through_while_robots_txt_is_on_its_way(scrapy, a, b):
    b["/robots.txt"] = Reply("User-agent: *\nDisallow: /no", content_type="text/plain", wait=0.3)
    a["/"] = page(
        "start", [b.url(path) for path in b.fill([f"/no{n}" for n in range(20)] + ["/yes"])]
    )
    done = scrapy.crawl(seeds=a.url(), FOCUSED_ALLOW_PRIVATE=1, CONCURRENT_REQUESTS_PER_DOMAIN=16)
    assert [hit.path for hit in b.hits] == ["/robots.txt", "/yes"]
    assert done.skipped("disallowed by robots.txt") == 20


@pytest.mark.parametrize("reply", [Reply(status=503), Reply(status=429), Reply(wait=60)])
def test_a_host_without_readable_rules_is_put_off_until_the_next_run(scrapy, a, b, reply):
    a["/robots.txt"] = reply
    a.fill(["/"])
    b["/"] = page("start", b.fill(["/1", "/2"]))
    done = scrapy.crawl(seeds=f"{a.url()},{b.url()}", DOWNLOAD_TIMEOUT=0.5, JOBDIR="job")
    assert (a.fetched, len(b.fetched)) == ([], 3)
    assert done.skipped("robots.txt unreachable") == 1
    a["/robots.txt"] = robots("")
    assert len(scrapy.crawl(JOBDIR="job").items) == 4


def test_rules_belong_to_a_port(scrapy, a, serve):
    other = serve("127.0.0.1")
    a["/robots.txt"] = robots("User-agent: *\nDisallow: /")
    other["/"] = page("start", [a.url()])
    scrapy.crawl(seeds=other.url())
    assert (a.fetched, other.fetched) == ([], ["/"])


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_missing_robots_txt_has_no_rules_whatever_its_body_says(scrapy, a, status):
    a["/robots.txt"] = Reply("User-agent: *\nDisallow: /", status, content_type="text/plain")
    a.fill(["/"])
    assert scrapy.crawl(seeds=a.url()).paths == ["/"]


def test_a_group_for_part_of_the_name_is_not_ours(scrapy, a):
    a["/robots.txt"] = robots(
        "User-agent: focused\nAllow: /\n\nUser-agent: *\nDisallow: /a/\nAllow: /a/index.html"
    )
    a["/"] = page("start", a.fill(["/a/", "/a/index.html"]))
    scrapy.crawl(seeds=a.url())
    assert a.fetched == ["/", "/a/index.html"]
    assert all(hit.headers["User-Agent"].startswith("focusedbot") for hit in a.hits)


def test_robots_txt_is_followed_through_five_redirects(scrapy, a):
    for here, there in zip(["/robots.txt", "/1", "/2", "/3", "/4"], "12345", strict=True):
        a[here] = redirect(f"/{there}", 301)
    a["/5"] = robots("User-agent: *\nDisallow: /no")
    a["/"] = page("start", a.fill(["/no", "/yes"]))
    assert scrapy.crawl(seeds=a.url()).paths == ["/", "/yes"]


def test_the_start_of_an_endless_robots_txt_counts(scrapy, a):
    def endless(out):
        out.write(b"User-agent: *\n" + b"# filler\n" * 55_000 + b"Disallow: /no\n")
        for _ in range(100_000):
            out.write(b"# filler\n" * 1000)

    a["/robots.txt"] = Reply(content_type="text/plain", stream=endless)
    a["/"] = page("start", a.fill(["/no", "/yes"]))
    assert scrapy.crawl(seeds=a.url()).paths == ["/", "/yes"]


def test_rules_are_kept_for_a_day(scrapy, a):
    a["/"] = page("start", a.fill(["/1", "/2"]))
    scrapy.crawl(seeds=a.url(), max_pages=1, JOBDIR="job")
    a["/robots.txt"] = robots("User-agent: *\nDisallow: /2")
    scrapy.crawl(max_pages=2, JOBDIR="job")
    with sqlite3.connect(scrapy.folder / "job/job.sqlite") as job:
        job.execute("UPDATE robots SET fetched_at = fetched_at - 86401")
    scrapy.crawl(max_pages=3, JOBDIR="job")
    assert [hit.path for hit in a.hits] == ["/robots.txt", "/", "/1", "/robots.txt"]


def test_a_redirect_is_checked_against_the_rules(scrapy, a):
    a["/robots.txt"] = robots("User-agent: *\nDisallow: /no")
    a["/"] = page("start", ["/way"])
    a["/way"] = redirect("/no")
    scrapy.crawl(seeds=a.url())
    assert a.fetched == ["/", "/way"]


def test_robotstxt_obey_switches_it_off(scrapy, a):
    a["/robots.txt"] = robots("User-agent: *\nDisallow: /")
    a.fill(["/"])
    scrapy.crawl(seeds=a.url(), ROBOTSTXT_OBEY=False)
    assert [hit.path for hit in a.hits] == ["/"]


def test_crawl_delay_slows_its_own_host_only(scrapy, a, b):
    a["/robots.txt"] = robots("User-agent: *\nCrawl-delay: 1")
    a["/"] = page("start", a.fill(["/1", "/2"]))
    b["/"] = page("begin", b.fill(f"/{n}" for n in range(10)))
    scrapy.crawl(seeds=f"{a.url()},{b.url()}", CONCURRENT_REQUESTS_PER_DOMAIN=4)
    assert len(a.gaps) == 3 and min(a.gaps) >= 1
    assert b.hits[-1].at < a.hits[-1].at


def test_a_host_that_wants_a_day_between_requests_is_left(scrapy, a, b):
    a["/robots.txt"] = robots("User-agent: *\nCrawl-delay: 99999")
    b.fill(["/"])
    done = scrapy.crawl(seeds=f"{a.url()},{b.url()}")
    assert (a.fetched, done.skipped("Crawl-delay")) == ([], 1)


def test_the_default_is_one_request_a_second(scrapy, a):
    a["/"] = page("start", a.fill(["/1"]))
    scrapy.crawl(seeds=a.url(), DOWNLOAD_DELAY=None)
    assert len(a.gaps) == 2 and min(a.gaps) >= 1


def test_the_delay_is_a_floor_for_redirects_retries_and_examples(scrapy, a, b):
    a["/example"] = page("heron nests")
    a["/"] = page("start", ["/near", "/far", "/flaky", b.url("/own")])
    a["/near"], a["/far"] = redirect("/1"), redirect(b.url("/2"))
    a["/flaky"] = [Reply(status=500), page("at last")]
    a.fill(["/1"])
    b.fill(["/2", "/own"])
    done = scrapy.crawl(
        examples=a.url("/example"), seeds=a.url(), FOCUSED_ALLOW_PRIVATE=1,
        DOWNLOAD_DELAY=0.15, DOWNLOAD_DELAY_JITTER=0.9,
    )  # fmt: skip
    assert done.paths == ["/", "/1", "/2", "/flaky", "/own"]
    assert min(a.gaps + b.gaps) >= 0.15


def test_a_dropped_connection_is_not_tried_again_at_once(scrapy, a):
    def hang_up(hit):
        raise ConnectionResetError

    a["/"] = [hang_up, page("at last")]
    assert scrapy.crawl(seeds=a.url(), DOWNLOAD_DELAY=0.2).paths == ["/"]
    assert min(a.gaps) >= 0.2


@pytest.mark.parametrize("form", [lambda: "2", lambda: formatdate(time.time() + 3, usegmt=True)])
def test_retry_after_is_waited_for(scrapy, a, form):
    a["/"] = page("start", ["/busy", *a.fill(["/other"])])
    a["/busy"] = [lambda hit: Reply(status=429, headers={"Retry-After": form()}), page("free")]
    assert scrapy.crawl(seeds=a.url(), strategy="bfs").paths == ["/", "/busy", "/other"]
    assert a.gaps[2] >= 2


def test_a_very_long_retry_after_ends_the_run_and_binds_the_next(scrapy, a):
    a["/"] = page("start", ["/busy", *a.fill(["/other"])])
    a["/busy"] = Reply(status=503, headers={"Retry-After": "7200"})
    done = scrapy.crawl(seeds=a.url(), strategy="bfs", JOBDIR="job")
    scrapy.crawl(JOBDIR="job")
    assert a.fetched == ["/", "/busy"]
    assert done.skipped("Retry-After") == 1


def test_a_failing_host_is_given_ever_more_rest(scrapy, a):
    a["/"] = [Reply(status=503)] * 4 + [page("up again")]
    assert scrapy.crawl(seeds=a.url(), RETRY_TIMES=4).paths == ["/"]
    assert all(gap >= least for gap, least in zip(a.gaps[1:], [0.1, 0.2, 0.4, 0.8], strict=True))


def test_noindex_is_not_exported_and_nofollow_is_not_followed(scrapy, a):
    def meta(content, name="robots"):
        return f'<meta name="{name}" content="{content}">'

    def tagged(html, value):
        return Reply(html, headers={"X-Robots-Tag": value})

    a.fill(["/f1", "/f2", "/f3", "/n1", "/n2", "/n3", "/n4"])
    a["/meta-noindex"] = page("one", ["/f1"], head=meta("NOINDEX"))
    a["/meta-nofollow"] = page("two", ["/n1"], head=meta("index,nofollow", "focusedbot"))
    a["/header-noindex"] = tagged(page("three", ["/f2"]), "noindex")
    a["/header-none"] = tagged(page("four", ["/n2"]), "focusedbot: none")
    a["/others"] = tagged(
        page("five", ["/f3"], head=meta("none", "otherbot") + meta("max-image-preview: none")),
        "otherbot: noindex, nofollow",
    )
    a["/"] = page("start", [path for path in a.routes if len(path) > 3]) + (
        '<a rel="external NoFollow" href="/n3">no</a>'
    )
    done = scrapy.crawl(seeds=a.url())
    assert done.paths == ["/", "/f1", "/f2", "/f3", "/meta-nofollow", "/others"]
    assert not [path for path in a.fetched if path.startswith("/n")]
    assert (done.skipped("noindex"), done.skipped("nofollow")) == (3, 3)
