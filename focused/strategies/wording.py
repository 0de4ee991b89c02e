"""The words that a link offers, and how well they fit the topic as the user stated it."""

import re
from functools import lru_cache
from importlib.resources import files
from itertools import pairwise
from math import sqrt
from urllib.parse import unquote

from focused.net.urls import path_of
from focused.scorers import Topic
from focused.text.variants import variants

_MAX_PATH = 300
_EXTENSION = re.compile(r"\.\w{2,5}(?=$|\?)")
_SEPARATORS = re.compile(r"[\W_]+")
_IDENTIFIER = re.compile(r"\b(?=[a-f]*\d)[\da-f]{6,}\b|\b\d+\b", re.IGNORECASE)


def words_of_url(url: str) -> str:
    """Return a URL's path and query as text, less its extension, numbers and hashes."""
    return words_of_path(path_of(url))


def words_of_path(path: str) -> str:
    """Return the same for a part of a URL."""
    plain = _EXTENSION.sub("", unquote(path[:_MAX_PATH]))
    return _IDENTIFIER.sub("", _SEPARATORS.sub(" ", plain)).strip()


class Wording:
    """Matches short texts against a topic. Menus repeat, so recent answers are remembered."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self.terms = lru_cache(maxsize=20_000)(self._terms)
        self.clauses_met = lru_cache(maxsize=20_000)(self._clauses_met)
        self.hub_share = lru_cache(maxsize=20_000)(self._hub_share)
        self._hub_terms = lru_cache(maxsize=64)(self._read_hub_terms)
        self._clauses = lru_cache(maxsize=64)(topic.clause_terms)
        self._splits = lru_cache(maxsize=64)(self._split_forms)
        self._strongest = lru_cache(maxsize=64)(self._strongest_weight)

    def fit(self, text: str, language: str) -> float:
        """Return 0 for a text without the topic's words, and up to 1 for one that has them all."""
        return max(self.clauses_met(text, language), self._likeness(text, language))

    def _terms(self, text: str, language: str) -> tuple[str, ...]:
        terms = self._topic.analyzer.terms(text, language)
        if splits := self._splits(language):
            terms += [splits[pair] for pair in pairwise(terms) if pair in splits]
        return tuple(dict.fromkeys(terms))

    def _split_forms(self, language: str) -> dict[tuple[str, ...], str]:
        """Return the query's words by the halves that a page may write them as: `file system`."""
        analyzer, query = self._topic.analyzer, self._topic.query
        return {
            tokens: terms[0]
            for word in (query.words if query else ())
            if len(terms := analyzer.terms(word, language)) == 1
            for tokens in variants(word, analyzer, language)
            if len(tokens) == 2
        }

    def _clauses_met(self, text: str, language: str) -> float:
        """Return the share of the query's clauses that a text has a word of."""
        if not (clauses := self._clauses(language)):
            return 0.0
        terms = self.terms(text, language)
        return sum(not clause.isdisjoint(terms) for clause in clauses) / len(clauses)

    def _hub_share(self, text: str, language: str) -> float:
        """Return how much of a text says that it leads to an overview: `Contents`, `All topics`."""
        terms = self.terms(text, language)
        return len(self._hub_terms(language).intersection(terms)) / (len(terms) + 1)

    def _read_hub_terms(self, language: str) -> frozenset[str]:
        table = files(__package__).joinpath("hub_words.tsv").read_text("utf-8")
        words = dict(line.split("\t") for line in table.splitlines())
        # Sites in any language borrow the English ones.
        return frozenset(self.terms(f"{words['en']} {words.get(language, '')}", language))

    def _likeness(self, text: str, language: str) -> float:
        if not self._topic.examples:
            return 0.0
        terms, weights = self.terms(text, language), self._topic.weights(language)
        if not (weight := sum(weights.get(term, 0.0) for term in terms)):
            return 0.0
        return min(1.0, weight / self._strongest(language) / sqrt(len(terms)))

    def _strongest_weight(self, language: str) -> float:
        return max(self._topic.weights(language).values())
