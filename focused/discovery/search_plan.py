"""When a running crawl searches again, for what, and which of the results it tries at once."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from focused.discovery.queries import QueryExpansion, first_queries
from focused.extract import Document, Link
from focused.net.urls import key_of
from focused.scorers import ScoredPage, Topic
from focused.store import Entry
from focused.store.searches import Search

# A run may make so many searches: some at once, one more for every few pages, and a most.
_FREE_SEARCHES, _PAGES_FOR_A_SEARCH, MOST_SEARCHES = 10, 10, 100
_MOST_REPEATS = 10
_RECENT_PAGES, _THIN_HARVEST, _ENOUGH_HOSTS = 20, 0.6, 4
# The pages between two searches: more after each, until one opens up a new host, and more while
# finds keep coming.
_LEAST_GAP, _MOST_GAP, _BACKOFF, _PATIENCE_WITH_FINDS = 5, 60, 2, 3
_MOST_IN_VAIN = 3
_GOOD_RESULTS_TO_GO_ON = 4
_NEW_WORDS = 2
# A result's confidence, by its title and snippet, that earns it a fetch on a host of each kind.
_ON_NEW_HOST, _ON_TRIED_HOST = 0.35, 0.7
_FEW_FINDS = _MOST_TRIES = 3


class Query(NamedTuple):
    text: str
    page: int = 1


@dataclass
class _Answer:
    """The latest page of a query's results."""

    query: Query
    results: set[int]
    promising: set[int] = field(default_factory=set)
    """The results that look relevant, or have proved so."""
    earlier_finds: int = 0


class SearchPlan:
    def __init__(
        self,
        topic: Topic,
        earlier: Sequence[Search],
        finds: Mapping[str, int],
        last_page: int,
        *,
        is_watch: bool = False,
    ) -> None:
        """`earlier` are the searches for this topic, and `finds` has each host that was asked."""
        self._topic, self._last_page, self._is_watch = topic, last_page, is_watch
        self._finds, self._tries = Counter(finds), Counter(dict.fromkeys(finds, 1))
        answered = {each.query: each for each in earlier if not each.failure}
        self._expansion = QueryExpansion(topic, answered)
        self._answers = [
            _Answer(Query(text, each.page), set(each.links), earlier_finds=each.relevant)
            for text, each in answered.items()
            if each.links and each.page < last_page
        ]
        # An example may lie behind a sign-in. If it is public, it lends its words as a page.
        typed = first_queries(topic, 0, with_examples=False)
        asked = {text.partition(" site:")[0] for text in answered}
        self._unasked = deque(Query(text) for text in typed if text not in asked)
        if is_watch:
            paid: Counter[str] = Counter()
            for each in earlier:
                paid[each.query] += each.relevant
            self._unasked = deque(Query(text) for text, _ in (+paid).most_common(_MOST_REPEATS))
        self._must_begin = not answered
        # Further pages go deeper, and other words go wider, so they take turns.
        self._sources = deque(
            [self._next_page, self._new_query, self._next_page, self._typed_query]
        )
        self._recent: deque[str] = deque(maxlen=_RECENT_PAGES)
        """For each of the latest pages its host if it was relevant, and else ""."""
        self._pages = self._searches = self._searched_at = self._in_vain = 0
        self._tried: set[int] = set()
        """The keys of the results that were fetched at once."""
        self._gap: float = _LEAST_GAP
        self._new_words = _NEW_WORDS

    def note_page(self, entry: Entry, page: ScoredPage, *, is_public: bool) -> None:
        """Learn from a page. Only a public one lends its words to queries."""
        self._pages += 1
        self._recent.append(entry.host if page.relevant else "")
        if page.relevant and not self._finds[entry.host] and entry.key in self._tried:
            self._gap = _LEAST_GAP
        self._finds[entry.host] += page.relevant
        self._tries[entry.host] = self._tries[entry.host] or 1
        for answer in self._answers if page.relevant else ():
            answer.promising |= answer.results & {entry.key}
        if is_public and page.document.kind == "content" and not self._is_watch:
            self._expansion.read(page, entry.host)

    def next_query(self, *, is_idle: bool = False) -> Query | None:
        """Return what to search for now, if anything. An idle crawl has no link left to fetch."""
        if self._is_watch:
            return self._unasked.popleft() if self._unasked else None
        allowed = min(_FREE_SEARCHES + self._pages // _PAGES_FOR_A_SEARCH, MOST_SEARCHES)
        is_due = self._in_vain < _MOST_IN_VAIN if is_idle else self._is_due()
        if not is_due or self._searches >= allowed:
            return None
        self._searched_at = self._pages
        self._must_begin = False
        for _ in range(len(self._sources)):
            self._sources.rotate(-1)
            if query := self._sources[-1]():
                self._searches += 1
                return query
        return None

    def note_results(
        self, query: Query, results: Sequence[Link], new: Sequence[Entry]
    ) -> list[Entry]:
        """Learn from a search, and return those of its `new` results to fetch at once.

        The strategy knows little of a host that has had no finds, so its best result is tried.
        """
        confidence = {
            key_of(link.url): self._topic.assess(_stand_in(link)).confidence for link in results
        }
        tried: dict[str, Entry] = {}
        for entry in sorted(new, key=lambda entry: -confidence[entry.key]):
            host, tries = entry.host, self._tries[entry.host]
            is_open = host not in tried and tries < _MOST_TRIES and self._finds[host] < _FEW_FINDS
            if is_open and confidence[entry.key] >= (_ON_TRIED_HOST if tries else _ON_NEW_HOST):
                self._tries[host] += 1
                tried[host] = entry
        if new and query.page < self._last_page:
            promising = {key for key, value in confidence.items() if value > 0.5}
            # A query that has paid for several pages is paged to its end first.
            place = 0 if query.page > 1 else len(self._answers)
            self._answers.insert(place, _Answer(query, set(confidence), promising))
        self._tried.update(entry.key for entry in tried.values())
        self._gap = min(self._gap * _BACKOFF, _MOST_GAP)
        self._in_vain = 0 if new else self._in_vain + 1
        if not results:  # some services want every word
            self._new_words = 1
        return list(tried.values())

    def _is_due(self) -> bool:
        """Whether finds have thinned out, or come from so few hosts that the crawl is slow."""
        finds, waited = [host for host in self._recent if host], self._pages - self._searched_at
        if len(finds) < _THIN_HARVEST * len(self._recent):
            return waited >= self._gap or self._must_begin
        is_narrow = len(set(finds)) < _ENOUGH_HOSTS
        return self._must_begin or (is_narrow and waited >= _PATIENCE_WITH_FINDS * self._gap)

    def _next_page(self) -> Query | None:
        for answer in self._answers:
            if len(answer.promising) + answer.earlier_finds >= _GOOD_RESULTS_TO_GO_ON:
                self._answers.remove(answer)
                return Query(answer.query.text, answer.query.page + 1)
        return None

    def _new_query(self) -> Query | None:
        text = self._expansion.next_query(self._new_words)
        return Query(text) if text else None

    def _typed_query(self) -> Query | None:
        return self._unasked.popleft() if self._unasked else None


def _stand_in(result: Link) -> Document:
    return Document(result.url, title=result.anchor, text=result.context)
