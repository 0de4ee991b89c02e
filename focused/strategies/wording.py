"""The words that a link offers, and how well they fit the topic as the user stated it."""

import re
from collections.abc import Collection
from functools import lru_cache
from math import sqrt
from urllib.parse import unquote

from focused.pages.urls import path_of
from focused.scorers import Topic

_MAX_PATH = 300
_EXTENSION = re.compile(r"\.\w{2,5}(?=$|\?)")
_SEPARATORS = re.compile(r"[\W_]+")
_IDENTIFIER = re.compile(r"\b(?=[a-f]*\d)[\da-f]{6,}\b|\b\d+\b", re.IGNORECASE)


def words_of_url(url: str) -> str:
    """Return a URL's path and query as text, less its extension, numbers and hashes."""
    path = _EXTENSION.sub("", unquote(path_of(url)[:_MAX_PATH]))
    return _IDENTIFIER.sub("", _SEPARATORS.sub(" ", path)).strip()


class Wording:
    """Matches short texts against a topic. Menus repeat, so recent answers are remembered."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self.terms = lru_cache(maxsize=30_000)(self._terms)
        self.fit = lru_cache(maxsize=30_000)(self._fit)
        self._strongest = lru_cache(maxsize=64)(self._strongest_weight)

    def _terms(self, text: str, language: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._topic.analyzer.terms(text, language))) if text else ()

    def _fit(self, text: str, language: str) -> float:
        """Return 0 for a text without the topic's words, and up to 1 for one that has them all."""
        terms = self.terms(text, language)
        if not terms:
            return 0.0
        return max(self._share_of_clauses(terms, language), self._likeness(terms, language))

    def _share_of_clauses(self, terms: Collection[str], language: str) -> float:
        clauses = self._topic.clause_terms(language)
        met = sum(any(term in clause for term in terms) for clause in clauses)
        return met / len(clauses) if met else 0.0

    def _likeness(self, terms: Collection[str], language: str) -> float:
        if not self._topic.examples:
            return 0.0
        weights = self._topic.weights(language)
        weight = sum(weights.get(term, 0.0) for term in terms)
        return (
            min(1.0, weight / self._strongest(language) / sqrt(len(terms))) if weight > 0 else 0.0
        )

    def _strongest_weight(self, language: str) -> float:
        return max(self._topic.weights(language).values(), default=1.0)
