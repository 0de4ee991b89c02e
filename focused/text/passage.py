"""A text that is analysed once, and then counted, indexed and searched."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, chain, compress, count
from operator import itemgetter

from focused.text.lexicon import Lexicon, Tokens, Word
from focused.text.splitting import Span, is_unspaced

GAP = "#"
"""A token that no word yields, so no phrase reaches across it."""

_line, _aliases = itemgetter(0), itemgetter(3)
_STRINGS = re.compile(r"\S+")


class Passage:
    """The strings between a text's spaces, and what each comes to."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.strings = text.split()
        self.words: list[Word] = list(map(lexicon.__getitem__, self.strings))

    @property
    def index_text(self) -> str:
        """The tokens in order and then the aliases, joined by spaces, for a full-text index."""
        return f" {GAP} ".join([self._line.strip(), *self._first_use_of_alias])

    def has(self, tokens: Tokens) -> bool:
        """Whether these tokens stand in a row. A full-text index of `index_text` would agree."""
        return f" {' '.join(tokens)} " in self._line or self._alias_place(tokens) is not None

    def find(self, tokens: Tokens) -> Iterator[Span]:
        """Yield the ranges of `strings` that hold these tokens in a row."""
        if (place := self._alias_place(tokens)) is not None:
            yield place, place + 1
        needle = f" {' '.join(tokens)} "
        offset = -1
        while (offset := self._line.find(needle, offset + 1)) >= 0:
            last = offset + len(needle) - 2
            yield bisect_right(self._ends, offset), bisect_right(self._ends, last) + 1

    def as_written(self, tokens: Tokens) -> str:
        """Return the first words that these tokens stand for, or "" if there are none."""
        for start, end in self.find(tokens):
            text = " ".join(self.strings[start:end])
            if text.isalpha() and self.words[start].line == tokens[0] + " ":
                return text
            if is_unspaced(tokens[0]) and (in_a_row := "".join(tokens)) in text:
                return in_a_row  # which saves analysing a whole paragraph again
            for first, last in locate(text, [tokens], self.lexicon):
                return text[first:last]
        return ""

    def _alias_place(self, tokens: Tokens) -> int | None:
        return self._first_use_of_alias.get(tokens[0]) if len(tokens) == 1 else None

    @cached_property
    def _line(self) -> str:
        return " " + "".join(map(_line, self.words))

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(map(len, map(_line, self.words))))

    @cached_property
    def _first_use_of_alias(self) -> dict[str, int]:
        places: dict[str, int] = {}
        for place in compress(count(), map(_aliases, self.words)):
            for alias in self.words[place].aliases:
                places.setdefault(alias, place)
        return places


def locate(text: str, sequences: Iterable[Tokens], lexicon: Lexicon) -> list[Span]:
    """Return the exact places of token sequences in a short text, in order. They may overlap."""
    placed = [
        ((string.start() + start, string.start() + end), word)
        for string in _STRINGS.finditer(text)
        for (start, end), word in lexicon.places(string[0])
    ]
    spans = [span for span, word in placed if word.line]
    tokens = tuple(word.line for _, word in placed if word.line)
    wanted = set(sequences)
    in_order = (
        (spans[start][0], spans[start + length - 1][1])
        for length in set(map(len, wanted))
        for start in range(len(tokens) - length + 1)
        if tokens[start : start + length] in wanted
    )
    by_alias = (span for span, word in placed for alias in word.aliases if (alias,) in wanted)
    return sorted(set(chain(in_order, by_alias)))
