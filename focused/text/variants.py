"""The other ways in which a page may write the words that a query asks for."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from focused.text.analyzer import Analyzer
from focused.text.lexicon import MAX_JOINED_PARTS, Lexicon, Tokens
from focused.text.spelling import lower, unaccented
from focused.text.splitting import is_unspaced

MAX_VARIANTS = 100

_SHORTEST_PART = 3
_LONGEST_COMPOUND = 30
_LETTERS_THEN_DIGITS = re.compile(r"([^\W\d]{2,})(\d+)")
_ELISION = re.compile(r"(\w{1,5})['’ʼ](\w{2,}.*)")
_MEANINGFUL_SIGN = re.compile(r"\d\W+\d|[+#]")


def variants(text: str, analyzer: Analyzer, language: str) -> list[Tokens]:
    """Return the token sequences that stand for a word or a phrase, its own first."""
    own = tuple(analyzer.tokens(text, language))
    if not own or analyzer.is_classic:
        return [own] if own else []
    spellings = _limited(chain([own], _respellings(text.split(), analyzer.lexicon(language))))
    synonyms = analyzer.synonyms_in(language)
    return _limited(chain(spellings, *map(synonyms.rewordings, spellings)))


def joined(strings: list[str], lexicon: Lexicon) -> Tokens:
    """Return the token for several words written as one, where that could be the same thing."""
    text = " ".join(strings)
    if len(strings) > 1 and not all(lexicon[string].stems for string in strings):
        return ()  # "her on" is no heron
    if is_unspaced(text) or _MEANINGFUL_SIGN.search(text):
        return ()  # nor is 3.14 the same as 314, or C++ as C
    if sum(lexicon[string].line.count(" ") for string in strings) > MAX_JOINED_PARTS:
        return ()
    return _tokens(["".join(filter(str.isalnum, lower(text)))], lexicon)


def _respellings(strings: list[str], lexicon: Lexicon) -> Iterator[Tokens]:
    """Yield the phrase with one word, or one pair of words, written in another way."""
    yield _tokens([unaccented(string.lower()) for string in strings], lexicon)
    for start, string in enumerate(strings):
        before = _tokens(strings[:start], lexicon)
        for spelling in _spellings(string, lexicon):
            yield before + spelling + _tokens(strings[start + 1 :], lexicon)
        if start + 1 < len(strings) and (pair := joined(strings[start : start + 2], lexicon)):
            yield before + pair + _tokens(strings[start + 2 :], lexicon)


def _spellings(string: str, lexicon: Lexicon) -> Iterator[Tokens]:
    if (elided := _ELISION.fullmatch(string)) and lower(elided[1]) in lexicon.stop_words:
        if lexicon[string].stems:
            yield _tokens([elided[2]], lexicon)  # l'oiseau
        return
    if lexicon[string].line.count(" ") > 1:
        if whole := joined([string], lexicon):
            yield whole
        return
    word = lower(string)
    if numbered := _LETTERS_THEN_DIGITS.fullmatch(word):
        yield _tokens(list(numbered.groups()), lexicon)  # covid19
    elif word.isalpha() and len(word) <= _LONGEST_COMPOUND:
        # Most cuts give nonsense, which no page holds, so no dictionary is needed.
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            halves = word[:cut], word[cut:]
            if lexicon.stop_words.isdisjoint(halves):
                yield tuple(map(lexicon.token, halves))


def _tokens(strings: list[str], lexicon: Lexicon) -> Tokens:
    return tuple("".join(lexicon[string].line for string in strings).split())


def _limited(sequences: Iterator[Tokens]) -> list[Tokens]:
    return list(dict.fromkeys(islice(filter(all, filter(None, sequences)), MAX_VARIANTS)))
