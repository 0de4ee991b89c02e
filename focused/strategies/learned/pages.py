"""Adds pages to the learned strategy's memory, without their site's template."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from math import log
from typing import Any
from zlib import crc32

import numpy as np
from cachetools import FIFOCache

from focused.extract import Document
from focused.scorers import ScoredPage, Topic
from focused.strategies.learned.memory import Memory
from focused.strategies.table import to_bytes
from focused.strategies.wording import Wording
from focused.text.embeddings import MAX_CHARACTERS, Vectors
from focused.topic import analyse
from focused.topic.scored_page import TITLE_WEIGHT

_MAX_EXAMPLES = 60
_PAGE_TERMS, _EXAMPLE_TERMS = 150, 500
_OPENING, _MAX_TAGS = 300, 20

_TITLE_PARTS = re.compile(r"\s+[-|:·•–—»«]+\s+")
_FEWEST_PAGES = 3
_SHARE_OF_PAGES = 0.7
_SLIGHT_SHARE = 0.03
"""A template below this share of the text hardly changes the embedding, so that is reused."""
_BLOCKS_AT_EACH_END = 200
_MAX_BLOCKS = 100_000


class Templates:
    """Finds each host's repeated lines: the site name, menus and footers that extraction kept."""

    def __init__(self, dumped: Iterable[Any] = ()) -> None:
        self._hosts: FIFOCache[str, tuple[int, dict[int, int]]] = FIFOCache(
            _MAX_BLOCKS, getsizeof=lambda counted: len(counted[1]) + 1
        )
        """For each host, the number of its pages, and how many of them hold each block."""
        for host, pages, blocks, counts in dumped:
            self._hosts[host] = pages, dict(zip(blocks, counts, strict=True))

    def learn(self, host: str, document: Document) -> set[str]:
        """Count a page's blocks, and return what `find` then would."""
        blocks = _blocks_of(document)
        pages, counts = self._hosts.pop(host, (0, {}))
        pages += 1
        # A template block shows up on the first few pages, so later pages only add to counts.
        for block in blocks if pages <= _FEWEST_PAGES else blocks.keys() & counts:
            counts[block] = counts.get(block, 0) + 1
        if pages == 3 * _FEWEST_PAGES:
            counts = {block: count for block, count in counts.items() if count > _FEWEST_PAGES}
        self._hosts[host] = pages, counts
        return self._repeated(host, blocks)

    def find(self, host: str, document: Document) -> set[str]:
        """Return the lines of a page's text and the parts of its title that most pages repeat."""
        return self._repeated(host, _blocks_of(document))

    def _repeated(self, host: str, blocks: dict[int, str]) -> set[str]:
        pages, counts = self._hosts.get(host, (0, {}))
        enough = max(_FEWEST_PAGES, _SHARE_OF_PAGES * pages)
        return {blocks[block] for block in blocks.keys() & counts if counts[block] >= enough}

    def dump(self) -> list[Any]:
        return [
            [host, pages, list(counts), list(counts.values())]
            for host, (pages, counts) in self._hosts.items()
        ]


def _blocks_of(document: Document) -> dict[int, str]:
    lines = document.text.split("\n", _BLOCKS_AT_EACH_END)
    if len(lines) > _BLOCKS_AT_EACH_END:
        lines += lines.pop().rsplit("\n", _BLOCKS_AT_EACH_END)[-_BLOCKS_AT_EACH_END:]
    if len(parts := _TITLE_PARTS.split(document.title)) > 1:
        lines += parts[:_BLOCKS_AT_EACH_END]
    return {crc32(line.encode(errors="replace")): line for line in lines if line}


def is_foreign(topic: Topic, page: ScoredPage) -> bool:
    """Whether neither the topic's words nor its embedding can match the page's language."""
    return page.language != topic.language and not topic.embedder.knows(page.language)


class PageReader:
    def __init__(self, topic: Topic, memory: Memory, wording: Wording) -> None:
        self._topic, self._memory, self._wording = topic, memory, wording
        self._clauses: dict[str, list[frozenset[str]]] = {}
        self._examples = [analyse(each, topic.analyzer) for each in topic.examples[:_MAX_EXAMPLES]]
        self._example_blocks = {
            block for each in self._examples for block in _blocks_of(each.document).values()
        }
        self._example_template: set[str] = set()
        self._example_tags = Counter(
            terms
            for each in self._examples
            for terms in {wording.terms(tag, each.language) for tag in each.document.tags} - {()}
        )

    def add_topic(self) -> None:
        """Fill an empty memory with the typed words, the examples and the counter-examples."""
        topic, memory = self._topic, self._memory
        memory.directions.typed[:] = topic.typed_vector
        # Exclusions resemble the topic, so keep only the part that is orthogonal to it.
        unwanted = topic.unwanted_vectors.sum(axis=0) / max(len(topic.unwanted_vectors), 1)
        memory.directions.unwanted[:] = unwanted - (unwanted @ topic.vector) * topic.vector
        self.read_in(topic.language)
        counter = [analyse(each, topic.analyzer) for each in topic.counter_examples[:_MAX_EXAMPLES]]
        for pages, verdict in ((self._examples, 1.0), (counter, 0.0)):
            for page in pages:
                page.embedder = topic.embedder
                self.add(page, (), link=-1, verdict=verdict)
        memory.examples, memory.given = len(self._examples), len(memory.pages)

    def add(self, page: ScoredPage, template: Collection[str], link: int, verdict: float) -> None:
        """Add a page, without the blocks that are its site's template."""
        self.read_in(language := page.language)
        document, counts = page.document, self.counts_without(page, template)
        title, text = _without(document, template)
        tags = document.tags[:_MAX_TAGS]
        limit = _EXAMPLE_TERMS if link < 0 else _PAGE_TERMS
        self._add_words(counts, title, text[:_OPENING], language, limit)

        length = counts.total() + 1
        hits = [sum(counts[term] for term in clause) for clause in self._clauses[language]]
        # As in BM25, term frequency saturates, and is normalised by length.
        met = [log(count / (count + 0.5 + length / 200) + 0.05) for count in hits]
        linked = sum(len(each.anchor) for each in document.links if each.in_content)
        self._memory.pages.add(
            1,
            link=link,
            vector=to_bytes(self._vector(page, template)),
            is_listing=document.kind == "listing",
            is_foreign=is_foreign(self._topic, page),
            is_noindex="noindex" in document.robots,
            by_text=0.2 if verdict < 0 else verdict,
            relevance=0.2 if verdict < 0 else verdict,
            verdict=verdict,
            length=log(length),
            link_share=min(1, linked / (len(document.text) + 1)),
            score=sum(map(bool, hits)) / max(len(hits), 1),
            clauses=sum(met) / max(len(met), 1),
            density=log(sum(hits) / (length + 20) + 0.002),
            title_fit=self._wording.clauses_met(title, language),
            title_meaning=self._topic.embedder.embed([title])[0] @ self._memory.directions.stated,
            opening_fit=self._wording.clauses_met(text[:_OPENING], language),
            tags_fit=max((self.names_topic(tag, language) for tag in tags), default=0),
        )

    def discount_examples(self, template: set[str]) -> None:
        """Take a site's template out of the examples that come from that site."""
        if not (found := (template & self._example_blocks) - self._example_template):
            return
        self._example_template |= found
        words, names = self._memory.page_words, list(self._memory.term_numbers)
        for number, page in enumerate(self._examples):
            blocks = self._example_template.intersection(_blocks_of(page.document).values())
            counts = self.counts_without(page, blocks)
            rows = np.flatnonzero(words.page == number)
            left = np.array([counts[names[term]] for term in words.term[rows].tolist()])
            words.weight[rows] = np.where(left > 0, 1 + np.log(np.maximum(left, 1)), 0)
            self._memory.pages.vector[number] = to_bytes(self._vector(page, blocks))
        words.keep(words.weight > 0)

    def counts_without(self, page: ScoredPage, template: Collection[str]) -> Counter[str]:
        """Return a page's counts, less what these blocks added to them."""
        counts = page.counts.copy() if template else page.counts
        for block in template:
            in_title = block in _TITLE_PARTS.split(page.document.title)
            for term in self._wording.terms(block, page.language):
                counts[term] -= TITLE_WEIGHT if in_title else 1
                if counts[term] <= 0:
                    del counts[term]
        return counts

    def names_topic(self, name: str, language: str) -> float:
        """Return the share of clauses that a name meets, or of examples tagged so, if greater."""
        filed = self._example_tags[self._wording.terms(name, language)] / (len(self._examples) or 1)
        return max(self._wording.clauses_met(name, language), filed)

    def read_in(self, language: str) -> None:
        """Mark the topic's typed words, as this language stems them, in the table of terms."""
        if language not in self._clauses:
            self._clauses[language] = self._topic.clause_terms(language)
        terms = (term for clause in self._clauses[language] for term in sorted(clause))
        asked = self.numbers(terms, language)
        self._memory.terms.asked[asked] = 1

    def numbers(self, terms: Iterable[str], language: str) -> list[int]:
        """Return the terms' rows, which are added where they are missing."""
        table, numbering = self._memory.terms, self._memory.term_numbers
        numbers = list(map(numbering.__getitem__, terms))
        if count := len(numbering) - len(table):
            new = self._topic.idfs(language).of(islice(reversed(numbering), count))[::-1]
            table.add(count, idf=new, site_idf=new, link_idf=log(len(self._memory.links) + 20))
        return numbers

    def _vector(self, page: ScoredPage, template: Collection[str]) -> Vectors:
        if sum(map(len, template)) <= _SLIGHT_SHARE * min(len(page.document.text), MAX_CHARACTERS):
            return page.vector
        vector: Vectors = self._topic.embedder.embed(["\n".join(_without(page.document, template))])
        return vector.ravel()

    def _add_words(
        self, counts: Mapping[str, int], title: str, opening: str, language: str, limit: int
    ) -> None:
        in_title = set(self._wording.terms(title, language))
        in_opening = in_title.union(self._wording.terms(opening, language))
        words = list(counts)
        if len(words) > limit:
            idfs = self._topic.idfs(language).of(words)
            weights = np.sqrt(np.fromiter(counts.values(), float)) * np.fromiter(idfs, float)
            heaviest = map(words.__getitem__, np.argsort(-weights, kind="stable")[:limit].tolist())
            words = list(dict.fromkeys([*heaviest, *sorted(in_opening & counts.keys())]))
        self._memory.page_words.add(
            len(words),
            page=len(self._memory.pages),
            term=self.numbers(words, language),
            weight=1 + np.log([counts[word] for word in words]),
            in_title=[word in in_title for word in words],
            in_opening=[word in in_opening for word in words],
        )


def _without(document: Document, template: Collection[str]) -> tuple[str, str]:
    """Return a page's own title and the start of its own text."""
    parts = [part for part in _TITLE_PARTS.split(document.title) if part not in template]
    lines = document.text[: 2 * MAX_CHARACTERS].split("\n")
    text = " ".join(line for line in lines if line not in template)
    return document.headline or " ".join(parts), text[:MAX_CHARACTERS]
