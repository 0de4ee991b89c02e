"""Whether a page says anything that its site has not said before."""

import re
from collections.abc import Sequence
from itertools import filterfalse, islice
from typing import Any
from urllib.parse import unquote_plus
from zlib import crc32

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from focused.extract.likeness import Content, words_of
from focused.judges.patterns import UrlPattern
from focused.net.urls import hash_of, path_of
from focused.store import Record

_RUN = 4
_NEW_SHARE, _LEAST_NEW_WORDS = 0.3, 8
_FAR_APART, _PAIRS_OF_A_PATCHWORK, _SAMPLED_PAIRS = 16, 20, 150
_SAMPLED_CHARACTERS, _SAMPLED_LINKS, _COMPARED_LINKS, _COMPARED_WORDS = 3000, 60, 600, 20_000
_SLOT_BITS = 20
_MIX, _ALL_BITS = 0x9E3779B97F4A7C15, 2**64 - 1

_DATED = re.compile(
    r"""(?<!\d) (?:1[89]|2\d)\d\d (?: [-/_.] | &\w+= ) (?:0?[1-9]|1[0-2]) (?!\d)
      | (?<!\d) (?:0?[1-9]|1[0-2]) (?: [-/_.] | &\w+= ) (?:19|20)\d\d (?!\d)
      | (?<![a-z\d]) (?:19|20)\d\d (?:0[1-9]|1[0-2]) (?:[0-3]\d)? (?![a-z\d])
      | (?<![a-z]) (?: cal | [ck]alend[ae]r | agenda | date | day | week | month | year ) (?![a-z])
        [^a-z]* (?:[a-z]+[^a-z]+){0,2}? \d""",
    re.IGNORECASE | re.VERBOSE,
)
_PAGED = re.compile(r"\b(?:page|pagina|seite|offset)[-/]?\d", re.IGNORECASE)
_DAYS = {b"%d" % day for day in range(1, 32)}


def is_dated(url: str) -> bool:
    return _DATED.search(url.split("/", 3)[-1]) is not None


class Novelty:
    """Remembers what the latest few thousand pages said, in 2 MB. Newer text overwrites older."""

    def __init__(self) -> None:
        self._tags = np.zeros(2**_SLOT_BITS, np.uint16)
        self._last_figures: LRUCache[str, list[bytes]] = LRUCache(1000)

    def note(self, scope: str, page: Record, content: Content, leads: list[str]) -> bool:
        """Return whether a page adds to the earlier ones of a scope, such as its site.

        `leads` are its new links into its own section.
        """
        echoes = _echoes(page, leads)
        is_anchor = {anchor.lower() for anchor in page.anchors[:_COMPARED_LINKS]}.__contains__
        anchors = " ".join(islice(filter(is_anchor, content.lines), _SAMPLED_LINKS))
        text = "\n".join(filterfalse(is_anchor, content.lines))
        own = _without(echoes, text[:_SAMPLED_CHARACTERS])
        words = own + _without(echoes, anchors)
        hashes = np.fromiter(map(crc32, words), np.uint64, len(words))
        is_known = self._exchange(_runs(hashes, range(_RUN)), scope)
        # A word is old if any known run holds it, so that old pieces in a new order are old too.
        is_old = np.zeros(len(is_known) + _RUN - 1, bool)
        for place in range(_RUN):
            is_old[place : place + len(is_known)] |= is_known
        # In a template, words that stand far apart go together as before; in a patchwork not.
        is_number = np.fromiter(map(bytes.isdigit, own[:_SAMPLED_PAIRS]), bool)
        plain = hashes[: len(is_number)][~is_number]
        is_paired = self._exchange(_runs(plain, (0, _FAR_APART)), scope)
        has_new_name = self._is_first(_name(page), scope)
        if np.count_nonzero(~is_old) >= max(_LEAST_NEW_WORDS, _NEW_SHARE * len(is_old)):
            return True
        if page.kind == "listing" and not is_dated(page.url):
            # Among the pages of its own shape, one that lists other pages is new.
            if scope != UrlPattern.of(page.url).shape:
                return False
            listed = (url for url in page.links[:_COMPARED_LINKS] if url not in leads)
            listed = (url for url in listed if UrlPattern.of(url).shape != scope)
            return self._is_first([url.encode() for url in listed], scope)
        is_patchwork = np.count_nonzero(~is_paired) >= max(_PAIRS_OF_A_PATCHWORK, len(plain) / 3)
        if is_patchwork and not is_dated(page.url):  # a daily report may be all stock phrases
            return has_new_name and "&" not in page.url
        return self._fills_template_anew(
            page.url, scope, _without(echoes, f"{page.title} {content.margins} {text}")
        )

    def _fills_template_anew(self, url: str, scope: str, words: list[bytes]) -> bool:
        """On a page made from a template, one figure or name may be all that is new."""
        shape, words = scope + UrlPattern.of(url).shape, words[:_COMPARED_WORDS]
        if is_dated(url) and len(_DAYS.difference(words)) < 7:  # the grid of a month
            words = [word for word in words if word not in _DAYS]
        # The same count may well come up again, but hardly day after day.
        figures = [word for word in words if word.isdigit()]
        has_moved = bool(figures) and figures != self._last_figures.get(shape, figures)
        self._last_figures[shape] = figures
        return self._is_first(words, scope) or has_moved

    def _is_first(self, words: list[bytes], scope: str) -> bool:
        slot, tag = _slot_and_tag(crc32(b" ".join(words)), scope)
        is_first, self._tags[slot] = bool(self._tags[slot] != tag), tag
        return is_first

    def _exchange(self, hashes: NDArray[np.uint64], scope: str) -> NDArray[np.bool_]:
        """Store hashes, and return which of them were there before."""
        slots, tags = _slot_and_tag(hashes, scope)
        is_known: NDArray[np.bool_] = self._tags[slots] == tags
        self._tags[slots] = tags
        return is_known


def _slot_and_tag(hashes: Any, scope: str) -> tuple[Any, Any]:
    """Return where one hash, or each of an array, is stored, and as what."""
    mixed = ((hashes ^ (hash_of(scope) & _ALL_BITS)) * _MIX) & _ALL_BITS
    return mixed >> (64 - _SLOT_BITS), ((mixed >> 24) & 0xFFFF) | 1


def _echoes(page: Record, leads: Sequence[str]) -> set[bytes]:
    """Return the words that a page may only repeat from URLs: a search, a day, a page's number."""
    if not (leads or "?" in page.url or is_dated(page.url)):
        return set()
    path, _, query = path_of(page.url).partition("?")
    in_path, in_query = _url_words(path), _url_words(query)
    around = _url_words(" ".join([page.parent, *leads[:_SAMPLED_LINKS]]))
    numbers = {word for word in in_path | in_query if word.isdigit()}
    echoes = (in_query | (in_path & around)) - numbers
    echoes |= {word for word in around if len(word) > 3 and word.isdigit()}  # a session's number
    if is_dated(page.url) or _PAGED.search(page.url):
        return echoes | numbers | {number.lstrip(b"0") for number in numbers}
    # A number in the title names a thing, unless the page only leads on to other numbers.
    named = {*words_of(page.title)} if "?" not in page.url else set()
    return (echoes | numbers) - (named & numbers) if leads else echoes - numbers


def _without(echoes: set[bytes], text: str) -> list[bytes]:
    """Return a text's words less the echoes, and less the day and month named before their year."""
    words = words_of(text.replace("-", " "))
    if echoes.isdisjoint(words):
        return words
    years = [at for at, word in enumerate(words) if word in echoes and len(word) == 4]
    names = {at - back for at in years if words[at].isdigit() for back in (1, 2, 3)}
    return [
        word
        for at, word in enumerate(words)
        if word not in echoes and (at not in names or word.isdigit())
    ]


def _name(page: Record) -> list[bytes]:
    """Return a page's title, less what may only echo its URL unless its link had that name too."""
    title, anchor = words_of(page.title), words_of(page.anchor)
    if len(anchor) > 1 and title[: len(anchor)] == anchor:
        return title
    in_url = _url_words(path_of(page.url))
    return [word for word in title if word not in in_url and not word.isdigit()]


def _url_words(text: str) -> set[bytes]:
    return {*words_of(unquote_plus(text).replace("-", " ").replace("&", " ").replace("=", " "))}


def _runs(hashes: NDArray[np.uint64], places: Sequence[int]) -> NDArray[np.uint64]:
    """Return a hash for each word, of the words at these distances from it."""
    runs = np.zeros(max(len(hashes) - places[-1], 0), np.uint64)
    for place in places:
        runs = (runs ^ hashes[place : place + len(runs)]) * _MIX
    return runs
