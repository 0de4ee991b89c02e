"""A text that is analysed once, and then counted, indexed and searched."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, islice
from typing import Any, TypeVar

from focused.text.lexicon import Lexicon, Tokens, Word
from focused.text.splitting import Span, is_unspaced
from focused.utils.steps import give_way

GAP = "#"
"""A token that no word yields, so no phrase reaches across it."""

_STRINGS = re.compile(r"\S+")
_WORDS_AT_ONCE = 200
_SLICE_LENGTH = 200_000
_SLICES = re.compile(rf".{{1,{_SLICE_LENGTH}}}\S*", re.DOTALL)

Item = TypeVar("Item")


class Passage:
    """The strings between a text's spaces, and what each comes to."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._aliases: dict[str, None] = {}
        self.strings: Sequence[str]
        self.words: Sequence[Word]
        if len(text) <= _SLICE_LENGTH:
            self.strings = text.split()
            self.words = [*map(lexicon.__getitem__, self.strings)]
            lines = [self._read(self.words)]
        else:
            lines = self._read_in_slices(text)
        self.index_text = "".join([" ", *lines, *(f"{GAP} {alias} " for alias in self._aliases)])
        """The tokens in order and then the aliases, each between spaces, for a full-text index."""
        self._end = 1 + sum(map(len, lines))
        self._starts = array("q", [0])
        """Where the tokens of each string begin in the line, as far as anyone has looked."""
        self._offsets: dict[Tokens, int] = {}

    def has(self, tokens: Tokens) -> bool:
        """Whether these tokens stand in a row. A full-text index of `index_text` would agree."""
        return self._first_offset(tokens) >= 0 or self._is_alias(tokens)

    def find(self, tokens: Tokens) -> Iterator[Span]:
        """Yield the ranges of `strings` that hold these tokens in a row."""
        if self._is_alias(tokens):
            aliases = ((at, word.aliases) for at, word in enumerate(self.words) if word.aliases)
            place = next(at for at, each in aliases if tokens[0] in each.split())
            yield place, place + 1
        length = len(" ".join(tokens))
        for offset in self._all_offsets(tokens):
            yield self._string_at(offset), self._string_at(offset + length) + 1

    def count(self, tokens: Tokens, most: int) -> int:
        """Return how many ranges `find` would yield, up to a limit."""
        found = len([*islice(self._all_offsets(tokens), most)])
        return min(found + self._is_alias(tokens), most)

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

    def _read(self, words: Sequence[Word]) -> str:
        """Note the words' aliases, and return their tokens."""
        aliases = dict.fromkeys([word.aliases for word in words if word.aliases])
        self._aliases |= dict.fromkeys("".join(aliases).split())
        return "".join([word.line for word in words])

    def _read_in_slices(self, text: str) -> list[str]:
        """Lists of a huge text's strings and words would take many times its own memory."""
        spans, lookup = [each.span() for each in _SLICES.finditer(text)], self.lexicon.__getitem__

        @lru_cache(2)
        def strings(number: int) -> list[str]:
            give_way()
            return text[slice(*spans[number])].split()

        words = lru_cache(2)(lambda number: [*map(lookup, strings(number))])
        lines, starts = [], [0]
        for number in range(len(spans)):
            lines.append(self._read(words(number)))
            starts.append(starts[-1] + len(words(number)))
        self.strings, self.words = _Sliced(strings, starts), _Sliced(words, starts)
        return lines

    def _is_alias(self, tokens: Tokens) -> bool:
        return len(tokens) == 1 and tokens[0] in self._aliases

    def _all_offsets(self, tokens: Tokens) -> Iterator[int]:
        offset = self._first_offset(tokens)
        while offset >= 0:
            yield offset
            offset = self.index_text.find(_needle(tokens), offset + 1, self._end)

    def _first_offset(self, tokens: Tokens) -> int:
        """The score, the matched words and the snippet all look for the same tokens."""
        if tokens not in self._offsets:
            self._offsets[tokens] = self.index_text.find(_needle(tokens), 0, self._end)
        return self._offsets[tokens]

    def _string_at(self, offset: int) -> int:
        while self._starts[-1] <= offset:
            done = len(self._starts) - 1
            lengths = [len(word.line) for word in self.words[done : done + _WORDS_AT_ONCE]]
            self._starts.extend(accumulate(lengths, initial=self._starts.pop()))
        return bisect_right(self._starts, offset) - 1


class _Sliced(Sequence[Item]):
    """A sequence whose slices are made when they are asked for."""

    def __init__(self, make: Callable[[int], list[Item]], starts: list[int]) -> None:
        """`starts` has the place of each slice's first item, and then the length."""
        self._make, self._starts = make, starts

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(map(self._make, range(len(self._starts) - 1)))

    def __getitem__(self, index: int | slice) -> Any:
        place = range(len(self))[index]
        if isinstance(place, int):
            return self[place : place + 1][0]
        items: list[Item] = []
        while (start := place.start + len(items)) < place.stop:
            number = bisect_right(self._starts, start) - 1
            before = self._starts[number]
            items += self._make(number)[start - before : place.stop - before]
        return items


def _needle(tokens: Tokens) -> str:
    return f" {' '.join(tokens)} "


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
    by_alias = (
        span for span, word in placed for alias in word.aliases.split() if (alias,) in wanted
    )
    return sorted(set(chain(in_order, by_alias)))
