"""The strategy that learns during the crawl. docs/strategies.md tells how."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from threading import Thread
from typing import Any

import numpy as np

from focused.scorers import ScoredPage, Topic
from focused.steps import LINKS_IN_A_STEP, in_parts
from focused.store.entry import Entry, State
from focused.strategies import evidence, signals, vocabulary
from focused.strategies.glossary import Glossary
from focused.strategies.intake import Intake
from focused.strategies.memory import Memory
from focused.strategies.ratings import Ratings
from focused.strategies.relevance import judge_pages, recent_success
from focused.strategies.strategy import Entries, Strategy, Visit
from focused.strategies.table import Floats, Ints
from focused.strategies.template import Templates
from focused.strategies.weights import Signals, shipped_weights
from focused.strategies.wording import Wording

_VERSION = 1
_PAGES_BEFORE_EXPLORING = 20
_PAGES_BEFORE_REGRESSION = 20
# At first every page is followed by a review. Later on, one page changes little.
_EAGER_PAGES, _LONGEST_PAUSE = 200, 25
_REVIEWS_PER_REGRESSION = 4
_RECALLED = 40
_SURELY_NOT = 0.35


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
        self._loader = Thread(target=vocabulary.load_regression)
        self._read_ahead: Visit | None = None
        """A visit whose links are in memory before its page is."""
        self._relevance: float | None = None
        self._use(Memory())
        self._intake.add_examples()

    def prepare(self, visit: Visit) -> Iterator[None]:
        # The first page that needs scikit-learn waits for it, and meanwhile the others do without.
        if self.pages_seen + 1 >= _PAGES_BEFORE_REGRESSION and self._loader.ident is None:
            self._loader.start()
            while self._loader.is_alive():
                yield
        if len(visit.leads) > LINKS_IN_A_STEP:
            self._read_ahead = visit
            for leads in in_parts(visit.leads):
                self._intake.read_leads(leads, visit.page.language)
                yield

    def observe(self, visit: Visit) -> Iterable[Entry]:
        memory, leads = self.memory, [entry for _, entry in visit.leads]
        if _is_sitemap(visit.page):
            vocabulary.weigh_topic(memory)
            self._intake.add_entries(leads)
            changed = self._rate_leads(leads)
        else:
            changed = self._learn_from(visit, leads)
        if visit is self._read_ahead:
            self._read_ahead = None
        if memory.is_full and self._read_ahead is None:
            self._forget()
        return changed

    def confidence(self, visit: Visit) -> float | None:
        return self._relevance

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
        self._intake.add_leads(visit.leads, are_read=visit is self._read_ahead)
        self.pages_seen += 1
        if is_review := self.pages_seen >= self._next_review:
            vocabulary.weigh_topic(memory)
        judge_pages(memory, self.weights, memory.given if is_review else len(memory.pages) - 1)
        self._note_relevance(visit, relevance := float(memory.pages.relevance[-1]))
        if is_review:
            return self._review(visit.entries, leads)
        if relevance < _SURELY_NOT:  # what it says of known links can wait for the next review
            leads = [entry for entry in leads if entry.state is State.NEW]
        return self._rate_leads(leads)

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
        self._relevance = relevance
        if relevance > _SURELY_NOT:
            self._glossary.read(page, self.memory)

    def _rate_leads(self, leads: Sequence[Entry]) -> list[Entry]:
        """Rate one page's links, with what was learned up to the last review."""
        if not leads:
            return []
        numbers = np.unique([self.memory.link_numbers[entry.key] for entry in leads])
        # Pages since the last review may have gone unrated, and so unsurveyed.
        ratings = self._rate(numbers, first_page=max(len(self.memory.pages) - _LONGEST_PAUSE, 0))
        return ratings.write(ratings.notable(leads))

    def _review(self, entries: Entries, leads: Sequence[Entry]) -> list[Entry]:
        """Learn from all pages in memory, and rate all links in it again."""
        self._reviews += 1
        pause = min(1 + self.pages_seen**2 // _EAGER_PAGES**2, _LONGEST_PAUSE)
        self._next_review = self.pages_seen + pause
        # Links that are forgotten, or are another worker's, come back in turn.
        drawn = entries.best(_RECALLED) if self._reviews % 2 else entries.sample(_RECALLED)
        recalled = [entry for entry in drawn if entry.depth]  # seeds keep the user's order
        self._intake.add_entries(recalled)
        vocabulary.weigh_words(self.memory)
        is_due = self._reviews % _REVIEWS_PER_REGRESSION == 0 and not self._loader.is_alive()
        if is_due and self.pages_seen >= _PAGES_BEFORE_REGRESSION:
            vocabulary.regress_outcomes(self.memory)
        ratings, at_hand = self._rate(np.arange(len(self.memory.links))), [*leads, *recalled]
        return ratings.write(ratings.notable(at_hand) + ratings.misplaced(entries, at_hand, pause))

    def _rate(self, links: Ints, first_page: int = 0) -> Ratings:
        words, graph = self.link_signals(links, first_page)
        return Ratings(self.memory, links, self.log_odds(links, words | graph), graph)

    def _forget(self) -> None:
        """Make room. A link that loses parents carries on what they said."""
        memory = self.memory
        waiting = np.flatnonzero(memory.links.is_open)
        keys = [memory.keys[link] for link in waiting.tolist()]
        packed = signals.pack(signals.graph_signals(memory, waiting), np.arange(len(waiting)))
        memory.carried = dict(zip(keys, packed, strict=True))
        memory.forget()


def _is_sitemap(page: ScoredPage) -> bool:
    return page.document.content_type == "application/xml" and not page.document.text
