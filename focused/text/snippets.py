"""Choose the sentence or two of a text that show best what was looked for."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from focused.text.analyzer import Analyzer
from focused.text.lexicon import Tokens
from focused.text.passage import Passage, locate
from focused.text.splitting import Span

LENGTH = 240

_HITS_FOR_A_SEQUENCE = 8
_SENTENCE_ENDS = tuple(".!?。！？")
_CHARACTERS_IN_A_WORD = 10


class Snippet(NamedTuple):
    """An excerpt on one line."""

    text: str
    highlights: list[Span]
    """The start and end of each match in `text`, in order and apart."""


def make_snippet(
    text: str,
    sequences: Iterable[Tokens],
    analyzer: Analyzer,
    language: str,
    length: int = LENGTH,
    headline: str = "",
) -> Snippet:
    """Return about `length` characters around the sequences, such as `Pattern.sequences`."""
    wanted = list(sequences)
    passage = analyzer.read(text, language)
    shown = excerpt(passage, wanted, length, headline)
    highlights: list[Span] = []
    for start, end in locate(shown, wanted, passage.lexicon):
        if highlights and start <= highlights[-1][1]:
            start, earlier_end = highlights.pop()
            end = max(end, earlier_end)
        highlights.append((start, end))
    return Snippet(shown, highlights)


def excerpt(
    passage: Passage, sequences: Sequence[Tokens], length: int = LENGTH, headline: str = ""
) -> str:
    """Return the place with the most different sequences, or else the start of the text.

    A `headline` that opens the text is left out, unless it has a sequence that the rest lacks.
    """
    strings = passage.strings
    if not strings:
        return ""
    first = _after_headline(passage, headline, sequences)
    hit, tokens = _densest_place(passage, sequences, length // _CHARACTERS_IN_A_WORD, first)
    if len(strings[hit]) > length // 2:
        return _within_string(passage, hit, tokens, length)
    start, room = hit, length // 3
    while start > first and not strings[start - 1].endswith(_SENTENCE_ENDS):
        if (room := room - len(strings[start - 1]) - 1) < 0:
            break
        start -= 1
    opens_sentence = start == first or strings[start - 1].endswith(_SENTENCE_ENDS)
    rest = " ".join(strings[start : start + length // 2 + 2])
    return ("" if opens_sentence else "… ") + _shorten(rest, length)


def _after_headline(passage: Passage, headline: str, sequences: Sequence[Tokens]) -> int:
    """Return how many strings an excerpt should pass over."""
    heading = headline.split()
    if not passage.strings[: len(heading)] == heading != passage.strings:
        return 0
    for tokens in filter(passage.has, sequences):
        if all(start < len(heading) for start, _ in passage.find(tokens)):
            return 0
    return len(heading)


def _densest_place(
    passage: Passage, sequences: Sequence[Tokens], width: int, first: int
) -> tuple[int, Tokens | None]:
    hits = sorted(
        (start, tokens)
        for tokens in sequences
        for start, _ in islice(passage.find(tokens), _HITS_FOR_A_SEQUENCE)
        if start >= first
    )
    best: tuple[int, Tokens | None] = first, None
    most = 0
    for number, (start, tokens) in enumerate(hits):
        near = {other for place, other in hits[number : number + width] if place < start + width}
        if len(near) > most:
            best, most = (start, tokens), len(near)
    return best


def _within_string(passage: Passage, place: int, tokens: Tokens | None, length: int) -> str:
    """Cut into a long string without spaces, such as a paragraph of Japanese."""
    string = passage.strings[place]
    written = passage.as_written(tokens) if tokens else ""
    hit = max(string.find(written), 0)
    earliest = max(hit - length // 3, 0)
    start = max(string.rfind(mark, earliest, hit) for mark in _SENTENCE_ENDS) + 1
    if start or not earliest:
        return _shorten(string[start:], length)
    return "… " + _shorten(string[earliest:], length)


def _shorten(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    half = length // 2
    end = max(text.rfind(mark, half, length) for mark in (". ", "! ", "? ", "。", "！", "？"))
    if end >= 0:
        return text[: end + 1]
    end = text.rfind(" ", half, length)
    return text[: end if end >= 0 else length] + " …"
