"""A keyword query, and what it asks of a page in each language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from focused.errors import WrongCall
from focused.text import Analyzer
from focused.text.languages import DEFAULT_LANGUAGE, guess_query_language
from focused.text.lexicon import CAPITALS_MARK, Tokens
from focused.text.variants import joined, variants
from focused.topic.parser import Item, Syntax, parse, plain_words

# These count as filler only in an opening that ends in a connector, so that "information on
# herons" loses two words and "information retrieval" none.
_REQUEST_WORDS = """
    anything article articles collect content crawl details documents everything facts fetch find
    get give info information know learn like look looking material need page pages please read
    related relating resources search searching show site sites something stuff tell things want
    web webpages websites alles artikel informationen infos seiten informations tout artículos
    información páginas todo articoli informazioni pagine tutto informações tudo informatie
"""
_CONNECTORS = "about concerning regarding on über zu zum zur sur sobre su sui sul sulla over"
_TWO_WORD_CONNECTORS = ("related to", "relating to", "looking for", "search for", "searching for")

# Japanese writes no spaces, but a particle between two nouns shows where they end.
_NOUN = "[\u30a1-\u30ff\u3400-\u9fffA-Za-z0-9]"
_PARTICLE = re.compile(
    f"(?<={_NOUN})((?:について|に関する)の?(?:情報|ページ|記事)?|[のとやをにはがで](?={_NOUN}))"
)


@dataclass(frozen=True)
class Pattern:
    """A query in the tokens of one language. A sequence matches where it stands in a row."""

    clauses: tuple[tuple[Tokens, ...], ...]
    """For each clause, the sequences of which any one satisfies it."""
    exclusions: tuple[Tokens, ...]
    labels: tuple[str, ...]
    """Each clause as it was typed."""

    @property
    def sequences(self) -> list[Tokens]:
        """All that a page may be wanted for."""
        return list(dict.fromkeys(tokens for clause in self.clauses for tokens in clause))


class Query:
    """A parsed query. With `lenient` it never raises: what cannot be parsed is read as words."""

    def __init__(
        self,
        text: str,
        analyzer: Analyzer | None = None,
        *,
        language: str | None = None,
        lenient: bool = False,
    ) -> None:
        self.text = " ".join(text.split())
        self.analyzer = analyzer or Analyzer()
        syntax = _read(text, lenient)
        self.language = language or self.analyzer.language or self._guess_language()
        self.left_out: dict[str, list[str]] = {}
        """The words that are no part of the query, by the reason."""
        self.exclusions = [item for item in syntax.exclusions if self._is_readable(item)]
        readable = [list(filter(self._is_readable, clause)) for clause in syntax.clauses]
        readable = [clause for clause in readable if clause]
        self.clauses = self._without_filler(readable)
        """Lists of alternatives, in the order typed, repeats included."""
        if lenient and not self.clauses:
            self.clauses, self.left_out = readable, {}
        if not (lenient or self.clauses or (self.exclusions and not syntax.clauses)):
            raise WrongCall(self._why_empty(has_stop_words=bool(readable)))
        self._patterns: dict[str, Pattern] = {}

    def __str__(self) -> str:
        clauses = dict.fromkeys(map(_label, self.clauses))
        return " ".join([*clauses, *(f"-{item}" for item in self.exclusions)])

    @property
    def words(self) -> list[str]:
        """The words and phrases that are asked for."""
        return [item.text for clause in self.clauses for item in clause]

    def notices(self) -> list[str]:
        """Return a line for each kind of word that was left out."""
        return [
            f"Left out of the query ({reason}): {' '.join(dict.fromkeys(words))}"
            for reason, words in self.left_out.items()
        ]

    def pattern(self, language: str) -> Pattern:
        """Return what to look for in a page of this language."""
        if language not in self._patterns:
            self._patterns[language] = self._compile(language)
        return self._patterns[language]

    def _compile(self, language: str) -> Pattern:
        spellings = [[self._variants(item, language) for item in each] for each in self.clauses]
        alternatives = [[tokens for item in clause for tokens in item] for clause in spellings]
        for place, (first, second) in enumerate(pairwise(self.clauses)):
            if _is_bare_word(first) and _is_bare_word(second):
                as_one = self._as_one([first[0].text, second[0].text], language)
                alternatives[place] += as_one
                alternatives[place + 1] += as_one
        # Clauses with the same stems, or with synonyms, are repeats.
        unify = self.analyzer.synonyms_in(language).unify
        merged: dict[frozenset[Tokens], tuple[str, list[Tokens]]] = {}
        for clause, items, sequences in zip(self.clauses, spellings, alternatives, strict=True):
            key = frozenset(tuple(unify(item[0])) for item in items if item)
            merged.setdefault(key, (_label(clause), []))[1].extend(sequences)
        excluded = (tokens for item in self.exclusions for tokens in self._variants(item, language))
        return Pattern(
            tuple(tuple(dict.fromkeys(sequences)) for _, sequences in merged.values()),
            tuple(dict.fromkeys(excluded)),
            tuple(label for label, _ in merged.values()),
        )

    def _variants(self, item: Item, language: str) -> list[Tokens]:
        aliases = (
            self.analyzer.lexicon(language)[item.text].aliases.split()
            if self._is_acronym(item)
            else ()
        )
        in_capitals: list[Tokens] = [(alias,) for alias in aliases if alias.endswith(CAPITALS_MARK)]
        return in_capitals or variants(item.text, self.analyzer, language)

    def _as_one(self, pair: list[str], language: str) -> list[Tokens]:
        """Return what satisfies two neighbours at once: `filesystem` for `file system`."""
        if self.analyzer.is_classic:
            return []
        tokens = tuple(self.analyzer.tokens(" ".join(pair), language))
        whole = joined(pair, self.analyzer.lexicon(language))
        return self.analyzer.synonyms_in(language).equals(tokens) + ([whole] if whole else [])

    def _guess_language(self) -> str:
        return DEFAULT_LANGUAGE if self.analyzer.is_classic else guess_query_language(self.text)

    def _is_acronym(self, item: Item) -> bool:
        """Whether a word's capitals mean something, as they do not in a query of capitals."""
        if self.analyzer.is_classic or " " in item.text or sum(map(str.isupper, item.text)) < 2:
            return False
        return item.text.isupper() and (not self.text.isupper() or " " not in self.text)

    def _is_readable(self, item: Item) -> bool:
        lexicon = self.analyzer.lexicon(self.language)
        reason = "analyzer=classic reads only letters" if self.analyzer.is_classic else "no letters"
        strings = item.text.split()
        lost = [string for string in strings if not lexicon[string].line]
        self._leave_out(reason, lost)
        return len(lost) < len(strings)

    def _without_filler(self, clauses: list[list[Item]]) -> list[list[Item]]:
        lexicon = self.analyzer.lexicon(self.language)
        if self.analyzer.stop_words and not self.analyzer.is_classic:
            words = [each[0].text if _is_bare_word(each) else "" for each in clauses[:-1]]
            opening = _opening_length(words, lexicon.stop_words)
            self._leave_out("filler", words[:opening])
            clauses = [part for each in clauses[opening:] for part in self._split_japanese(each)]
        kept = [[item for item in clause if not self._is_stop_word(item)] for clause in clauses]
        return [clause for clause in kept if clause]

    def _split_japanese(self, clause: list[Item]) -> list[list[Item]]:
        if len(clause) > 1:
            return [clause]
        words, particles = _split_at_particles(clause[0])
        self._leave_out("particles", particles)
        return [[word] for word in words]

    def _is_stop_word(self, item: Item) -> bool:
        if item.quoted or self._is_acronym(item) or self.analyzer.terms(item.text, self.language):
            return False
        self._leave_out("stop words; quotes keep them", [item.text])
        return True

    def _leave_out(self, reason: str, words: list[str]) -> None:
        if words:
            self.left_out.setdefault(reason, []).extend(words)

    def _why_empty(self, has_stop_words: bool) -> str:
        if has_stop_words:
            return f"query {self.text!r} holds only stop words: put it in double quotes to find it"
        if self.analyzer.is_classic and self.text:
            return f"query {self.text!r} has no word of letters alone, as analyzer=classic needs"
        return f"query {self.text!r} has no word to look for"


def _read(text: str, lenient: bool) -> Syntax:
    try:
        return parse(text)
    except WrongCall:
        if lenient:
            return plain_words(text)
        raise


def _is_bare_word(clause: list[Item]) -> bool:
    return len(clause) == 1 and not clause[0].quoted


def _label(clause: list[Item]) -> str:
    words = " ".join(map(str, clause))
    return words if len(clause) == 1 else f"({words})"


def _opening_length(words: Sequence[str], stop_words: frozenset[str]) -> int:
    """Return how many of the first words only lead up to the topic: "everything about"."""
    fillers = stop_words.union(_REQUEST_WORDS.split(), _CONNECTORS.split())
    lowered = [word.casefold() for word in words]
    length = 0
    for place, word in enumerate(lowered):
        if word not in fillers:
            break
        pair = " ".join(lowered[max(place - 1, 0) : place + 1])
        if word in _CONNECTORS.split() or pair in _TWO_WORD_CONNECTORS:
            length = place + 1
    return length


def _split_at_particles(item: Item) -> tuple[list[Item], list[str]]:
    """Return the words of a Japanese expression, and the particles between them."""
    pieces = [item.text] if item.quoted else _PARTICLE.split(item.text)
    return [item._replace(text=word) for word in pieces[::2] if word], pieces[1::2]
