"""Enters pages and links into the learned strategy's memory."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from math import log
from zlib import crc32

import numpy as np

from focused.extract import Link
from focused.scorers import ScoredPage, Topic
from focused.scorers.counting import analyse
from focused.store.entry import Entry
from focused.strategies import evidence
from focused.strategies.memory import Memory
from focused.strategies.table import Flags, Ints, Numbering
from focused.strategies.template import counts_without
from focused.strategies.wording import Wording, folders_of_url, words_of_url

Leads = Sequence[tuple[Link, Entry]]

TRAIT = "\t"
"""Begins a term that is no word."""

_MAX_EXAMPLES = 60
_PAGE_TERMS, _EXAMPLE_TERMS, _LINK_TERMS = 150, 500, 16
_OPENING = 300
# A link that stands on every page says nothing new after a while.
_WORDINGS, _SIGHTINGS, _MENU_SIGHTINGS = 4, 60, 30


class Intake:
    def __init__(self, topic: Topic, memory: Memory, wording: Wording) -> None:
        self._topic, self._memory, self._wording = topic, memory, wording
        self._language = topic.language
        self._clauses: dict[str, list[frozenset[str]]] = {}
        self._examples = [analyse(each, topic.analyzer) for each in topic.examples[:_MAX_EXAMPLES]]
        self._example_blocks = {
            b for each in self._examples for b in each.document.text.split("\n")
        }
        self._example_template: set[str] = set()

    def add_examples(self) -> None:
        unwanted = self._topic.counter_examples[:_MAX_EXAMPLES]
        for page in self._examples:
            self._add_page(page, (), link=-1, verdict=1.0)
        for document in unwanted:
            self._add_page(analyse(document, self._topic.analyzer), (), link=-1, verdict=0.0)
        self._memory.examples, self._memory.given = len(self._examples), len(self._memory.pages)

    def add_page(
        self, page: ScoredPage, entry: Entry, template: set[str], verdict: float | None
    ) -> None:
        """Add a fetched page, without the blocks that are its site's template."""
        self._read_in(page.language)
        (link,) = self.add_entries([entry])
        self._memory.links.is_open[link] = False
        self._add_page(page, template, link, -1.0 if verdict is None else verdict, entry.depth)
        if found := (template & self._example_blocks) - self._example_template:
            self._example_template |= found
            self._discount_examples()

    def add_entries(self, entries: Sequence[Entry]) -> Ints:
        """Return the entries' numbers. Those that are not in memory start from their evidence."""
        memory = self._memory
        numbers = np.array([memory.link_numbers[entry.key] for entry in entries], np.int64)
        unseen = np.flatnonzero(numbers >= len(memory.links)).tolist()
        if new := list({entries[place].key: entries[place] for place in unseen}.values()):
            self._add_links(new)
        memory.links.is_open[numbers] = [entry.is_open for entry in entries]
        memory.links.priority[numbers] = [entry.priority for entry in entries]
        return numbers

    def read_leads(self, leads: Leads, language: str) -> None:
        """Add some of a page's links and their words, ahead of the page itself."""
        self._read_in(language)
        self._add_sightings(leads, *self._locate(leads))

    def add_leads(self, leads: Leads, *, are_read: bool) -> None:
        """Add the links of the page that was added last."""
        memory, pages = self._memory, self._memory.pages
        numbers, in_content = self._locate(leads)
        if not are_read:
            self._add_sightings(leads, numbers, in_content)
        pages.content_links[-1] = in_content.sum()
        enough = np.where(in_content, _SIGHTINGS, _MENU_SIGHTINGS)
        is_news = self._sightings(numbers, in_content) <= enough
        places = np.flatnonzero(is_news & (numbers != pages.link[-1]))
        groups: Numbering[int] = Numbering()
        first_group = int(memory.edges.group.max(initial=-1)) + 1
        memory.edges.add(
            len(places),
            page=len(pages) - 1,
            link=numbers[places],
            group=[first_group + groups[leads[place][0].group] for place in places.tolist()],
            in_content=in_content[places],
        )

    def _locate(self, leads: Leads) -> tuple[Ints, Flags]:
        """Return the links' numbers, and which of them stand in the page's content."""
        numbers = self.add_entries([entry for _, entry in leads])
        return numbers, np.array([link.in_content for link, _ in leads], np.bool_)

    def _sightings(self, numbers: Ints, in_content: Flags) -> Ints:
        links = self._memory.links
        return np.where(in_content, links.sightings[numbers], links.menu_sightings[numbers])

    def _add_sightings(self, leads: Leads, numbers: Ints, in_content: Flags) -> None:
        self._memory.links.sightings[numbers] += in_content
        self._memory.links.menu_sightings[numbers] += ~in_content
        if len(worded := np.flatnonzero(self._sightings(numbers, in_content) <= _WORDINGS)):
            self._add_wordings(numbers[worded], [leads[place][0] for place in worded.tolist()])

    def _read_in(self, language: str) -> None:
        self._language = language
        if language not in self._clauses:
            clauses = self._clauses[language] = self._topic.clause_terms(language)
            asked = self._numbers(term for clause in clauses for term in sorted(clause))
            self._memory.terms.asked[asked] = 1

    def _add_page(
        self, page: ScoredPage, template: Collection[str], link: int, verdict: float, depth: int = 0
    ) -> None:
        self._read_in(page.language)
        document, counts = page.document, counts_without(page, template, self._wording)
        title = " ".join([document.title, *document.h1[:1]])
        blocks = document.text[: 20 * _OPENING].split("\n")
        opening = " ".join(block for block in blocks if block not in template)[:_OPENING]
        self._add_page_words(counts, title, opening, _EXAMPLE_TERMS if link < 0 else _PAGE_TERMS)

        length = sum(counts.values()) + 1
        hits = [sum(counts[term] for term in clause) for clause in self._clauses[page.language]]
        # As in BM25, repeats count for ever less, and a long page needs more of them.
        met = [log(count / (count + 0.5 + length / 200) + 0.05) for count in hits]
        linked = sum(len(each.anchor) for each in document.links if each.in_content)
        self._memory.pages.add(
            1,
            link=link,
            relevance=0.5 if verdict < 0 else verdict,
            verdict=verdict,
            depth=depth,
            length=log(length),
            link_share=min(1, linked / (len(document.text) + 1)),
            score=sum(map(bool, hits)) / max(len(hits), 1),
            clauses=sum(met) / max(len(met), 1),
            density=log(sum(hits) / (length + 20) + 0.002),
            title_fit=self._wording.clauses_met(title, page.language),
            opening_fit=self._wording.clauses_met(opening, page.language),
        )

    def _add_page_words(
        self, counts: Mapping[str, int], title: str, opening: str, limit: int
    ) -> None:
        in_title = set(self._topic.analyzer.terms(title, self._language))
        in_opening = in_title.union(self._topic.analyzer.terms(opening, self._language))
        words = list(counts)
        if len(words) > limit:
            idfs = map(self._topic.idfs(self._language).__getitem__, words)
            weights = np.sqrt(np.fromiter(counts.values(), float)) * np.fromiter(idfs, float)
            heaviest = map(words.__getitem__, np.argsort(-weights, kind="stable")[:limit].tolist())
            words = list(dict.fromkeys([*heaviest, *sorted(in_opening & counts.keys())]))
        self._memory.page_words.add(
            len(words),
            page=len(self._memory.pages),
            term=self._numbers(words),
            weight=1 + np.log([counts[word] for word in words]),
            in_title=[word in in_title for word in words],
            in_opening=[word in in_opening for word in words],
        )

    def _discount_examples(self) -> None:
        """Examples that come from the crawled site carry its template too."""
        words, names = self._memory.page_words, list(self._memory.term_numbers)
        for number, page in enumerate(self._examples):
            blocks = self._example_template.intersection(page.document.text.split("\n"))
            counts = counts_without(page, blocks, self._wording)
            rows = np.flatnonzero(words.page == number)
            left = np.array([counts[names[term]] for term in words.term[rows].tolist()])
            words.weight[rows] = np.where(left > 0, 1 + np.log(np.maximum(left, 1)), 0)
        words.keep(words.weight > 0)

    def _add_links(self, entries: list[Entry]) -> None:
        memory, language = self._memory, self._language
        numbers = np.arange(len(entries)) + len(memory.links)
        paths = [words_of_url(entry.url) for entry in entries]
        outcomes = np.array([evidence.relevance_in(entry) for entry in entries])
        memory.keys += [entry.key for entry in entries]
        memory.links.add(
            len(entries),
            host=self._numbers(TRAIT + entry.host for entry in entries),
            is_known=outcomes >= 0,
            outcome=np.maximum(outcomes, 0),
            anchor_clauses=[self._wording.clauses_met(path, language) for path in paths],
        )
        self._add_link_words(numbers, [self._terms(path) for path in paths], is_own=True)
        folders = [[TRAIT + each for each in folders_of_url(entry.url)] for entry in entries]
        self._add_link_words(numbers, folders)
        for entry in entries:
            if signals := evidence.signals_in(entry):
                memory.carried[entry.key] = signals
        self._add_anchors(numbers, [entry.anchor for entry in entries])

    def _add_wordings(self, numbers: Ints, found: list[Link]) -> None:
        self._add_anchors(numbers, [link.anchor for link in found])
        headings = [self._wording.clauses_met(link.heading, self._language) for link in found]
        np.maximum.at(self._memory.links.heading_clauses, numbers, headings)
        nearby = [self._terms(link.context) + self._terms(link.heading) for link in found]
        self._add_link_words(numbers, nearby, is_nearby=True)
        self._add_link_words(numbers, [[TRAIT + link.place] for link in found])

    def _add_anchors(self, numbers: Ints, anchors: list[str]) -> None:
        links = self._memory.links
        hashes = np.array([crc32(each.encode(errors="replace")) >> 1 for each in anchors], np.int64)
        places = np.flatnonzero(hashes != links.last_anchor[numbers])
        links.last_anchor[numbers] = hashes
        numbers, anchors = numbers[places], [anchors[place] for place in places.tolist()]
        met = [self._wording.clauses_met(anchor, self._language) for anchor in anchors]
        np.maximum.at(links.anchor_clauses, numbers, met)
        hub_shares = [self._wording.hub_share(anchor, self._language) for anchor in anchors]
        np.maximum.at(links.hub_share, numbers, hub_shares)
        terms = [self._terms(anchor) for anchor in anchors]
        self._add_link_words(numbers, terms, is_own=True, in_anchor=True)

    def _add_link_words(self, numbers: Ints, terms: Sequence[Sequence[str]], **kind: bool) -> None:
        if flat := self._numbers(term for each in terms for term in each):
            owners = np.repeat(numbers, list(map(len, terms)))
            self._memory.link_words.add(len(flat), link=owners, term=flat, **kind)

    def _terms(self, text: str) -> tuple[str, ...]:
        return self._wording.terms(text, self._language)[:_LINK_TERMS]

    def _numbers(self, terms: Iterable[str]) -> list[int]:
        table, numbering = self._memory.terms, self._memory.term_numbers
        numbers = list(map(numbering.__getitem__, terms))
        if count := len(numbering) - len(table):
            idfs = self._topic.idfs(self._language)
            new = [0.0 if t[0] == TRAIT else idfs[t] for t in islice(reversed(numbering), count)]
            rarest = log(len(self._memory.links) + 20)
            table.add(count, idf=new[::-1], site_idf=new[::-1], link_idf=rarest)
        return numbers
