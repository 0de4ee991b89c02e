"""A URL that the crawl knows of: one row of the frontier."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

# What the crawler adds to a priority, so that some entries go before any ordinary link.
REDIRECT_OFFSET = 10**7
SEED_OFFSET = 10**12
REVISIT_OFFSET = 10**15

SITEMAP = "(sitemap)"
"""The anchor of an entry that is a sitemap, which tells it from a seed."""


class State(IntEnum):
    """Where an entry stands. The numbers are part of the store's format."""

    NEW = -1  # just found, and not stored yet
    WAITING = 0
    TAKEN = 1  # being fetched
    FETCHED = 2
    SKIPPED = 3
    PUT_OFF = 4  # failed for a cause that may pass, so the next run tries again
    ALIAS = 5  # the target of another entry's redirect


@dataclass(slots=True, eq=False)
class Entry:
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
    """What the strategy gave. Entries are fetched in order of `priority + offset`."""
    offset: int = 0
    """What others added: a user's code, or the crawler for seeds, redirects and revisits."""
    evidence: Any = None
    """The strategy's notes, stored with the entry: numbers, strings, bytes, lists and dicts."""
    retries: int = 0
    redirects: int = 0
    revisit: bool = False
    """True if the page is stored already, and is to be checked for changes."""
    request: bytes | None = None
    """What a Scrapy request held beyond its URL, if anything."""
    reason: str = ""
    """Why the entry was skipped or put off."""

    @property
    def is_open(self) -> bool:
        """Whether the entry is still to be fetched, so that its priority matters."""
        return self.state <= State.WAITING
