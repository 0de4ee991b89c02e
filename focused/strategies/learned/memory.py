"""What the learned strategy remembers: the latest pages, their links, and the words of both.

It is all in tables of numbers, so that thousands of links are rated in a few milliseconds, and
it is bounded, so that the millionth link costs what the thousandth did.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from focused.strategies.table import Bytes, Flags, Floats, Ints, Numbering, Table

MAX_PAGES = 320
MAX_EDGES = 40_000
MAX_LINKS = 10_000
MAX_MARKS = 200
PARENT_SIGNALS = 30
"""How many numbers `link_signals.from_parents` gives for a link."""
_KEPT_SHARE = 0.7
_MANY_HOSTS = (5, 10)


class Terms(Table):
    idf: Floats  # in the corpus
    site_idf: Floats  # among the crawl's off-topic pages
    link_idf: Floats  # among anchors and URLs
    asked: Floats  # 1 for a word that the user typed
    topic: Floats  # the topic as stated, as a unit vector
    examples: Floats  # the examples' mean vector
    opening: Floats  # how typical the word is of the examples' titles and first lines
    promise: Floats  # from -1 for a word of off-topic pages to 1 for one of on-topic pages
    record: Floats  # the share of the links with this word that were on topic
    effect: Floats  # its coefficient in a ridge regression of the links' outcomes


class Directions(Table):
    """A row for each dimension of the embeddings."""

    typed: Floats  # the query and the description
    unwanted: Floats  # what they exclude
    background: Floats  # the mean of the off-topic pages
    stated: Floats  # the typed words, plus the examples less that background
    good_pages: Floats  # from off-topic pages to on-topic ones
    good_links: Floats  # the same for the anchors that led to them


class PageTable(Table):
    """The examples and counter-examples, and then the latest fetched pages."""

    link: Ints  # -1 for an example
    vector: Bytes
    is_listing: Flags
    is_foreign: Flags  # in a language that the topic cannot match
    is_noindex: Flags
    is_marked: Flags
    is_read: Flags  # whether a reader has judged it
    log_odds: Floats  # the `text` network's output, before marks and verdicts
    mark_effect: Floats  # for a marked or read page, how far it moves the log-odds of pages like it
    verdict: Floats  # the relevance, if a mark, a reader or the scorer fixes it; else -1
    by_text: Floats  # the chance of being on topic, from the text and the marks
    relevance: Floats  # the chance of being on topic, from its neighbours too
    closeness: Floats  # its embedding's similarity to the topic, scaled to 0…1
    depth: Floats
    content_links: Floats
    new_links: Floats
    # From the text:
    length: Floats
    link_share: Floats
    score: Floats
    clauses: Floats
    density: Floats
    title_fit: Floats
    title_meaning: Floats
    opening_fit: Floats
    tags_fit: Floats
    # From `link_signals.survey`, about the page's links:
    hits: Floats
    misses: Floats
    series_hits: Floats
    series_misses: Floats
    links_fit: Floats
    links_meaning: Floats
    links_promise: Floats
    share: Floats


class PageWords(Table):
    page: Ints
    term: Ints
    weight: Floats
    in_title: Flags
    in_opening: Flags


class LinkTable(Table):
    """URLs, fetched or not."""

    is_open: Flags
    priority: Ints  # as the store has it
    is_judged: Flags  # whether it is fetched and no listing,
    outcome: Floats  # and if so its relevance
    finder: Ints  # the series of the page on which it was first seen
    carried: Bytes  # parent signals read from the entry's evidence
    sightings: Ints
    menu_sightings: Ints
    is_translation: Flags
    is_cited: Flags  # whether it was first seen on another host
    # Hashes of what links have in common:
    host: Ints
    shape: Ints
    folder: Ints
    place: Ints
    series: Ints  # a listing and its further pages
    last_anchor: Ints
    # From the URL:
    is_further_page: Flags
    is_date: Flags
    is_tag: Flags
    is_category: Flags
    is_front: Flags
    is_index: Flags  # of categories, tags or all posts
    holds_url: Flags  # as a button for sharing does
    slug_words: Floats
    # From anchors and the text around them:
    vector: Bytes
    anchor_words: Floats
    anchor_clauses: Floats
    hub_words: Floats
    heading_fit: Floats
    nearby_fit: Floats
    has_teaser: Flags
    teaser_meaning: Floats
    has_snippet: Flags  # from a search service or a feed
    snippet_meaning: Floats
    # How its own words compare with what is known of the topic by now:
    fit: Floats
    promise: Floats
    meaning: Floats
    like_good_pages: Floats
    like_good_links: Floats


class LinkWords(Table):
    link: Ints
    term: Ints


class Edges(Table):
    """Which page holds which link, in the order of fetching and then of the page."""

    page: Ints
    link: Ints
    group: Ints  # the list, table or paragraph
    in_content: Flags
    is_next: Flags
    is_own_tag: Flags  # the page is filed under this link
    # From `link_signals.survey`, about the other links of the group:
    size: Floats
    hits: Floats
    misses: Floats
    meaning: Floats


class Memory:
    def __init__(self, dimensions: int) -> None:
        self.terms, self.directions = Terms(), Directions()
        self.pages, self.page_words = PageTable(vector=dimensions), PageWords()
        self.links = LinkTable(vector=dimensions, carried=PARENT_SIGNALS)
        self.link_words, self.edges = LinkWords(), Edges()
        self.directions.add(dimensions)
        self.term_numbers: Numbering[str] = Numbering()
        self.link_numbers: Numbering[int] = Numbering()
        self.keys: list[int] = []
        self.examples = 0
        self.given = 0
        """The number of examples and counter-examples."""
        self.earlier_marks: dict[int, bool] = {}
        """The marks as they stood when pages were last forgotten."""

    @property
    def fetched(self) -> slice:
        """The rows of `pages` that are not examples or counter-examples."""
        return slice(self.given, None)

    @property
    def is_full(self) -> bool:
        pages = len(self.pages) - self.given - min(self.pages.is_marked.sum(), MAX_MARKS)
        return pages > MAX_PAGES or len(self.edges) > MAX_EDGES or len(self.links) > MAX_LINKS

    @property
    def spans_hosts(self) -> bool:
        """Whether the links are on more than one host."""
        return bool((self.links.host != self.links.host[:1]).any())

    def crowd(self) -> float:
        """Return 0 if the links are on a few hosts, rising to 1 if they are on many."""
        hosts = np.count_nonzero(np.diff(np.sort(self.links.host))) + 1 if self.spans_hosts else 1
        return float(np.interp(hosts, _MANY_HOSTS, (0, 1)))

    def page_of(self, key: int) -> int | None:
        """Return the row of the page with this key, if it is remembered."""
        rows = np.flatnonzero(self.pages.link == self.link_numbers.get(key, -2))
        return int(rows[-1]) if len(rows) else None

    def marks(self) -> dict[int, bool]:
        """Return the marks that were learned from, by key, also those of forgotten pages."""
        marks, pages = dict(self.earlier_marks), self.pages
        for row in range(self.given, len(pages)):
            marks.pop(key := self.keys[pages.link[row]], None)
            if pages.is_marked[row]:
                marks[key] = bool(pages.verdict[row])
        return marks

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Remove, on exit, the rows that were added within this context."""
        lengths = [len(table) for table in self._tables()]
        yield
        for table, length in zip(self._tables(), lengths, strict=True):
            table.truncate(length)
        del self.keys[len(self.links) :]
        self.link_numbers.truncate(len(self.links))
        self.term_numbers.truncate(len(self.terms))

    def forget(self) -> None:
        """Drop the oldest pages and edges, and whatever only they referred to."""
        pages, edges, self.earlier_marks = self.pages, self.edges, self.marks()
        is_recent = np.arange(len(pages))[::-1] < _KEPT_SHARE * MAX_PAGES
        is_mark = pages.is_marked & (np.cumsum(pages.is_marked[::-1])[::-1] <= MAX_MARKS)
        new_page = pages.keep(is_recent | is_mark | (pages.link < 0))
        _renumber(self.page_words, "page", new_page)
        _renumber(edges, "page", new_page)
        edges.keep(np.arange(len(edges))[::-1] < _KEPT_SHARE * MAX_EDGES)
        self._forget_links()
        self._forget_terms()

    def dump(self) -> dict[str, Any]:
        return {
            "tables": [table.dump() for table in self._tables()],
            "terms": list(self.term_numbers),
            "keys": list(self.keys),
            "marks": dict(self.earlier_marks),
            "given": [self.examples, self.given],
        }

    def load(self, dumped: dict[str, Any]) -> None:
        """Fill an empty memory with what `dump` returned."""
        for table, columns in zip(self._tables(), dumped["tables"], strict=True):
            table.load(columns)
        self.keys = list(dumped["keys"])
        self.link_numbers.update((key, number) for number, key in enumerate(self.keys))
        self.term_numbers.update((term, number) for number, term in enumerate(dumped["terms"]))
        self.examples, self.given = dumped["given"]
        self.earlier_marks = dict(dumped.get("marks", {}))

    def _forget_links(self) -> None:
        last_seen = np.zeros(len(self.links), np.int64)
        np.maximum.at(last_seen, self.edges.link, np.arange(1, len(self.edges) + 1))
        kept = np.zeros(len(self.links), np.bool_)
        kept[np.argsort(-last_seen, kind="stable")[: int(_KEPT_SHARE * MAX_LINKS)]] = True
        kept &= last_seen > 0
        fetched = self.pages.link[self.fetched]
        kept[fetched] = True
        new_link = self.links.keep(kept)
        fetched[:] = new_link[fetched]
        _renumber(self.edges, "link", new_link)
        _renumber(self.link_words, "link", new_link)
        self.link_numbers.keep(kept)
        self.keys = list(self.link_numbers)

    def _forget_terms(self) -> None:
        kept, columns = self.terms.asked > 0, (self.page_words.term, self.link_words.term)
        for column in columns:
            kept[column] = True
        new_term = self.terms.keep(kept)
        for column in columns:
            column[:] = new_term[column]
        self.term_numbers.keep(kept)

    def _tables(self) -> list[Table]:
        return [each for each in vars(self).values() if isinstance(each, Table)]


def _renumber(table: Table, column: str, numbers: Ints) -> None:
    """Point a column at the new numbers of another table's rows, or drop its row with theirs."""
    references = getattr(table, column)
    references[:] = numbers[references]
    table.keep(references >= 0)
