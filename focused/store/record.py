"""A fetched page, as it is stored."""

import time
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from itertools import zip_longest
from typing import Any, NamedTuple

from focused.extract import Document, Link
from focused.store.bodies import Reply
from focused.verdict import UNREAD, Facts, Judge, Judgment, Rules, verdict_on

FACTS = tuple(each.name for each in fields(Facts)[1:])
"""The columns that a verdict rests on."""
AWAITED, NOBODY = "awaited", "none"
"""Stand for the reader of an open cell, in a job that has one and in a job that has none."""


def timestamp(seconds: float | None = None) -> str:
    """Return a moment, by default this one, in ISO 8601. Such strings sort by time."""
    moment = time.time() if seconds is None else max(seconds, 0)
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


class Stub(NamedTuple):
    """The short columns of a page, by which it is chosen, ordered and counted."""

    id: int
    key: int
    number: int
    url: str
    site: str
    score: float
    confidence: float
    relevant: bool
    mark: str
    kind: str
    status: str
    changed_at: str
    news_run: int
    hidden: str
    published: str
    reason: str


class Cell(NamedTuple):
    """What a page gives for one of a user's columns."""

    digest: int
    """That of the column."""
    value: Any = None
    quote: str = ""
    reader: str = ""
    """The name of the reader that was asked, `AWAITED` or `NOBODY`. Empty if none is needed."""
    is_filled: bool = True
    """False until the page's markup has been tried."""

    @property
    def is_open(self) -> bool:
        """Whether the column's question is yet to be asked."""
        return self.reader in (AWAITED, NOBODY)


@dataclass(slots=True)
class Record:
    """The attributes up to `reply` are columns. Those from `url` to `KW_ONLY` are exported.

    Only `settle` sets the attributes of a `Verdict`.
    """

    key: int
    """The key of the page's entry."""
    url: str
    score: float = 0.0
    relevant: bool = False
    title: str = ""
    snippet: str = ""
    matched: list[str] = field(default_factory=list)
    depth: int = 0
    parent: str = ""
    anchor: str = ""
    status: str = "new"
    fetched_at: str = ""
    changed_at: str = ""
    content_type: str = ""
    language: str = ""
    h1: list[str] = field(default_factory=list)
    h2: list[str] = field(default_factory=list)
    text: str = ""
    links: list[str] = field(default_factory=list)
    kind: str = "content"
    confidence: float = 0.0
    headline: str = ""
    published: str = ""
    author: str = ""
    description: str = ""
    tags: list[str] = field(default_factory=list)
    site: str = ""
    canonical: str = ""
    mark: str = ""
    reason: str = ""
    evidence: str = ""
    license: str = ""
    reserved: bool = False

    _: KW_ONLY
    number: int = 0
    """The page's place in the order of first fetches, from 1. The store gives it."""
    run: int = 0
    """Which start of the job last fetched the page."""
    news_run: int = 0
    """The run that last found the page new, changed or gone."""
    extractor: int = 0
    """The version of the extractor that gave `text`. 0 is the first release's."""
    hidden: str = ""
    margins: str = ""
    copy_of: str = ""
    """The URL of the page that a duplicate copies."""
    etag: str = ""
    last_modified: str = ""
    checks: int = 0
    changes: int = 0
    title_is_given: bool = True
    anchors: list[str] = field(default_factory=list)
    """The text of each of `links`."""
    nofollow_links: list[str] = field(default_factory=list)
    """Those of `links` that have `rel="nofollow"`."""
    is_nofollow: bool = False
    """True if the page's robots directives forbid following any of its links."""
    amended: dict[str, Any] | None = None
    """What a user's pipelines changed in the page's item, as `amendment` gives it."""
    items: list[dict[str, Any]] = field(default_factory=list)
    """The items that a user's own spider made of the page."""
    reply: Reply | None = field(default=None, compare=False)
    """The body to store with the page. `Store.bodies` gives it back."""
    cells: dict[str, Cell] = field(default_factory=dict, compare=False)
    """The cells of the job's columns, by name."""
    judgments: dict[Judge, Judgment] = field(default_factory=dict, compare=False)
    """The judgments to store with the page. A page that is read from the store has none."""

    def settle(self, rules: Rules) -> None:
        """Take the verdict that follows from `judgments`."""
        facts = Facts(self.judgments, *(getattr(self, name) for name in FACTS))
        for name, value in verdict_on(facts, rules)._asdict().items():
            setattr(self, name, value)

    @property
    def is_pending(self) -> bool:
        """Whether the page waits for the reader, for its verdict or for a cell."""
        is_asked = self.relevant and self.status != "gone"
        awaits_answer = is_asked and any(cell.reader == AWAITED for cell in self.cells.values())
        return self.reason == UNREAD.reason or awaits_answer

    @property
    def may_give_way(self) -> bool:
        """Whether the page names another as canonical, which may yet be fetched and replace it."""
        return self.canonical not in ("", self.url)

    def cell(self, name: str) -> Cell:
        return self.cells.get(name) or Cell(0, is_filled=False)

    def has_other_cells(self, other: "Record") -> bool:
        """Whether the markup of two pages, or of two versions of one, gives different values."""
        pairs = ((cell, other.cell(name)) for name, cell in self.cells.items())
        return any(
            (None if one.reader else one.value) != (None if two.reader else two.value)
            for one, two in pairs
            if one.is_filled and two.is_filled and one.digest == two.digest
        )

    def document(self) -> Document:
        """Return the page as it was extracted, as far as that is stored."""
        shared = {each.name for each in fields(Document)} & {each.name for each in fields(self)}
        document = Document(**{name: getattr(self, name) for name in shared - {"links"}})
        nofollow = set(self.nofollow_links)
        document.links = [
            Link(url, anchor, nofollow=url in nofollow)
            for url, anchor in zip_longest(self.links, self.anchors, fillvalue="")
        ]
        document.robots = frozenset({"nofollow"} if self.is_nofollow else ())
        return document

    def fields(self) -> dict[str, Any]:
        """Return the page as it is exported.

        A value that a pipeline gave holds until the one that it replaced is revised.
        """
        exported = self._own_fields()
        if self.amended:
            for name in self.amended["removed"]:
                exported.pop(name, None)
            replaced = self.amended["replaced"]
            for name, value in self.amended["values"].items():
                if name not in replaced or replaced[name] == exported.get(name):
                    exported[name] = value
            if self.mark:
                exported |= {"mark": self.mark, "relevant": self.relevant}
        return exported

    def amendment(self, item: Mapping[str, Any]) -> dict[str, Any] | None:
        """Return how an item differs from this page's fields, if it does."""
        own = self._own_fields()
        values = {name: new for name, new in item.items() if name not in own or own[name] != new}
        removed = [name for name in own if name not in item]
        replaced = {name: own[name] for name in values if name in own}
        amended = {"values": values, "replaced": replaced, "removed": removed}
        return amended if values or removed else None

    def _own_fields(self) -> dict[str, Any]:
        cells = {name: cell.value for name, cell in self.cells.items()}
        return {name: getattr(self, name) for name in FIELDS} | cells


FIELDS = tuple(each.name for each in fields(Record)[1:] if not each.kw_only)
"""The exported fields. New ones go last, so that a CSV's columns keep their places."""
OPTIONAL_FIELDS = ("markdown", "diff", "hash", "chunks", "data", "quotes", "entities", "statements")
"""The fields that a feed gets only if it names them."""

LONG_COLUMNS = (
    "h1",
    "h2",
    "text",
    "links",
    "anchors",
    "nofollow_links",
    "amended",
    "items",
)
"""The columns of `contents`. The others are in `pages`."""
SHORT_COLUMNS = tuple(
    each.name
    for each in fields(Record)
    if each.name not in (*LONG_COLUMNS, "cells", "judgments", "reply")
)
