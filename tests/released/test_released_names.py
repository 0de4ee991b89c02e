"""A program that uses every name which the first release documented."""

import json

import focused
from tests.support.web import page

FIELDS = [
    *("url", "score", "relevant", "title", "snippet", "matched", "depth", "parent", "anchor"),
    *("status", "fetched_at", "changed_at", "content_type", "language", "h1", "h2", "text"),
    "links",
]

PLUGINS = """
from pathlib import Path

from focused.scorers import ScoredPage, Scorer
from focused.strategies import Strategy


class TitleScorer(Scorer):
    threshold = 0.4

    def score(self, page: ScoredPage) -> float:
        assert page.counts
        title = self.topic.analyzer.terms(page.document.title, page.language)
        clauses = self.topic.clause_terms(page.language)
        return sum(not clause.isdisjoint(title) for clause in clauses) / len(clauses)

    def contributions(self, page):
        return super().contributions(page)

    def explain(self, page):
        return ["by its title alone"]


class ShortPaths(Strategy):
    def priority(self, page, link):
        return round(900 * page.score) + max(0, 99 - len(link.url))


class LastFirst(Strategy):
    gives_chances = True
    prepared = 0

    def prepare(self, visit):
        yield
        self.prepared += 1

    def observe(self, visit):
        assert visit.page.document.url == visit.entry.url
        for place, (link, entry) in enumerate(visit.leads):
            entry.priority, entry.evidence = 100 + place, {"anchor": link.anchor}
            assert visit.entries.get([entry.key]) == {entry.key: entry}
        for entry in (*visit.entries.best(5), *visit.entries.sample(5)):
            assert entry.evidence == {"anchor": "more"}
        return [entry for _, entry in visit.leads]

    def snapshot(self):
        return {"prepared": self.prepared}

    def restore(self, snapshot):
        Path("restored").write_text(str(snapshot["prepared"]))

    def learned_words(self):
        return [("plumage", 1.0)]
"""

SPIDER = """
import scrapy


class Shop(scrapy.Spider):
    name = "shop"

    async def start(self):
        yield scrapy.Request(self.home)

    def parse(self, response):
        yield {"at": response.url, "score": response.meta["focused_page"].score}
        yield from response.follow_all(css="a")
"""

ADD_ON = 'ADDONS = {"focused.Addon": 100}\nFOCUSED_QUERY = "heron"\nFOCUSED_STRATEGY = "shark"'
ALONE = """
DOWNLOADER_MIDDLEWARES = {"focused.middlewares.ScoringMiddleware": 540}
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"
FOCUSED_QUERY = "heron"
"""
QUIET = "CONCURRENT_REQUESTS = 1\nTELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False\n"


def test_the_python_api(a, tmp_path, monkeypatch):
    (tmp_path / "their_plugins.py").write_text(PLUGINS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    a["/"] = page("start", [*a.fill(["/a-long-path"]), "/h"], title="Home")
    a["/h"] = page("A bird", title="Herons")
    pages = focused.crawl(
        query="heron nest",
        seeds=[a.url()],
        max_pages=2,
        scorer="their_plugins.TitleScorer",
        strategy="their_plugins.ShortPaths",
        settings={"DOWNLOAD_DELAY": 0},
    )
    assert [(each["title"], each["score"], each["relevant"]) for each in pages] == [
        ("Herons", 0.5, True),
        ("Home", 0.0, False),
    ]
    assert [*pages[0]][: len(FIELDS)] == FIELDS

    html = b"<title>Cats</title><h1>A dog</h1><h2>A bunny</h2><p>cat <a href='/x'>fish</a>"
    scored = focused.score(html, query="dog (cat snake) bunny lion", url=a.url())
    assert (scored.score, scored.relevant, scored.language) == (0.75, False, "en")
    assert "dog" in scored.matched and "cat" in scored.snippet
    found = scored.document
    assert (found.title, found.h1, found.h2) == ("Cats", ["A dog"], ["A bunny"])
    assert "cat fish" in found.text and [link.url for link in found.links] == [a.url("/x")]
    assert issubclass(focused.WrongCall, focused.FocusedError)


def test_a_scorer_and_a_strategy_with_all_their_members(scrapy, a):
    (scrapy.folder / "their_plugins.py").write_text(PLUGINS)
    a["/"] = page("start", a.fill(["/1", "/2", "/3"]), title="Herons")
    scorer = "their_plugins.TitleScorer"
    own = {"scorer": scorer, "strategy": "their_plugins.LastFirst", "JOBDIR": "job"}
    scrapy.crawl(seeds=a.url(), max_pages=2, **own)
    scrapy.crawl(max_pages=4, **own)
    assert a.fetched == ["/", "/3", "/2", "/1"]
    assert (scrapy.folder / "restored").read_text() == "2"
    scrapy("report", "job", "-o", "report.html")
    assert "plumage" in (scrapy.folder / "report.html").read_text("utf-8")
    explained = scrapy("explain", a.url(), "-a", "query=heron", "-a", f"scorer={scorer}")
    assert "by its title alone" in explained.out


def test_the_add_on_and_the_middleware_alone(scrapy, a):
    (scrapy.folder / "shop.py").write_text(SPIDER)
    dull = a.fill(["/1", "/2", "/3"])
    a["/"] = page("start", [*dull[:2], ("/heron", "heron"), dull[2]])
    a.fill(["/heron"], "heron")
    for name, settings in {"add_on": ADD_ON, "alone": ALONE}.items():
        (scrapy.folder / f"{name}.py").write_text(f"{settings}\n{QUIET}")
        scrapy.env["SCRAPY_SETTINGS_MODULE"] = name
        a.hits.clear()
        done = scrapy("runspider", "shop.py", "-a", f"home={a.url()}", "-O", "items.json")
        items = json.loads((scrapy.folder / "items.json").read_text())
        assert [item["at"] for item in items if item["score"]] == [a.url(), a.url("/heron")]
        assert "/heron" in a.fetched[1:3] and len(a.fetched) == 5, done.log
