"""A fetched page, as it is stored."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

FIELDS = (
    *("url", "score", "relevant", "title", "snippet", "matched", "depth", "parent", "anchor"),
    *("status", "fetched_at", "changed_at", "content_type", "language"),
    *("h1", "h2", "text", "links"),
)
"""The exported fields, short ones first."""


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

    number: int = 0
    """The page's place in the order of first fetches, from 1. The store gives it."""
    run: int = 0
    """Which start of the job last fetched the page."""
    hidden: str = ""
    """Why the page is not exported, if it is not: `duplicate`, `noindex` or `dropped`."""
    copy_of: str = ""
    """The URL of the page that a duplicate copies."""
    canonical: str = ""
    etag: str = ""
    last_modified: str = ""
    checks: int = 0
    changes: int = 0
    title_is_given: bool = True
    amended: dict[str, Any] | None = None
    """The item as a user's pipelines left it, if they changed it."""
    reply: Reply | None = None

    def fields(self) -> dict[str, Any]:
        """Return the page as it is exported."""
        if self.amended is not None:
            return self.amended
        return {name: getattr(self, name) for name in FIELDS}
