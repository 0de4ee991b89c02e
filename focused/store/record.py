"""A fetched page, as it is stored."""

from dataclasses import KW_ONLY, dataclass, field, fields
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Any

from focused.extract import Document, Link


def timestamp(seconds: float | None = None) -> str:
    """Return a moment, by default this one, in ISO 8601. Such strings sort by time."""
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(max(seconds, 0), UTC)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(slots=True)
class Reply:
    """What the server sent, after decompression and without cookies. Kept only when asked for."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes


@dataclass(slots=True)
class Record:
    """Each attribute but `mark` is a column. Those from `url` to `KW_ONLY` are exported."""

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
    """The user's verdict: `yes`, `no` or empty. A page is read with `relevant` set by it."""

    _: KW_ONLY
    number: int = 0
    """The page's place in the order of first fetches, from 1. The store gives it."""
    run: int = 0
    """Which start of the job last fetched the page."""
    news_run: int = 0
    """The run that last found the page new, changed or gone."""
    extractor: int = 0
    """The version of the extractor that gave `text`. 0 is the first release's."""
    digest: int = 0
    """A hash of the text as a later extractor read it, if one has checked the page."""
    hidden: str = ""
    """Why the page is not exported: `duplicate`, `noindex`, `dropped`, `blocked` or empty."""
    copy_of: str = ""
    """The URL of the page that a duplicate copies."""
    etag: str = ""
    last_modified: str = ""
    checks: int = 0
    changes: int = 0
    title_is_given: bool = True
    anchors: list[str] = field(default_factory=list)
    """The text of each of `links`. The first release kept none."""
    nofollow_links: list[str] = field(default_factory=list)
    """Those of `links` that have `rel="nofollow"`."""
    is_nofollow: bool = False
    """True if the page's robots directives forbid following any of its links."""
    amended: dict[str, Any] | None = None
    """The item as a user's pipelines left it, if they changed it."""
    items: list[dict[str, Any]] = field(default_factory=list)
    """The items that a user's own spider made of the page."""
    reply: Reply | None = None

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
        """Return the page as it is exported."""
        exported = self.amended
        if exported is None:
            exported = {name: getattr(self, name) for name in FIELDS}
        if self.mark:
            exported = exported | {"mark": self.mark, "relevant": self.mark == "yes"}
        return exported


FIELDS = tuple(each.name for each in fields(Record)[1:] if not each.kw_only)
"""The exported fields. New ones go last, so that a CSV's columns keep their places."""

LONG_COLUMNS = (
    "h1",
    "h2",
    "text",
    "links",
    "anchors",
    "nofollow_links",
    "amended",
    "items",
    "reply",
)
"""The columns of `contents`. The others are in `pages`."""
SHORT_COLUMNS = tuple(
    each.name for each in fields(Record) if each.name not in (*LONG_COLUMNS, "mark")
)

_MARK = "(SELECT mark FROM marks WHERE marks.key = pages.key)"
_IS_BLOCKED = (
    "EXISTS (SELECT 1 FROM blocked "
    "WHERE substr('.' || site, length(site) - length(host) + 1) = '.' || host)"
)
PAGES = f"""(
    SELECT id, {", ".join(name for name in SHORT_COLUMNS if name not in ("relevant", "hidden"))},
        coalesce({_MARK}, '') AS mark,
        CASE {_MARK} WHEN 'yes' THEN 1 WHEN 'no' THEN 0 ELSE relevant END AS relevant,
        CASE WHEN hidden = '' AND {_IS_BLOCKED} THEN 'blocked' ELSE hidden END AS hidden
    FROM pages
) pages"""
"""`pages` as the user has steered it: marks overrule `relevant`, and blocked sites are hidden.

Every reader selects from this. The table itself keeps the crawler's own verdicts, so that a
mark or a block can be taken back.
"""
