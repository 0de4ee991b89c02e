"""Adds links to the learned strategy's memory: URL, anchor words and place on the page."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from focused.extract import Document, Link
from focused.net.urls import host_of, path_of
from focused.scorers import ScoredPage, Topic
from focused.store.entry import Entry, State
from focused.strategies.learned.memory import Memory
from focused.strategies.learned.pages import PageReader
from focused.strategies.learned.vocabulary import compare_links
from focused.strategies.table import Flags, Ints, Numbering, from_bytes, to_bytes
from focused.strategies.wording import Wording, words_of_path, words_of_url
from focused.text.embeddings import unit

Leads = Sequence[tuple[Link, Entry]]

_LINK_TERMS, _MOST_TEASERS = 16, 2000
_MAX_PATH, _MAX_ANCHOR, _TEASER = 300, 200, 400
# How often a repeated link's anchor is read, and its edge kept: in the content, and in menus.
_WORDINGS, _SIGHTINGS, _MENU_SIGHTINGS = 3, 60, 30

# These only give a first guess. What a site's URLs mean is learned from its pages.
_PAGE_NUMBER = re.compile(r"[/?&_-](?:page[sd]?|pagina|seite|offset|start)[/=_-]?\d+\b", re.I)
_TAG = re.compile(
    r"[/?&](?:tag(?:s|ged)?|labels?|keywords?|etiquetas?|schlagwort|author)[/=]", re.I
)
_CATEGORY = re.compile(r"[/?&](?:[ck]at(?:egor\w+)?|rubri\w+|topics?|sections?)[/=:]", re.I)
_DATE = re.compile(r"/(?:19|20)\d\d(?:[/-]\d\d?){0,2}/?$")
_INDEX = re.compile(r"/(?:[ck]ategor\w+|tags|topics|themen|temas)(?:/|\.html?)?$", re.I)
_URL_IN_QUERY = re.compile(r"\?.*https?(?::|%3a)", re.I)
_NUMBER = re.compile(r"\d+")
_NO_WORD = re.compile(r"[\W_]*\b(?:[a-z]?\d+|[a-z]|[⁰¹²³⁴-⁹]+)\b[\W_]*", re.I)


class _Url(NamedTuple):
    """The features of a URL alone."""

    slug: str
    shape: int
    folder: int
    series: int
    is_further_page: bool
    is_date: bool
    is_tag: bool
    is_category: bool
    is_front: bool
    is_index: bool
    holds_url: bool


class LinkReader:
    def __init__(self, topic: Topic, memory: Memory, wording: Wording, pages: PageReader) -> None:
        self._topic, self._memory, self._wording, self._pages = topic, memory, wording, pages

    def add_entries(self, entries: Sequence[Entry], language: str) -> tuple[Ints, list[Entry]]:
        """Return the entries' rows, and those of the entries that were not in memory."""
        memory = self._memory
        numbers = np.array([memory.link_numbers[entry.key] for entry in entries], np.int64)
        unseen = np.flatnonzero(numbers >= len(memory.links)).tolist()
        if new := list({entries[place].key: entries[place] for place in unseen}.values()):
            self._add_links(new, language)
        memory.links.is_open[numbers] = [entry.is_open for entry in entries]
        memory.links.priority[numbers] = [entry.priority for entry in entries]
        return numbers, new

    def add_sightings(self, page: ScoredPage, leads: Leads, numbers: Ints) -> None:
        """Count a page's links, and read the anchor and context of those seen only a few times."""
        links, in_content = self._memory.links, _in_content(leads)
        links.sightings[numbers] += in_content
        links.menu_sightings[numbers] += ~in_content
        is_news = (self._sightings(numbers, in_content) <= _WORDINGS) & links.is_open[numbers]
        if not len(places := np.flatnonzero(is_news)):
            return
        numbers, found = numbers[places], [leads[place][0] for place in places.tolist()]
        language, fit = page.language, self._wording.fit
        self._add_anchors(numbers, [link.anchor for link in found], language)
        np.maximum.at(links.heading_fit, numbers, [fit(link.heading, language) for link in found])
        teasers = _teasers(page.document)
        nearby = [teasers.get(link.anchor) or link.context for link in found]
        np.maximum.at(links.nearby_fit, numbers, [fit(text, language) for text in nearby])
        if teased := [place for place, link in enumerate(found) if link.anchor in teasers]:
            vectors = self._topic.embedder.embed([nearby[place] for place in teased])
            links.teaser_meaning[numbers[teased]] = vectors @ self._memory.directions.stated
            links.has_teaser[numbers[teased]] = True
        if not page.document.text:
            self._add_snippets(numbers, found)
        is_better_place = in_content[places] | (links.place[numbers] == 0)
        host = host_of(page.document.url) if page.document.url else ""
        places_in_page = np.array([hash_text(host + link.place) for link in found])
        links.place[numbers[is_better_place]] = places_in_page[is_better_place]
        languages = {"", "x", language, self._topic.language}
        links.is_translation[numbers] |= [
            link.hreflang.lower().partition("-")[0] not in languages for link in found
        ]

    def add_edges(self, page: ScoredPage, leads: Leads, numbers: Ints) -> None:
        """Note that the page which was added last holds these links."""
        memory, pages, links = self._memory, self._memory.pages, self._memory.links
        own, in_content = pages.link[-1], _in_content(leads)
        is_new = np.array([entry.state is State.NEW for _, entry in leads], np.bool_)
        is_next = np.array([link.is_next for link, _ in leads], np.bool_)
        pages.content_links[-1], pages.new_links[-1] = in_content.sum(), (is_new & in_content).sum()
        links.finder[numbers[is_new]] = links.series[own]
        if pages.is_listing[-1] and len(further := numbers[is_next & is_new]):
            self._continue_series(own, further)

        enough = np.where(in_content, _SIGHTINGS, _MENU_SIGHTINGS)
        places = np.flatnonzero((self._sightings(numbers, in_content) <= enough) & (numbers != own))
        found = [leads[place][0] for place in places.tolist()]
        groups: Numbering[int] = Numbering()
        first_group = int(memory.edges.group.max(initial=-1)) + 1
        tags = {tag.casefold() for tag in page.document.tags}
        memory.edges.add(
            len(places),
            page=len(pages) - 1,
            link=numbers[places],
            group=[first_group + groups[link.group] for link in found],
            in_content=in_content[places],
            is_next=is_next[places],
            is_own_tag=bool(tags) and [link.anchor.casefold() in tags for link in found],
        )

    def _add_snippets(self, numbers: Ints, found: list[Link]) -> None:
        links, numbers = self._memory.links, numbers[[bool(link.context) for link in found]]
        snippets = [f"{link.anchor} {link.context}" for link in found if link.context]
        vectors = self._topic.embedder.embed(snippets)
        links.snippet_meaning[numbers] = vectors @ self._memory.directions.stated
        links.has_snippet[numbers] = True

    def _continue_series(self, listing: int, further: Ints) -> None:
        """Give a listing's next page the listing's features, since its own anchor is just "2"."""
        links = self._memory.links
        links.is_further_page[further] = True
        inherited = (
            links.series,
            links.vector,
            links.anchor_clauses,
            links.is_tag,
            links.is_category,
        )
        for column in inherited:
            column[further] = column[listing]
        compare_links(self._memory, further)

    def _sightings(self, numbers: Ints, in_content: Flags) -> Ints:
        links = self._memory.links
        return np.where(in_content, links.sightings[numbers], links.menu_sightings[numbers])

    def _add_links(self, entries: list[Entry], language: str) -> None:
        memory, names_topic = self._memory, self._pages.names_topic
        numbers = np.arange(len(entries)) + len(memory.links)
        slugs, *columns = zip(*map(_read_url, entries), strict=True)
        paths = [words_of_url(entry.url) for entry in entries]
        memory.keys += [entry.key for entry in entries]
        memory.links.add(
            len(entries),
            host=[hash_text(entry.host) for entry in entries],
            is_cited=[bool(each.parent) and host_of(each.parent) != each.host for each in entries],
            slug_words=[len(slug.split()) for slug in slugs],
            anchor_clauses=[
                max(names_topic(path, language), names_topic(slug, language))
                for path, slug in zip(paths, slugs, strict=True)
            ],
            **dict(zip(_Url._fields[1:], columns, strict=True)),
        )
        self._add_words(numbers, paths, language)
        is_further = memory.links.is_further_page[numbers].tolist()
        anchors = [
            "" if it else _plain(each.anchor) for each, it in zip(entries, is_further, strict=True)
        ]
        names = [
            anchor if slug.casefold() in anchor.casefold() else f"{slug} {anchor}"
            for anchor, slug in zip(anchors, slugs, strict=True)
        ]
        memory.links.vector[numbers] = to_bytes(self._topic.embedder.embed(names))
        self._add_anchors(numbers, [entry.anchor for entry in entries], language, are_embedded=True)

    def _add_anchors(
        self, numbers: Ints, anchors: list[str], language: str, *, are_embedded: bool = False
    ) -> None:
        links, wording = self._memory.links, self._wording
        hashes = np.array(list(map(hash_text, anchors)), np.int64)
        is_new = (hashes != links.last_anchor[numbers]) & ~links.is_further_page[numbers]
        links.last_anchor[numbers] = hashes
        changed, anchors = numbers[is_new], [anchors[at] for at in np.flatnonzero(is_new).tolist()]
        if not (anchors or are_embedded):
            return
        for column, values in (
            (links.anchor_clauses, [self._pages.names_topic(each, language) for each in anchors]),
            (links.hub_words, [wording.hub_share(each, language) for each in anchors]),
            (links.anchor_words, [len(_plain(each).split()) for each in anchors]),
        ):
            np.maximum.at(column, changed, np.array(values, np.float64))
        self._add_words(changed, anchors, language)
        if not are_embedded:
            vectors = self._topic.embedder.embed(list(map(_plain, anchors)))
            links.vector[changed] = to_bytes(unit(from_bytes(links.vector[changed]) + vectors))
        compare_links(self._memory, numbers if are_embedded else changed)

    def _add_words(self, numbers: Ints, texts: list[str], language: str) -> None:
        terms = [self._wording.terms(_plain(text), language)[:_LINK_TERMS] for text in texts]
        if flat := self._pages.numbers((term for each in terms for term in each), language):
            owners = np.repeat(numbers, list(map(len, terms)))
            self._memory.link_words.add(len(flat), link=owners, term=flat)


def _read_url(entry: Entry) -> _Url:
    whole = path_of(entry.url)[:_MAX_PATH]
    first_page, numbered = _PAGE_NUMBER.subn("", whole)
    path, _, query = first_page.partition("?")
    folder, _, name = path.removesuffix("index.html").rstrip("/").rpartition("/")
    parameters = sorted(pair.partition("=")[0] for pair in query.split("&"))
    return _Url(
        slug=_plain(words_of_path(name)),
        shape=hash_text(
            f"{entry.host}{_NUMBER.sub('0', folder)} {name.isdigit()} {parameters} {numbered}"
        ),
        folder=hash_text(entry.host + folder),
        series=hash_text(f"{entry.host}{folder}/{name}?{query}"),
        is_further_page=bool(numbered),
        is_date=bool(_DATE.search(first_page)),
        is_tag=bool(_TAG.search(whole)),
        is_category=bool(_CATEGORY.search(whole)),
        is_front=whole in ("", "/"),
        is_index=bool(_INDEX.search(whole)),
        holds_url=bool(_URL_IN_QUERY.search(whole)),
    )


def _teasers(listing: Document) -> dict[str, str]:
    """Return, for each anchor that is a line of a listing's text, the prose that follows it."""
    if listing.kind != "listing" or len(listing.links) > _MOST_TEASERS:
        return {}
    anchors = {link.anchor for link in listing.links}
    teasers: dict[str, str] = {}
    headline = ""
    for line in listing.text.split("\n"):
        if line in anchors and line not in teasers:
            # One word just after a headline is its author or its category.
            headline = line if " " in line or len(teasers.get(headline, "?")) > 80 else headline
        elif headline and len(teasers.get(headline, "")) < _TEASER:
            teasers[headline] = f"{teasers.get(headline, headline)} {line}"[:_TEASER]
    return teasers


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    """Return a short text without numbers and lone letters, whose embeddings are noise."""
    return _NO_WORD.sub(" ", text[:_MAX_ANCHOR]).strip()


def _in_content(leads: Leads) -> Flags:
    return np.array([link.in_content for link, _ in leads], np.bool_)


def hash_text(text: str) -> int:
    """Return the hash under which memory keeps a host, a folder or the like."""
    return crc32(text.encode(errors="replace")) >> 1
