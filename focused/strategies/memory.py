"""What the learned strategy remembers: the latest pages, their links, and the words of both.

It is all in tables of numbers, so that thousands of links are rated in a few milliseconds, and
it is bounded, so that the millionth link costs what the thousandth did.
"""

from typing import Any

import numpy as np

from focused.strategies.table import Flags, Floats, Ints, Numbering, Table

MAX_PAGES = 320
MAX_EDGES = 40_000
MAX_LINKS = 12_000
MAX_HOSTS = 4_000
_KEPT_SHARE = 0.7


class Terms(Table):
    """Words, and beside them the traits of links: hosts, folders, and places in a page."""

    idf: Floats  # in the corpus
    site_idf: Floats  # among the crawl's off-topic pages
    link_idf: Floats  # among anchors and URLs
    asked: Floats  # 1 for a word of the query
    topic: Floats  # the topic as stated, as a unit vector
    examples: Floats  # the examples' mean vector
    opening: Floats  # how typical the word is of the way in which the examples begin
    promise: Floats  # from -1 for a word of off-topic pages to 1 for one of on-topic pages
    record: Floats  # how the links with this word turned out
    effect: Floats  # what the regression credits it with
    fetched: Floats  # for a host: its pages over the whole job,
    on_topic: Floats  # and the sum of their relevance


class Pages(Table):
    """The examples and counter-examples, and then the latest fetched pages."""

    link: Ints  # -1 for an example
    relevance: Floats
    by_text: Floats  # the log-odds of being on topic, from the text alone
    verdict: Floats  # the relevance, where the scorer leaves no doubt about it; else -1
    depth: Floats
    content_links: Floats
    # What `relevance.text_signals` reads:
    length: Floats
    link_share: Floats
    score: Floats
    clauses: Floats
    density: Floats
    title_fit: Floats
    opening_fit: Floats


class PageWords(Table):
    page: Ints
    term: Ints
    weight: Floats
    in_title: Flags
    in_opening: Flags


class Links(Table):
    """URLs, fetched or not."""

    host: Ints
    is_open: Flags
    priority: Ints  # as the store has it
    is_known: Flags  # whether it is fetched and judged,
    outcome: Floats  # and if so its relevance
    sightings: Ints
    menu_sightings: Ints
    last_anchor: Ints  # a hash
    anchor_clauses: Floats
    heading_clauses: Floats
    hub_share: Floats
    fit: Floats  # of its own words to the topic
    promise: Floats


class LinkWords(Table):
    link: Ints
    term: Ints
    is_own: Flags  # in the anchor or the URL
    in_anchor: Flags
    is_nearby: Flags  # a row that is neither own nor nearby holds a trait


class Edges(Table):
    """Which page holds which link, in the order of fetching and then of the page."""

    page: Ints
    link: Ints
    group: Ints  # the list, table or paragraph
    in_content: Flags
    # What `signals.survey_lists` notes:
    list_size: Floats
    list_record: Floats
    page_record: Floats
    page_fit: Floats
    share: Floats
    page_promise: Floats


class Memory:
    def __init__(self) -> None:
        self.terms, self.pages, self.page_words = Terms(), Pages(), PageWords()
        self.links, self.link_words, self.edges = Links(), LinkWords(), Edges()
        self.term_numbers: Numbering[str] = Numbering()
        self.link_numbers: Numbering[int] = Numbering()
        self.keys: list[int] = []
        self.carried: dict[int, bytes] = {}
        """By key, a link's signals from parents that are forgotten, or that another worker saw."""
        self.examples = 0
        self.given = 0
        """The number of examples and counter-examples."""

    @property
    def is_full(self) -> bool:
        return (
            len(self.pages) - self.given > MAX_PAGES
            or len(self.edges) > MAX_EDGES
            or len(self.links) > MAX_LINKS
        )

    def forget(self) -> None:
        """Drop the oldest pages and edges, and whatever only they referred to."""
        pages, edges = self.pages, self.edges
        age = np.arange(len(pages))[::-1]
        new_page = pages.keep((age < _KEPT_SHARE * MAX_PAGES) | (pages.link < 0))
        _renumber(self.page_words, "page", new_page)
        _renumber(edges, "page", new_page)
        edges.keep(np.arange(len(edges))[::-1] < _KEPT_SHARE * MAX_EDGES)
        self._forget_links()
        self._forget_terms()

    def _forget_links(self) -> None:
        last_seen = np.zeros(len(self.links), np.int64)
        np.maximum.at(last_seen, self.edges.link, np.arange(1, len(self.edges) + 1))
        kept = np.zeros(len(self.links), np.bool_)
        kept[np.argsort(-last_seen, kind="stable")[: int(_KEPT_SHARE * MAX_LINKS)]] = True
        kept &= last_seen > 0
        fetched = self.pages.link[self.given :]
        kept[fetched] = True
        new_link = self.links.keep(kept)
        fetched[:] = new_link[fetched]
        _renumber(self.edges, "link", new_link)
        _renumber(self.link_words, "link", new_link)
        self.link_numbers.keep(kept)
        self.keys = list(self.link_numbers)
        self.carried = {key: each for key, each in self.carried.items() if key in self.link_numbers}

    def _forget_terms(self) -> None:
        terms = self.terms
        kept = terms.asked > 0
        hosts = np.flatnonzero(terms.fetched)
        kept[hosts[np.argsort(-terms.fetched[hosts], kind="stable")[:MAX_HOSTS]]] = True
        columns = self.page_words.term, self.link_words.term, self.links.host
        for column in columns:
            kept[column] = True
        new_term = terms.keep(kept)
        for column in columns:
            column[:] = new_term[column]
        self.term_numbers.keep(kept)

    def dump(self) -> dict[str, Any]:
        return {
            "tables": [table.dump() for table in self._tables()],
            "terms": list(self.term_numbers),
            "keys": list(self.keys),
            "carried": [self.carried.get(key, b"") for key in self.keys],
            "given": [self.examples, self.given],
        }

    @classmethod
    def load(cls, dumped: dict[str, Any]) -> "Memory":
        memory = cls()
        for table, columns in zip(memory._tables(), dumped["tables"], strict=True):
            table.load(columns)
        memory.keys = list(dumped["keys"])
        memory.link_numbers.update((key, number) for number, key in enumerate(memory.keys))
        memory.term_numbers.update((term, number) for number, term in enumerate(dumped["terms"]))
        carried = zip(memory.keys, dumped["carried"], strict=True)
        memory.carried = {key: signals for key, signals in carried if signals}
        memory.examples, memory.given = dumped["given"]
        return memory

    def _tables(self) -> list[Table]:
        return [self.terms, self.pages, self.page_words, self.links, self.link_words, self.edges]


def _renumber(table: Table, column: str, numbers: Ints) -> None:
    """Point a column at the new numbers of another table's rows, or drop its row with theirs."""
    references = getattr(table, column)
    references[:] = numbers[references]
    table.keep(references >= 0)
