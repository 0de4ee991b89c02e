"""A crawl of the web on a simulated clock, with the real strategy, throttle and search plan."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, partial
from heapq import heappop, heappush, nsmallest
from types import SimpleNamespace
from typing import Any, NamedTuple

from benchmarks.harvest.walk import Walk
from benchmarks.openweb.web import LAST_PAGE, WebTask, search
from focused.discovery.queries import first_queries
from focused.discovery.search_plan import Query, SearchPlan
from focused.discovery.search_services import RESULTS
from focused.extract import Document, Link
from focused.frontier.queue import Throttle
from focused.frontier.scope import Scope
from focused.net.urls import host_of, key_of
from focused.scorers import ScoredPage
from focused.store.entry import Entry, State
from focused.store.searches import Search
from focused.strategies import TOP_PRIORITY, Strategy

SERVICE = "http://search.test/"

_DELAY, _LATENCY = 0.5, 0.04
_RICH, _REACHED, _HOSTS_IN_VIEW = 10, 5, 40
_refusal = cache(Scope().refusal)


class Figures(NamedTuple):
    harvest: float
    sites: float
    """Of the hosts with ten on-topic pages, the share on which five were found."""
    pace: float
    """Finds in the time of one delay."""
    precision: float
    recall: float


class WebWalk(Walk):
    def __init__(self, task: WebTask, strategy: Strategy, *, searches: bool) -> None:
        self._task, self._asked, self._relevant = task, list[str](), set[str]()
        self._now = 0.0
        self._ready_at: dict[str, float] = defaultdict(float)
        self._by_host: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        self._firsts: dict[str, tuple[int, int, int]] = {}
        self._plan: SearchPlan | None = None
        budget: Any = SimpleNamespace(ceiling=lambda: task.budget, uncounted=0)
        self._throttle = Throttle(budget, is_on=True)
        seeds = self._first_results(strategy) if searches else [task.front_page]
        super().__init__(strategy, partial(task.fetch, strategy.topic), seeds)

    def __iter__(self) -> Iterator[ScoredPage]:
        while len(self._asked) < self._task.budget and self._firsts:
            taken = self._take()
            self._now += _LATENCY
            for entry in taken:
                self._ready_at[entry.host] = self._now + _DELAY
                page = self.fetch(entry.url)
                if self._plan:
                    self._plan.note_page(entry, page, is_public=True)
                self.visit(entry, page)
                if page.relevant and "noindex" not in page.document.robots:
                    self._relevant.add(entry.url)
                yield page
            is_ready = self._ready_at[SERVICE] <= self._now
            if self._plan and is_ready and (query := self._plan.next_query()):
                self._search_again(self._plan, query)

    def figures(self) -> Figures:
        task = self._task
        found = task.on_topic.intersection(self._asked[: task.budget])
        right, called = found & self._relevant, self._relevant & set(self._asked[: task.budget])
        finds, pages = Counter(map(host_of, found)), Counter(map(host_of, task.on_topic))
        reached = [finds[host] >= _REACHED for host, count in pages.items() if count >= _RICH]
        return Figures(
            len(found) / task.budget,
            sum(reached) / len(reached),
            len(found) * _DELAY / (self._now + _DELAY),
            len(right) / max(len(called), 1),
            len(right) / max(len(found), 1),
        )

    def _take(self) -> list[Entry]:
        """Begin a turn with each host that is ready, for as long as the throttle lets them."""
        taken, rival = [], 0
        for host, (rank, _, key) in nsmallest(
            _HOSTS_IN_VIEW, self._firsts.items(), lambda it: it[1]
        ):
            if self._ready_at[host] <= self._now:
                if not self._throttle.permits(-rank, rival):
                    break
                taken.append(entry := self.entries[key])
                entry.state = State.TAKEN
                self._asked.append(entry.url)
                self._refresh(host)
            rival = max(rival, -rank)
        return taken

    def _first_results(self, strategy: Strategy) -> list[str]:
        urls, searches = list[str](), []
        for text, enough in first_queries(strategy.topic, RESULTS).items():
            if len(urls) < enough:
                new = [link.url for link in self._ask(Query(text)) if link.url not in urls]
                searches.append(Search(1, "", SERVICE, text, links=[*map(key_of, new)]))
                urls += new
        self._plan = SearchPlan(strategy.topic, searches, {}, LAST_PAGE)
        return urls[:RESULTS]

    def _search_again(self, plan: SearchPlan, query: Query) -> None:
        results, known = self._ask(query), set(self.entries)
        listing = Document(SERVICE, links=results, content_type="application/xml", kind="listing")
        self.visit(Entry(0, SERVICE, host_of(SERVICE)), self.strategy.topic.assess(listing))
        new = [self.entries[key] for key in sorted(self.entries.keys() - known)]
        for entry in plan.note_results(query, results, new):
            entry.offset = TOP_PRIORITY
            self._store(entry)

    def _ask(self, query: Query) -> list[Link]:
        self._asked.append(SERVICE)
        self._ready_at[SERVICE] = self._now + _DELAY
        return search(*query)

    def _follows(self, link: Link) -> bool:
        return not link.nofollow and not _refusal(link.url)

    def _store(self, entry: Entry) -> None:
        super()._store(entry)
        heappush(self._by_host[entry.host], (-entry.rank, self._arrival[entry.key], entry.key))
        self._refresh(entry.host)

    def _refresh(self, host: str) -> None:
        heap = self._by_host[host]
        while heap and not self._is_current(heap[0]):
            heappop(heap)
        if heap:
            self._firsts[host] = heap[0]
        else:
            self._firsts.pop(host, None)
