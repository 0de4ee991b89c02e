"""The one test of whether two pages say the same. Copies, changes, walls and traps all use it.

Every word of the main content counts, and so does every figure, date and name. Layout, case and
punctuation do not, nor does a counter or a clock at the content's edge.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from focused.net.urls import hash_of, host_of, key_of, path_of

_EDGE_LINES, _LONGEST_EDGE_LINE = 6, 160
_COUNTED = (
    r"(?:[ck]omm?ent|commenta|reac[ct]|repl(?:y|ies)|antwort|risposte|yorum|коммент|комент"
    r"|просмотр)\w*|views?|likes?|aufrufe|vues|visitas|[条件個个개]?の?\s?(?:评论|評論|コメント|댓글)"
)
_COUNT = r"(?:\d[\d.,]*k?|no|one)"
_TIME = r"\d\d?:\d\d"
_VOLATILE = re.compile(
    # A counter stands by itself between separators, and not in a sentence.
    rf"""(?:^|[·•|,(–—-]) \s* (?: {_COUNT}\s?(?:{_COUNTED}) | (?:{_COUNTED})\W{{0,3}}{_COUNT} )
            (?=\s*(?:$|[·•|,)–—-]))
       | \b (?: generated | rendered | printed | retrieved | page\ served | (?:server|current)\ time
              | generiert | gedruckt | généré | imprimé | generad[oa] | impres[oa] ) \b
            .* (?: {_TIME} | \d\ ?m?s\b | \d\ seconds ) .*
       | \b\d+ \s (?:second|minute|hour|day)s? \s ago""",
    re.VERBOSE,
)
_HAS_COUNT = re.compile(r"\d|no|one")  # most lines have none, which is quickly found out
# A time that someone has set, such as a deadline, ends in :00 or 59:59.
_CLOCK_AT_THE_END = re.compile(
    rf"(?<=[.!?。]\s|.\n)(?:[^.\n]|\.\S)*{_TIME}(?<!:59):(?!00)\d\d[^\n]{{0,12}}$"
)
_PUNCTUATION = b"!\"'()*,./:;?[]_`{|}\n\t"
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_URL_WORD = re.compile(r"[^\W_]+")
_PRINT = re.compile(r"print\w*|druck\w*|imprim\w*|amp")

# The share of the longer text that two versions of one page have in common.
_UNDER_ONE_CANONICAL, _IN_A_VIEW, _ON_ANOTHER_HOST = 0.7, 0.85, 0.9
_LEAST_SENTENCE = 12


class Page(Protocol):
    """A `Document`, or a stored page."""

    url: str
    canonical: str
    title: str
    headline: str
    text: str
    margins: str


class Content:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.lines = _steady_lines(page.text)
        self._text = _flat("\n".join(self.lines))
        self._title = words_of(page.title)

    @cached_property
    def words(self) -> list[bytes]:
        return _split(self._text)

    @cached_property
    def margins(self) -> str:
        """The names and dates beside the text. A time of day there is taken for a clock."""
        return re.sub(rf"{_TIME}\S*", "", " ".join(_steady_lines(self.page.margins)))

    @cached_property
    def bands(self) -> list[int]:
        """Hashes of which two copies share one. They are part of the store's format."""
        if not self._text:
            return []
        page, longest_line = self.page, _flat(max(self.lines, key=len))
        whole = b" ".join([*self._title, self._text])
        return [hash_of(whole), hash_of(longest_line), key_of(page.canonical or page.url)]

    def says_the_same(self, earlier: "Content", *, is_read_alike: bool = True) -> bool:
        """Whether the texts are equal.

        Unless both were `read_alike`, by one version of the extractor, this one may lack what
        the earlier had around its sentences: a byline, a menu, a note on cookies.
        """
        if is_read_alike or self._text == earlier._text:
            return self._text == earlier._text
        old = [words_of(line) for line in earlier.lines]
        if not all(self._is_line_of(line, earlier, old) for line in self.lines):
            return False
        own = {*self.words}
        is_kept = [2 * sum(word in own for word in words) > len(words) for words in old]
        sentences = [kept for kept, words in zip(is_kept, old, strict=True) if _is_long(words)]
        return not re.search("10+1", "".join("01"[kept] for kept in sentences))

    def has_the_title_of(self, other: "Content") -> bool:
        return self._title == other._title

    def is_copy_of(self, other: "Content", *, is_read_alike: bool = True) -> bool:
        """Whether two URLs give one page. In doubt they do not, so that no page is lost."""
        one, two = self.page, other.page
        is_named = _names(one, two) or _names(two, one)
        is_view = _is_view(one.url, two.url) or _is_view(two.url, one.url)
        is_mirror = host_of(one.url) != host_of(two.url)
        is_titled_alike = _only_adds_words(self._title, other._title) or (
            (is_view or is_mirror) and bool(one.headline) and one.headline == two.headline
        )
        if not self._text or not (is_named or is_titled_alike):
            return False
        margins = [words_of(each.margins) for each in (self, other)]
        if not (is_view or is_mirror or _is_within(*sorted(margins, key=len))):
            return False
        if self.says_the_same(other, is_read_alike=is_read_alike):
            return True
        if is_view and self.mostly_repeats(other):
            return True
        short, long = sorted((self.words, other.words), key=len)
        least = _UNDER_ONE_CANONICAL if is_named else _ON_ANOTHER_HOST if is_mirror else 1
        return len(short) >= least * len(long) and _is_within(short, long)

    def mostly_repeats(self, other: "Content") -> bool:
        short, long = sorted((self.words, other.words), key=len)
        enough = _IN_A_VIEW * len(long)
        return len(short) >= enough and (Counter(short) & Counter(long)).total() >= enough

    def _is_line_of(self, line: str, earlier: "Content", old: Sequence[list[bytes]]) -> bool:
        """Whether a line is in the earlier text, perhaps with other line breaks or fewer words."""
        if b" %s " % _flat(line) in b" %s " % earlier._text:
            return True
        words = words_of(line)
        return any(_is_within(words, each) for each in old)


def words_of(text: str) -> list[bytes]:
    return _split(_spaced(text.lower()))


def words_in_url(url: str) -> set[str]:
    return {*_URL_WORD.findall(path_of(url).lower())}


def _steady_lines(text: str) -> list[str]:
    """Return a text's lines in lower case, less the counters and clocks in its first and last."""
    text = text.lower()
    if ":" in (end := text[-_LONGEST_EDGE_LINE:]):
        text = text.removesuffix(end) + _CLOCK_AT_THE_END.sub("", end)
    lines = text.split("\n")
    places = range(len(lines))
    for place in {*places[:_EDGE_LINES], *places[-_EDGE_LINES:]}:
        if len(lines[place]) <= _LONGEST_EDGE_LINE and _HAS_COUNT.search(lines[place]):
            lines[place] = _VOLATILE.sub("", lines[place])
    return lines


def _spaced(text: str) -> bytes:
    """Return a text with spaces for its punctuation. Bytes are several times as fast as `str`."""
    return text.encode(errors="replace").translate(_TO_SPACES)


def _flat(text: str) -> bytes:
    """Return the words with one space between them."""
    spaced = np.frombuffer(_spaced(text).strip(), np.uint8)
    is_kept = spaced != ord(" ")
    is_kept[1:] |= is_kept[:-1]
    flat: bytes = spaced[is_kept].tobytes()
    return flat


def _split(spaced: bytes) -> list[bytes]:
    words = spaced.split()
    # A script without spaces has very long words.
    if len(spaced) > (most := 40 * len(words)) and len(b" ".join(words)) > most:
        return words if spaced.isascii() else [c.encode() for word in words for c in word.decode()]
    return words


def _is_long(words: list[bytes]) -> bool:
    return len(words) >= _LEAST_SENTENCE


def _is_within(some: list[bytes], others: list[bytes]) -> bool:
    """Whether some words are the others, with any of them left out."""
    rest = iter(others)
    return all(word in rest for word in some)


def _only_adds_words(one: list[bytes], other: list[bytes]) -> bool:
    """Whether one title is the other with more words, such as the site's name, but no figure."""
    short, long = sorted((one, other), key=len)
    return _is_within(short, long) and not re.search(rb"\d", b"".join({*long} - {*short}))


def _names(page: Page, other: Page) -> bool:
    return bool(page.canonical) and key_of(page.canonical) == key_of(other.url)


def _is_view(url: str, original: str) -> bool:
    """Whether a URL asks for another's page for printing, or for a phone."""
    words, others = words_in_url(url), words_in_url(original)
    return others < words and any(map(_PRINT.fullmatch, words - others))
