"""Real sites as one web. Their outbound links are their authors', but the targets are modelled.

A quarter of a post's citations lead to a post on its topic, and a quarter to any post. All other
outbound links lead to a dictionary's pages, which are on no topic.
"""

import html
import re
import sqlite3
import tomllib
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from zlib import crc32

from benchmarks.harvest.pages import scored_page
from benchmarks.testweb import Site, Task
from benchmarks.testweb.sites import load_site
from focused.extract import Link
from focused.net.urls import host_of
from focused.scorers import ScoredPage, Topic

SUITES = ("tuning", "unseen")
RESULTS, LAST_PAGE = 10, 5

_WIKIPEDIA = re.compile(r"https?://en\.wikipedia\.org(?=/wiki/)")
_NOT_PROSE = re.compile(r"<(head|script|style|nav|aside|footer)\b.*?</\1>|<[^>]*>", re.S | re.I)
_TITLE = re.compile(r"<title[^>]*>(.*?)</title>", re.S | re.I)
_ONE_INDEXED_IN = 6


@dataclass(frozen=True)
class WebTask(Task):
    front_page: str = ""
    """Where a crawl starts if it does not search."""

    def read(self, url: str) -> bytes:
        site = self._sites.get(host_of(url))
        if site and (page := site.read(url.removeprefix(site.origin))):
            return page
        elsewhere = load_site("foldoc")
        return elsewhere.read(_pick(_paths(elsewhere), url)) or b""

    def fetch(self, topic: Topic, url: str) -> ScoredPage:
        """Return a scored page whose outbound links have their modelled targets."""
        page = scored_page(self, topic, url)
        page.document = copy(page.document)
        page.document.links = [self._aimed(link, url) for link in page.document.links]
        return page

    @cached_property
    def _sites(self) -> dict[str, Site]:
        return {host_of(site.origin + "/"): site for site in self.starts}

    @cached_property
    def _like_posts(self) -> list[str]:
        return sorted(self.on_topic.intersection(blog_posts()))

    def _aimed(self, link: Link, source: str) -> Link:
        if _WIKIPEDIA.match(link.url):
            return replace(link, url=_WIKIPEDIA.sub(load_site("schools").origin, link.url))
        is_citation = link.in_content and "?" not in link.url and source in blog_posts()
        lot = crc32(link.url.encode()) % 4
        if not is_citation or lot > 1 or host_of(link.url) in self._sites:
            return link
        posts = self._like_posts if lot and source in self.on_topic else _sorted_posts()
        target = _pick(posts, f"to {link.url}")
        return link if host_of(target) == host_of(source) else replace(link, url=target)


def load_web_tasks(suite: str, only: str = "") -> list[WebTask]:
    """Return the suite's tasks whose names match a regular expression."""
    starts = dict.fromkeys([*_blogs().values(), load_site("schools")], "/")
    return [
        WebTask(
            name,
            starts,
            query="",
            sentence=spec["sentence"],
            on_topic=frozenset(
                site.origin + path for site in starts for path in site.labelled(spec["label"])
            ),
            front_page=_blogs()[spec["seed"]].origin + "/",
        )
        for name, spec in _specs()[suite].items()
        if re.search(only, name)
    ]


@cache
def search(query: str, page: int) -> list[Link]:
    """Return a page of the results of a service that knows a sixth of the labelled pages."""
    words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
    rows = _index().execute(
        "SELECT url, title, snippet(pages, 2, '', '', '…', 30) FROM pages(?) "
        "ORDER BY bm25(pages, 0, 4, 1) LIMIT ? OFFSET ?",
        (words, RESULTS, RESULTS * (page - 1)),
    )
    return [Link(*row) for row in rows]


@cache
def blog_posts() -> frozenset[str]:
    return frozenset(
        site.origin + path for site in _blogs().values() for path in site.labelled(".")
    )


@cache
def _index() -> sqlite3.Connection:
    index = sqlite3.connect(":memory:")
    index.execute(
        "CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, title, text, tokenize=porter)"
    )
    for site in [*_blogs().values(), load_site("schools")]:
        for path in sorted(site.labelled("."))[::_ONE_INDEXED_IN]:
            page = site.file(path).read_text("utf-8")
            parts = "".join(_TITLE.findall(page)[:1]), _NOT_PROSE.sub(" ", page)
            title, text = (" ".join(html.unescape(part).split()) for part in parts)
            index.execute("INSERT INTO pages VALUES (?, ?, ?)", (site.origin + path, title, text))
    return index


@cache
def _specs() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("tasks.toml").read_text("utf-8"))


@cache
def _blogs() -> dict[str, Site]:
    return {name: load_site(name, is_open=True) for name in _specs()["sites"]}


@cache
def _paths(site: Site) -> list[str]:
    return sorted(site.labels)


@cache
def _sorted_posts() -> list[str]:
    return sorted(blog_posts())


def _pick(among: list[str], by: str) -> str:
    return among[crc32(by.encode()) % len(among)]
