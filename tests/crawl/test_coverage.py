import re

from tests.support.web import page, prose


def covered(outcome):
    return float(re.search(r"at least ([\d.]+)% of the PageRank", outcome.log)[1])


def test_a_crawl_stops_at_its_coverage_and_resumes_to_a_higher_one(scrapy, a):
    a["/"] = page("start", ["/1", "/2"])
    for number in range(1, 200):
        a[f"/{number}"] = page(
            prose(str(number)), ["/", f"/{2 * number + 1}", f"/{2 * number + 2}"]
        )
    call = {"seeds": a.url(), "strategy": "rankmass", "JOBDIR": "job"}
    first = scrapy.crawl(**call, coverage=0.7)
    assert "coverage is reached" in first.log
    assert 70 <= covered(first) < 80
    before = len(a.fetched)
    assert 90 <= covered(scrapy.crawl(**call, coverage=0.9)) < 92
    assert before < len(a.fetched) == len(set(a.fetched)) < 100


def test_coverage_needs_its_strategy(scrapy, a):
    refused = scrapy("crawl", "focused", "-aquery=heron", f"-aseeds={a.url()}", "-acoverage=0.9")
    assert "strategy=rankmass" in refused.log
    assert not a.fetched
