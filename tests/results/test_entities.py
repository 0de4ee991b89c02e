"""Entities and statements in feeds, exports, searches and the report."""

import json
from importlib.util import find_spec

from focused.nlp import DEFAULT_MODEL
from tests.support.needs import need
from tests.support.web import page

MISSING = ("-s", "FOCUSED_SPACY_MODEL=no_such_model")


def test_pages_are_analysed_once_after_the_crawl(scrapy, a):
    need(find_spec("spacy") and find_spec(DEFAULT_MODEL), f"spaCy and its model {DEFAULT_MODEL}")
    man = "George Washington studied herons in Brazil. Herons eat fish."
    city = "We flew from Boston to Washington. Fish are eaten by herons."
    a["/"], a["/city"] = page(man, ["/city"], "Man"), page(city, title="City")
    fields = "title,entities,statements"
    feeds = ("-O", "a.jsonl", "-O", "-:jsonl")
    done = scrapy.crawl(*feeds, seeds=a.url(), JOBDIR="job", FEED_EXPORT_FIELDS=fields)
    assert "Analysing with" in done.log and done.out == (scrapy.folder / "a.jsonl").read_text()
    first = json.loads(done.out.splitlines()[0])
    assert {"text": "George Washington", "type": "person", "count": 1} in first["entities"]
    assert first["statements"][-1]["sentence"] == "Herons eat fish."

    exported = scrapy("export", "job", "-O", "-:jsonl", "--fields", fields)
    assert sorted(exported.out.splitlines()) == sorted(done.out.splitlines())
    for query, titles in (("person:Washington", ["Man"]), ("heron -person:Washington", ["City"])):
        found = scrapy("search", "job", query, "--json")
        assert [hit["title"] for hit in json.loads(found.out)] == titles
    report = scrapy("report", "job", "-o", "-")
    assert (
        "<summary>George Washington" in report.out and "Fish are eaten by herons.</q>" in report.out
    )
    assert "Analysing" not in exported.log + found.log + report.log


def test_a_missing_model_is_one_line(scrapy, a, job_folder):
    crawl = scrapy.crawl(*MISSING, seeds=a.url(), FEED_EXPORT_FIELDS="entities", status=2)
    export = scrapy("export", job_folder, "-O", "a.json", "--fields", "entities", *MISSING)
    search = scrapy("search", job_folder, "person:heron", *MISSING)
    report = scrapy("report", job_folder, "-o", "-", *MISSING)
    for done, status in ((crawl, 2), (export, 2), (search, 2), (report, 0)):
        assert (done.status, len(done.log.splitlines())) == (status, 1), done.log
        assert "no_such_model" in done.log
    assert "Best pages" in report.out and not a.hits and not (scrapy.folder / "a.json").exists()
