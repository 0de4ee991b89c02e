"""The learned strategy: it judges each page, learns from it, and rates the waiting links."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import log
from typing import Any
from zlib import crc32

import numpy as np

from focused.scorers import ScoredPage, Topic
from focused.store.entry import Entry, State
from focused.strategies.learned import link_signals, vocabulary
from focused.strategies.learned.hosts import Hosts
from focused.strategies.learned.links import Leads, LinkReader
from focused.strategies.learned.marks import NEAR_MISS, fixed_verdict, link_bonus
from focused.strategies.learned.memory import Memory
from focused.strategies.learned.network import Model, Signals, shipped_model
from focused.strategies.learned.page_signals import judge_pages, model_weight, recent_success
from focused.strategies.learned.pages import PageReader, Templates
from focused.strategies.learned.ratings import Ratings, chances_of, read_evidence, write_outcome
from focused.strategies.strategy import Entries, Strategy, Visit
from focused.strategies.table import Ints
from focused.strategies.wording import Wording
from focused.utils.steps import LINKS_IN_A_STEP, in_parts

_VERSION = 2
# The number of pages between reviews grows from 1 to 25, as each new page changes the model less.
_PAGES_TO_LENGTHEN_PAUSE, _LONGEST_PAUSE = 35, 25
_RECALLED = 40
_SURELY_NOT = 0.35
_FIRST_TRIALS, _TRIALS_A_PAGE = 4.0, 0.04


class Learned(Strategy):
    """Rates a link by the expected share of on-topic pages among it and the pages it leads to."""

    gives_chances = True

    def __init__(self, topic: Topic, model: Model | None = None) -> None:
        super().__init__(topic)
        self.model = model or shipped_model()
        self.pages_seen = self._reviews = self._next_review = 0
        self._trials = _FIRST_TRIALS
        """How many new hosts may be tried now, however poor their links look."""
        self._stamp = crc32(f"{_VERSION} {topic.fingerprint()}".encode())
        self._wording, self._templates = Wording(topic), Templates()
        self._language = topic.language
        self._glossary = vocabulary.Glossary()
        self._confidence: float | None = None
        self._read_ahead: set[Visit] = set()
        """The visits whose links `prepare` has already added to memory."""
        self._batch: list[Visit] = []
        """Visits that wait for `observe`. Rating five pages' links costs little more than one's."""
        self._confidences: dict[Visit, float | None] = {}
        self._use(Memory(len(topic.vector)))
        self._pages.add_topic()
        vocabulary.weigh_topic(self.memory)
        vocabulary.find_directions(self.memory)

    def prepare(self, visit: Visit) -> Iterator[None]:
        if len(visit.leads) > LINKS_IN_A_STEP:
            self._read_ahead.add(visit)
            for leads in in_parts(visit.leads):
                self._read_leads(visit.page, leads)
                yield
        elif visit.page.document.text:
            self._batch.append(visit)
            yield

    def observe(self, visit: Visit) -> Iterable[Entry]:
        document, changed = visit.page.document, []
        if document.content_type == "application/xml" and not document.text:
            if visit not in self._read_ahead:  # a sitemap or a feed has links, but no text to judge
                self._read_leads(visit.page, visit.leads)
            changed = self._rate_leads([entry for _, entry in visit.leads])
        elif visit not in self._confidences:
            visits, self._batch = [*dict.fromkeys([*self._batch, visit])], []
            changed = self._learn_from(visits)
        self._confidence = self._confidences.pop(visit, None)
        self._read_ahead.discard(visit)
        self._make_room()
        return changed

    def confidence(self, visit: Visit) -> float | None:
        return self._confidence

    def mark(
        self, page: ScoredPage, entry: Entry, is_relevant: bool | None, entries: Entries
    ) -> Iterable[Entry]:
        memory, is_marked = self.memory, is_relevant is not None
        memory.earlier_marks.pop(entry.key, None)
        verdict = fixed_verdict(self.topic, page) if is_relevant is None else float(is_relevant)
        if (row := memory.page_of(entry.key)) is None:
            if not is_marked:
                return []
            self._add_page(page, entry, self._templates.find(entry.host, page.document))
            row = len(memory.pages) - 1
        elif (memory.pages.is_marked[row], memory.pages.verdict[row]) == (is_marked, verdict):
            return []
        memory.pages.is_marked[row], memory.pages.verdict[row] = is_marked, verdict
        memory.pages.is_read[row] = False
        self._judge_all()
        changed = self._review(entries, [])
        self._make_room()
        return changed

    def known_marks(self) -> Mapping[int, bool]:
        return self.memory.marks()

    def note_readings(self, passes: Mapping[int, bool]) -> None:
        pages = self.memory.pages
        for key, has_passed in passes.items():
            if (row := self.memory.page_of(key)) is not None and not pages.is_marked[row]:
                pages.is_read[row], pages.verdict[row] = True, 1.0 if has_passed else NEAR_MISS

    def reconsider(self, page: ScoredPage, entry: Entry) -> float | None:
        memory = self.memory
        if (row := memory.page_of(entry.key)) is not None:
            return self._confidence_in(page, row)
        with memory.unchanged():
            (link,) = self._enter([entry])
            template = self._templates.find(entry.host, page.document)
            self._pages.add(page, template, link, fixed_verdict(self.topic, page))
            judge_pages(memory, self.model, self.setting(), len(memory.pages) - 1)
            return self._confidence_in(page, -1)

    def learned_words(self) -> list[tuple[str, float]]:
        return self._glossary.best_words(self.memory)

    def snapshot(self) -> Any:
        return {
            "learned": self._stamp,
            "clock": [self.pages_seen, self._reviews, self._next_review, self._trials],
            "language": self._language,
            "memory": self.memory.dump(),
            "templates": self._templates.dump(),
            "glossary": dict(self._glossary),
        }

    def restore(self, snapshot: Any) -> None:
        if not isinstance(snapshot, dict) or snapshot.get("learned") != self._stamp:
            return
        # A damaged snapshot is ignored: links are then rated from their stored evidence.
        with suppress(KeyError, TypeError, ValueError):
            memory = Memory(len(self.topic.vector))
            memory.load(snapshot["memory"])
            self._use(memory)
            self.pages_seen, self._reviews, self._next_review, self._trials = snapshot["clock"]
            self._language, self._templates = snapshot["language"], Templates(snapshot["templates"])
            self._glossary.update(snapshot["glossary"])

    def setting(self) -> Signals:
        """Return the signals that all pages and links share: how the topic was stated."""
        topic = self.topic
        return {
            "has_query": bool(topic.query),
            "has_description": bool(topic.about),
            "has_examples": bool(topic.examples),
            "knows_language": topic.embedder.knows(self._language),
        }

    def link_signals(self, links: Ints, first_page: int) -> tuple[Signals, Signals]:
        """Return two sets of signals for some links: their own, and their parent pages'."""
        memory = self.memory
        own = link_signals.from_words(memory, links)
        link_signals.survey(memory, first_page)
        own |= link_signals.from_peers(memory, links) | self.setting() | self._progress()
        return own, link_signals.from_parents(memory, links)

    def _progress(self) -> Signals:
        return {
            "pages_seen": log(1 + self.pages_seen),
            "success_now": recent_success(self.memory, 0.8),
            "success_lately": recent_success(self.memory, 0.97),
        }

    def _use(self, memory: Memory) -> None:
        self.memory = memory
        self._pages = PageReader(self.topic, memory, self._wording)
        self._links = LinkReader(self.topic, memory, self._wording, self._pages)

    def _make_room(self) -> None:
        if self.memory.is_full and not self._read_ahead:
            self.memory.forget()

    def _enter(self, entries: Sequence[Entry]) -> Ints:
        """Return the entries' rows in memory. Missing ones are added, with their evidence."""
        rows, new = self._links.add_entries(entries, self._language)
        read_evidence(self.memory, new, self._stamp)
        return rows

    def _read_leads(self, page: ScoredPage, leads: Leads) -> Ints:
        if page.document.text:
            self._language = page.language
        self._pages.read_in(page.language)
        rows = self._enter([entry for _, entry in leads])
        self._links.add_sightings(page, leads, rows)
        return rows

    def _learn_from(self, visits: list[Visit]) -> list[Entry]:
        memory, pages, first = self.memory, self.memory.pages, len(self.memory.pages)
        # New links are cheaper to read in one go.
        alike = (visit.leads for visit in visits if visit.page.language == self._language)
        self._enter([it for each in alike for _, it in each if it.key not in memory.link_numbers])
        for visit in visits:
            self._add_visit(visit)
        if is_review := self.pages_seen >= self._next_review:
            self._judge_all()
        else:
            judge_pages(memory, self.model, self.setting(), first)
        leads: list[Entry] = []
        for row, visit in enumerate(visits, first):
            self._confidences[visit] = self._confidence_in(visit.page, row)
            relevance, is_listing = float(pages.relevance[row]), pages.is_listing[row]
            if not is_listing:
                write_outcome(visit.entry, self._stamp, relevance)
            if relevance > _SURELY_NOT:
                self._glossary.read(visit.page, row, memory)
            # An off-topic page barely changes known links, so they wait for the next review.
            is_news = is_review or is_listing or relevance >= _SURELY_NOT
            leads += [entry for _, entry in visit.leads if is_news or entry.state is State.NEW]
        return self._review(visits[0].entries, leads) if is_review else self._rate_leads(leads)

    def _add_visit(self, visit: Visit) -> None:
        if visit in self._read_ahead:
            rows = self._enter([entry for _, entry in visit.leads])
        else:
            rows = self._read_leads(visit.page, visit.leads)
        template = self._templates.learn(visit.entry.host, visit.page.document)
        self._add_page(visit.page, visit.entry, template)
        self._links.add_edges(visit.page, visit.leads, rows)
        self.pages_seen += 1

    def _add_page(self, page: ScoredPage, entry: Entry, template: set[str]) -> None:
        pages, links = self.memory.pages, self.memory.links
        if (link := self.memory.link_numbers.get(entry.key)) is None:
            (link,) = self._enter([entry]).tolist()
        links.is_open[link] = False
        is_new_host = links.host[link] not in links.host[pages.link[self.memory.fetched]]
        spent = bool(is_new_host and links.is_cited[link] and not links.has_snippet[link])
        self._trials = min(max(self._trials + _TRIALS_A_PAGE - spent, 0), _FIRST_TRIALS)
        self._pages.add(page, template, link, fixed_verdict(self.topic, page))
        self._pages.discount_examples(template)
        pages.depth[-1] = entry.depth

    def _judge_all(self) -> None:
        vocabulary.weigh_topic(self.memory)
        judge_pages(self.memory, self.model, self.setting(), self.memory.given)

    def _confidence_in(self, page: ScoredPage, row: int) -> float | None:
        """Return a weighted mean of the model's estimate and the scorer's verdict."""
        pages = self.memory.pages
        if pages.is_listing[row] or pages.verdict[row] >= 0:
            return None
        marks = int(pages.is_marked.sum())
        weight = model_weight(self.topic, page, self.pages_seen, marks)
        return weight * float(pages.relevance[row]) + (1 - weight) * page.relevant

    def _rate_leads(self, leads: Sequence[Entry]) -> list[Entry]:
        """Rate one page's links, with what was learned up to the last review."""
        memory = self.memory
        if not (rows := [memory.link_numbers[entry.key] for entry in leads if entry.is_open]):
            return []
        # Some pages since the last review may have had no links to rate, so survey them all.
        unsurveyed = self.pages_seen - self._next_review + self._pause() + 1
        ratings = self._rate(np.unique(rows), max(len(memory.pages) - unsurveyed, memory.given))
        return ratings.write(ratings.notable(leads), self._stamp)

    def _pause(self) -> int:
        return min(1 + self.pages_seen // _PAGES_TO_LENGTHEN_PAUSE, _LONGEST_PAUSE)

    def _review(self, entries: Entries, leads: Sequence[Entry]) -> list[Entry]:
        """Learn from all pages in memory, and rate all links in it again."""
        memory, pause = self.memory, self._pause()
        self._reviews += 1
        self._next_review = self.pages_seen + pause
        # Bring back a few stored links that memory has dropped, or that another worker found.
        drawn = entries.best(_RECALLED) if self._reviews % 2 else entries.sample(_RECALLED)
        recalled = [entry for entry in drawn if entry.depth]  # seeds keep the user's order
        self._enter(recalled)
        vocabulary.weigh_words(memory)
        vocabulary.find_directions(memory)
        ratings = self._rate(np.arange(len(memory.links)), memory.given, trials=int(self._trials))
        at_hand = [*leads, *recalled]
        changed = ratings.notable(at_hand) + ratings.misplaced(entries, at_hand, pause)
        return ratings.write(changed, self._stamp)

    def _rate(self, links: Ints, first_page: int, trials: int | None = None) -> Ratings:
        memory, (own, parents) = self.memory, self.link_signals(links, first_page)
        signals, bonus = own | parents, link_bonus(memory, links)
        signals["link"] = log_odds = self.model["link"](signals, len(links))
        if memory.spans_hosts:
            chances = Hosts(memory, links, signals).rate(self.model["host"], bonus, trials)
        else:
            chances = chances_of(log_odds + bonus)
        return Ratings(memory, links, chances, parents)
