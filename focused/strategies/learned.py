"""The strategy that learns during the crawl. docs/strategies.md tells how."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from focused.scorers import ScoredPage, Topic
from focused.store.entry import Entry, State
from focused.strategies import evidence, signals, vocabulary
from focused.strategies.base import TOP_PRIORITY, Entries, Strategy, Visit
from focused.strategies.glossary import Glossary
from focused.strategies.intake import Intake
from focused.strategies.memory import Memory
from focused.strategies.relevance import judge_pages, recent_success
from focused.strategies.table import Floats, Ints, logistic
from focused.strategies.template import Templates
from focused.strategies.weights import Signals, shipped_weights
from focused.strategies.wording import Wording

_VERSION = 1
_PAGES_BEFORE_EXPLORING = 20
_PAGES_BEFORE_REGRESSION = 20
# Every page is followed by a review at first, every second one after 150 pages, and so on.
_PAGES_PER_SLOWDOWN, _LONGEST_PAUSE = 150, 16
_REVIEWS_PER_REGRESSION = 4
_FRONT, _MOVERS, _RECALLED = 20, 20, 40
_NOTABLE_CHANGE = 0.15
_SURELY_NOT, _SURELY = 0.25, 0.55


class Learned(Strategy):
    """Judges each fetched page, and rates each waiting link by all that is known by then."""

    gives_chances = True

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self.weights = shipped_weights()
        self.templates = Templates()
        self.pages_seen = self._reviews = self._next_review = 0
        self._wording = Wording(topic)
        self._glossary = Glossary()
        self._use(Memory())
        self._intake.add_examples()

    def observe(self, visit: Visit) -> Iterable[Entry]:
        memory, leads = self.memory, [entry for _, entry in visit.leads]
        if _is_sitemap(visit.page):
            vocabulary.weigh_topic(memory)
            changed = self._rate_leads(self._intake.add_entries(leads), leads)
        else:
            changed = self._learn_from(visit, leads)
        if memory.is_full:
            self._forget()
        return changed

    def link_signals(self, links: Ints, first_page: int = 0) -> tuple[Signals, Signals]:
        """Return what words and what the graph say of some links. Earlier lists stay as noted."""
        words = signals.word_signals(self.memory, links)
        signals.survey_lists(self.memory, first_page)
        return words, signals.graph_signals(self.memory, links)

    def log_odds(self, links: Ints, of_links: Signals) -> Floats:
        """Blend two models: one that looks for a way to the topic, and one that gathers it."""
        success, weigh = recent_success(self.memory), self.weights.weigh
        record, novelty = signals.host_signal(self.memory, links)
        explores = self.pages_seen >= _PAGES_BEFORE_EXPLORING
        return (
            (1 - success) * weigh("seeking", of_links)
            + success * weigh("gathering", of_links)
            + weigh("host", {"record": record, "novelty": novelty * explores})
        )

    def learned_words(self) -> list[tuple[str, float]]:
        return self._glossary.best_words(self.memory)

    def snapshot(self) -> Any:
        return {
            "learned": _VERSION,
            "clock": [self.pages_seen, self._reviews, self._next_review],
            "memory": self.memory.dump(),
            "templates": self.templates.dump(),
            "glossary": dict(self._glossary),
        }

    def restore(self, snapshot: Any) -> None:
        if not isinstance(snapshot, dict) or snapshot.get("learned") != _VERSION:
            return
        # Without a usable snapshot the entries' evidence still carries the crawl on.
        with suppress(KeyError, TypeError, ValueError):
            self._use(Memory.load(snapshot["memory"]))
            self.pages_seen, self._reviews, self._next_review = snapshot["clock"]
            self.templates.load(snapshot["templates"])
            self._glossary.update(snapshot["glossary"])

    def _use(self, memory: Memory) -> None:
        self.memory = memory
        self._intake = Intake(self.topic, memory, self._wording)

    def _learn_from(self, visit: Visit, leads: list[Entry]) -> list[Entry]:
        memory, page = self.memory, visit.page
        template = self.templates.learn(visit.entry.host, page.document.text)
        self._intake.add_page(page, visit.entry, template, self._verdict(page))
        numbers = self._intake.add_leads(visit.leads)
        self.pages_seen += 1
        if is_review := self.pages_seen >= self._next_review:
            vocabulary.weigh_topic(memory)
        judge_pages(memory, self.weights, memory.given if is_review else len(memory.pages) - 1)
        self._note_relevance(visit, float(memory.pages.relevance[-1]))
        if is_review:
            return self._review(visit.entries, numbers, leads)
        return self._rate_leads(numbers, leads)

    def _verdict(self, page: ScoredPage) -> float | None:
        """Return the page's relevance if the scorer has the last word on it."""
        if self.topic.scorer_name not in ("keyword", "tfidf", "classifier"):
            return 0.95 if page.relevant else page.score / 2
        is_excluded = not page.score and self.topic.query and self.topic.query.exclusions
        return 0.0 if is_excluded else None

    def _note_relevance(self, visit: Visit, relevance: float) -> None:
        page, terms = visit.page, self.memory.terms
        evidence.keep_relevance(visit.entry, relevance)
        host = self.memory.links.host[self.memory.pages.link[-1]]
        terms.fetched[host] += 1
        terms.on_topic[host] += relevance
        if self.topic.scorer_name in ("tfidf", "classifier") and page.score:
            may_add = not self.topic.counter_examples  # they have set the scorer's threshold
            page.relevant = (
                relevance > _SURELY_NOT if page.relevant else may_add and relevance > _SURELY
            )
        if relevance > _SURELY_NOT:
            self._glossary.read(page, self.memory)

    def _rate_leads(self, numbers: Ints, leads: Sequence[Entry]) -> list[Entry]:
        """Rate one page's links, with what was learned up to the last review."""
        links = np.unique(numbers)
        words, graph = self.link_signals(links, len(self.memory.pages) - 1)
        priorities = self._priorities(links, words | graph)
        return self._write(links, priorities, graph, self._worth_writing(links, priorities, leads))

    def _review(self, entries: Entries, numbers: Ints, leads: Sequence[Entry]) -> list[Entry]:
        """Learn from all pages in memory, and rate all links in it again."""
        memory = self.memory
        self._reviews += 1
        pause = min(1 + self.pages_seen // _PAGES_PER_SLOWDOWN, _LONGEST_PAUSE)
        self._next_review = self.pages_seen + pause
        # Links that are forgotten, or are another worker's, come back in turn.
        recalled = entries.best(_RECALLED) if self._reviews % 2 else entries.sample(_RECALLED)
        self._intake.add_entries([e for e in recalled if e.key not in memory.link_numbers])
        vocabulary.weigh_words(memory)
        is_due = self._reviews % _REVIEWS_PER_REGRESSION == 0
        if is_due and self.pages_seen >= _PAGES_BEFORE_REGRESSION:
            vocabulary.regress_outcomes(memory)

        links = np.arange(len(memory.links))
        words, graph = self.link_signals(links)
        priorities = self._priorities(links, words | graph)
        due = self._worth_writing(links, priorities, [*leads, *recalled])
        keys = [memory.keys[link] for link in self._misplaced(priorities, pause).tolist()]
        found = entries.get(keys) if keys else {}
        at_hand = {entry.key: entry for entry in leads}
        for key in keys:
            if (entry := at_hand.get(key) or found.get(key)) and entry.is_open:
                due.append(entry)
            else:
                memory.links.is_open[memory.link_numbers[key]] = False
        return self._write(links, priorities, graph, list(dict.fromkeys(due)))

    def _misplaced(self, priorities: Ints, pause: int) -> Ints:
        """Return the links that are or should be at the front, and those that moved most."""
        waiting = np.flatnonzero(self.memory.links.is_open)
        new, stored = priorities[waiting], self.memory.links.priority[waiting]
        front = np.sort(new)[-(_FRONT + 2 * pause) :].min(initial=TOP_PRIORITY)
        change = np.abs(new - stored)
        is_due = np.maximum(new, stored) >= front
        is_due[np.argsort(-change, kind="stable")[: _MOVERS * pause]] = True
        due = np.flatnonzero(is_due & (change > 0))
        return waiting[due[np.argsort(-np.maximum(new, stored)[due], kind="stable")[:1000]]]

    def _priorities(self, links: Ints, of_links: Signals) -> Ints:
        return np.rint(logistic(self.log_odds(links, of_links)) * TOP_PRIORITY).astype(np.int64)

    def _worth_writing(
        self, links: Ints, priorities: Ints, entries: Sequence[Entry]
    ) -> list[Entry]:
        waiting = [entry for entry in entries if entry.is_open]
        rated = priorities[self._places(links, waiting)].tolist()
        return [
            entry
            for entry, priority in zip(waiting, rated, strict=True)
            if entry.state is State.NEW
            or abs(priority - entry.priority) > _NOTABLE_CHANGE * (entry.priority + 20)
        ]

    def _write(
        self, links: Ints, priorities: Ints, graph: Signals, entries: list[Entry]
    ) -> list[Entry]:
        places = self._places(links, entries)
        self.memory.links.priority[links[places]] = priorities[places]
        rows = zip(entries, priorities[places].tolist(), signals.pack(graph, places), strict=True)
        for entry, priority, packed in rows:
            entry.priority = priority
            evidence.keep_signals(entry, packed)
        return entries

    def _places(self, links: Ints, entries: Sequence[Entry]) -> Ints:
        return np.searchsorted(links, [self.memory.link_numbers[entry.key] for entry in entries])

    def _forget(self) -> None:
        """Make room. A link that loses parents carries on what they said."""
        memory = self.memory
        waiting = np.flatnonzero(memory.links.is_open)
        packed = signals.pack(signals.graph_signals(memory, waiting), np.arange(len(waiting)))
        memory.carried = dict(
            zip(map(memory.keys.__getitem__, waiting.tolist()), packed, strict=True)
        )
        memory.forget()


def _is_sitemap(page: ScoredPage) -> bool:
    return page.document.content_type == "application/xml" and not page.document.text
