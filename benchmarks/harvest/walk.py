"""A crawl with no network and no store: a real strategy, and a frontier in memory."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count

from focused.extract import Link
from focused.judges.relevance import first_verdict
from focused.net.urls import host_of, key_of
from focused.scorers import ScoredPage
from focused.store.entry import Entry, State
from focused.strategies import TOP_PRIORITY, Strategy, Visit
from focused.verdict import Rules

_key_of = lru_cache(maxsize=200_000)(key_of)


class Walk:
    """Yields the pages in the order of fetching. It is the strategy's `Entries` too."""

    def __init__(
        self, strategy: Strategy, fetch: Callable[[str], ScoredPage], seeds: Iterable[str]
    ) -> None:
        self.strategy = strategy
        self.entries: dict[int, Entry] = {}
        self.writes = 0
        self.fetch = fetch
        self._arrival: dict[int, int] = {}
        self._arrivals = count()
        self._heap: list[tuple[int, int, int]] = []
        self._unsampled: list[Entry] = []
        for url in seeds:
            self._store(Entry(key_of(url), url, host_of(url), offset=2 * TOP_PRIORITY))

    def __iter__(self) -> Iterator[ScoredPage]:
        while self._heap:
            if self._is_current(item := heappop(self._heap)):
                entry = self.entries[item[2]]
                entry.state = State.TAKEN
                self.visit(entry, page := self.fetch(entry.url))
                yield page

    def visit(self, entry: Entry, page: ScoredPage) -> None:
        """Show the strategy a page, give the page its verdict, and store its links."""
        leads = self._leads(page, entry)
        visit = Visit(page, entry, leads, self)
        for _ in self.strategy.prepare(visit):
            pass
        changed = list(self.strategy.observe(visit))
        verdict = first_verdict(page, Rules(), self.strategy.confidence(visit))
        page.relevant, page.confidence = verdict.relevant, verdict.confidence
        self.store([*(lead for _, lead in leads if lead.state is State.NEW), *changed])
        entry.state = State.FETCHED

    def get(self, keys: Iterable[int]) -> dict[int, Entry]:
        return {key: self.entries[key] for key in keys if key in self.entries}

    def best(self, count: int) -> list[Entry]:
        found: dict[Entry, tuple[int, int, int]] = {}
        while self._heap and len(found) < count:
            if self._is_current(item := heappop(self._heap)):
                found[self.entries[item[2]]] = item
        for item in found.values():
            heappush(self._heap, item)
        return list(found)

    def sample(self, count: int) -> list[Entry]:
        pool = self._unsampled or self._waiting()
        self._unsampled = pool[count:]
        return [entry for entry in pool[:count] if entry.is_open]

    def store(self, entries: Iterable[Entry]) -> None:
        """Let new entries wait, and move others to where their priorities put them."""
        for entry in dict.fromkeys(entries):
            self._store(entry)

    def _is_current(self, item: tuple[int, int, int]) -> bool:
        entry = self.entries[item[2]]
        return entry.is_open and item[0] == -entry.rank

    def _follows(self, link: Link) -> bool:
        return not link.nofollow

    def _waiting(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.state is State.WAITING]

    def _leads(self, page: ScoredPage, parent: Entry) -> list[tuple[Link, Entry]]:
        leads: dict[int, tuple[Link, Entry]] = {}
        for link in page.document.links:
            key, url = _key_of(link.url), link.url
            if key == parent.key or not self._follows(link):
                continue
            entry = self.entries.get(key) or Entry(
                key, url, host_of(url), parent.depth + 1, parent.url, link.anchor
            )
            leads.setdefault(key, (link, entry))
        return list(leads.values())

    def _store(self, entry: Entry) -> None:
        self.writes += 1
        if entry.state is State.NEW:
            entry.state = State.WAITING
            self.entries[entry.key] = entry
            self._arrival[entry.key] = next(self._arrivals)
        heappush(self._heap, (-entry.rank, self._arrival[entry.key], entry.key))
