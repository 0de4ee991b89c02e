"""Analyse one word of one language, and remember the answer."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from focused.text.spelling import MAX_TOKEN_LENGTH, lower, unaccented
from focused.text.splitting import Compound, Span, compounds, has_no_hump

Tokens = tuple[str, ...]

MAX_JOINED_PARTS = 4
CAPITALS_MARK = "#"
"""Ends the alias of a stop word in capitals, so that `WHO` can be told from `who`."""

_PLAIN_PART = "(?:[A-Z]?[a-z0-9]+|[A-Z0-9]+)"
_PLAIN_COMPOUND = re.compile(rf"(?![a-zA-Z][-.]){_PLAIN_PART}(?:[-_.]{_PLAIN_PART})+")
_SURE_BREAK = re.compile(r"[!\"$%()*,:;<=>?@\[\\\]^`{|}~¶]+|/(?=[a-zA-Z0-9]{2})|/(?<=[a-zA-Z]{2}/)")
_APOSTROPHE = re.compile("['’ʼ]")
_NUMBER_WITH_PARTS = re.compile(r"\d\W\d")
_FIRST_IDEOGRAPH, _FIRST_HANGUL = "\u3400", "\uac00"


@dataclass(slots=True)
class Word:
    """What a string between two spaces comes to.

    Each field is a run of tokens, each followed by a space. A page's words are then joined and
    split at the speed of C, and a plain word's fields are all one string.
    """

    line: str = ""
    """The tokens in order."""
    terms: str = ""
    """What TF-IDF counts: the stems, and compounds as a whole."""
    stems: str = ""
    """The tokens that are no stop words. Where a script has no spaces, pairs of characters."""
    aliases: str = ""
    """Further tokens that find the word, but have no place of their own in a phrase."""


class Lexicon(dict[str, Word]):
    """The `standard` analysis. It is a dict so that `map` can look words up at the speed of C."""

    _punctuation = ".,;:!?()[]{}<>\"'*_=|/&-“”‘’"

    def __init__(
        self, stem: Callable[[str], str], stop_words: frozenset[str], spend: Callable[[int], None]
    ) -> None:
        self._stem = stem
        self.stop_words = stop_words
        self._spend = spend

    def __missing__(self, string: str) -> Word:
        if len(string) > MAX_TOKEN_LENGTH:
            return self.analyse(string)
        bare = string.strip(self._punctuation)
        word = self.analyse(string) if bare == string else self[bare]
        self._spend(1 if bare != string else 2 if word.line is word.terms else 4)
        self[string] = word
        return word

    def analyse(self, string: str) -> Word:
        """Analyse a string that has no white space, without the memo."""
        if string.isalnum() and has_no_hump(string):
            return self._simple(string)
        if _PLAIN_COMPOUND.fullmatch(string):  # most new words of a manual, so worth a shortcut
            return self._of_parts(string.replace("-", "_").replace(".", "_").split("_"), string)
        if len(pieces := _SURE_BREAK.split(string)) > 1:  # the pieces may be known already
            return _concatenate(map(self.__getitem__, pieces))
        words = [self._compound(string, compound) for compound in compounds(string)]
        return words[0] if len(words) == 1 else _concatenate(words)

    def token(self, lower_case: str) -> str:
        """Return the token for a single word, as `lower` spells it."""
        if lower_case.isascii():
            return self._stem(lower_case) or lower_case
        # Stemmers read accents, so those go last.
        return unaccented(self._stem(lower_case) or lower_case)

    def places(self, string: str) -> Iterator[tuple[Span, Word]]:
        """Yield the place of each token in a string, and then that of each compound's aliases."""
        for compound in compounds(string):
            whole = self._compound(string, compound)
            extent = compound.parts[0][0], compound.parts[-1][1]
            tokens = whole.line.split()
            spans = compound.parts if len(tokens) == len(compound.parts) else [extent] * len(tokens)
            for span, token in zip(spans, tokens, strict=True):
                yield span, Word(line=token)
            yield extent, Word(aliases=whole.aliases)

    def _simple(self, written: str) -> Word:
        spelling = lower(written)
        token = self.token(spelling)
        if not token:
            return Word()
        line = token + " "
        if spelling in self.stop_words:
            in_capitals = len(written) > 1 and written.isupper()
            return Word(line, aliases=f"{token}{CAPITALS_MARK} " if in_capitals else "")
        # Typed without its accents, a word may get another stem: "developpees".
        if not spelling.isascii() and (alias := self.token(unaccented(spelling))) != token:
            return Word(line, line, line, alias + " ")
        return Word(line, line, line)

    def _compound(self, string: str, compound: Compound) -> Word:
        parts = [string[start:end] for start, end in compound.parts]
        if compound.unspaced:
            return _unspaced([spelling for part in parts if (spelling := lower(part))])
        if len(parts) == 1:
            return self._simple(parts[0])
        return self._of_parts(parts, string[compound.parts[0][0] : compound.parts[-1][1]])

    def _of_parts(self, parts: list[str], written: str) -> Word:
        has_apostrophe = _APOSTROPHE.search(written) is not None
        if has_apostrophe and _APOSTROPHE.sub("'", written.lower()) in self.stop_words:
            return Word("ʼ".join(map(lower, parts)) + " ")  # so that "we'll" is not "well"
        word = _concatenate(map(self.__getitem__, parts))
        if has_apostrophe or len(parts) > MAX_JOINED_PARTS or _NUMBER_WITH_PARTS.search(written):
            return word
        whole = self._simple("".join(parts))
        aliases = word.aliases + whole.terms + whole.aliases
        return Word(word.line, word.terms + whole.terms, word.stems, aliases)


class ClassicLexicon(Lexicon):
    """The `classic` analysis: lower case, and nothing of a word that has a non-letter."""

    _punctuation = ""

    def analyse(self, string: str) -> Word:
        composed = unicodedata.normalize("NFC", string)
        if not composed.isalpha():
            return Word()
        token = composed.lower()
        line = token + " "
        return Word(line) if token in self.stop_words else Word(line, line, line)

    def places(self, string: str) -> Iterator[tuple[Span, Word]]:
        if token := self[string].line.strip():
            yield (0, len(string)), Word(line=token)


def _concatenate(words: Iterable[Word]) -> Word:
    line = terms = stems = aliases = ""
    for word in words:
        line += word.line
        terms += word.terms
        stems += word.stems
        aliases += word.aliases
    return Word(line, terms, stems, aliases)


def _unspaced(characters: list[str]) -> Word:
    """Each character is a token, so that any word is found as a phrase. The terms are pairs."""
    line = _run(characters)
    if len(characters) < 2:
        return Word(line, line, line)
    pairs = _run(map("".join, pairwise(characters)))
    # An ideograph is often a word by itself, as a letter of Thai or a kana is not.
    ideographs = _run(each for each in characters if _FIRST_IDEOGRAPH <= each < _FIRST_HANGUL)
    return Word(line, pairs + ideographs, pairs)


def _run(tokens: Iterable[str]) -> str:
    return "".join([token + " " for token in tokens])
