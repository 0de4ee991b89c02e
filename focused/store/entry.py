"""A URL that the crawl knows of: one row of the frontier."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

_LARGEST_OFFSET = 10**14  # so that no rank reaches the next precedence in `links.sort_key`


class LinkKind(IntEnum):
    """What an entry's URL is to the crawl. The numbers are part of the store's format."""

    LINK = 0
    SEED = 1
    SITEMAP = 2
    FEED = 3


class State(IntEnum):
    """Where an entry stands. The numbers are part of the store's format."""

    NEW = -1  # just found, and not stored yet
    WAITING = 0
    TAKEN = 1  # being fetched
    FETCHED = 2
    SKIPPED = 3
    PUT_OFF = 4  # failed for a cause that may pass, so the next run tries again
    ALIAS = 5  # the target of another entry's redirect
    BACKLOG = 6  # known before this watch run, so it waits for an ordinary run


@dataclass(slots=True, eq=False)
class Entry:
    """Revisits are fetched first, then seeds, then redirects' targets, sitemaps and feeds, then
    ordinary links. Within each of these groups, the highest `rank` goes first."""

    key: int
    """The hash of the normalised URL that the entry was found under."""
    url: str
    """The URL to fetch: as it was linked, or where its redirects have led so far."""
    host: str
    depth: int = 0
    parent: str = ""
    anchor: str = ""
    state: State = State.NEW
    priority: int = 0
    """What the strategy gave."""
    offset: int = 0
    """What a user's code added. It stays when the strategy changes its mind."""
    evidence: Any = None
    """The strategy's notes, stored with the entry: numbers, strings, bytes, lists and dicts."""
    retries: int = 0
    redirects: int = 0
    revisit: bool = False
    """True if the page is stored already, and is to be checked for changes."""
    request: bytes | None = None
    """What a Scrapy request held beyond its URL, if anything."""
    kind: LinkKind = LinkKind.LINK
    published: str = ""
    """The date that a feed or sitemap gave, in ISO 8601. It serves if the page gives none."""
    linked_url: str = ""
    """The URL that the entry was found under, once a redirect has changed `url`."""
    watch: dict[str, Any] | None = None
    """What watch runs have noted of the entry, such as how often it had news."""
    reason: str = ""
    """Why the entry was skipped or put off."""

    @property
    def rank(self) -> int:
        """`priority + offset`. Setting it changes `offset`."""
        return self.priority + self.offset

    @rank.setter
    def rank(self, rank: int) -> None:
        self.offset = max(-_LARGEST_OFFSET, min(rank - self.priority, _LARGEST_OFFSET))

    @property
    def is_open(self) -> bool:
        """Whether the entry is still to be fetched, so that its priority matters."""
        return self.state <= State.WAITING
