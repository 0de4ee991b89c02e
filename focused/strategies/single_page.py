"""Ask a strategy about one page, with no crawl behind it."""

from collections.abc import Iterable

from focused.extract import Link
from focused.net.urls import host_of, key_of
from focused.scorers import ScoredPage
from focused.store import Entry, State
from focused.strategies import Strategy, Visit


class _NoEntries:
    def get(self, keys: Iterable[int]) -> dict[int, Entry]:
        return {}

    def best(self, count: int) -> list[Entry]:
        return []

    def sample(self, count: int) -> list[Entry]:
        return []


def rate_links(strategy: Strategy, page: ScoredPage, depth: int = 0) -> list[tuple[Link, int]]:
    """Return a page's links with the priorities that they get when all are new."""
    url = page.document.url
    leads = [
        (link, Entry(key_of(link.url), link.url, host_of(link.url), depth + 1, url, link.anchor))
        for link in page.document.links
    ]
    own = Entry(key_of(url), url, host_of(url), depth, state=State.TAKEN)
    for _ in strategy.observe(Visit(page, own, leads, _NoEntries())) or ():
        pass  # a strategy may be a generator
    return [(link, entry.priority) for link, entry in leads]
