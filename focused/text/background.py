"""Estimated document frequencies: what a randomly chosen page of a language holds.

A page is modelled as `PAGE_LENGTH` words drawn independently, so it holds a word of frequency f
with probability 1 - exp(-f * PAGE_LENGTH). The exponents ("rates") of the words that share a
stem add up, which is how one list of words serves every analyzer.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from focused.text.analyzer import Analyzer
from focused.text.frequencies import CorpusTable
from focused.text.languages import DEFAULT_LANGUAGE
from focused.text.splitting import characters, is_unspaced
from focused.text.wordlists import frequency_bands

DOCUMENTS = 10_000
PAGE_LENGTH = 500

_README_MARK = b"**It is an estimate, not a count.**"
_REMEMBERED_TERMS = 30_000
_HIGHEST_IDF = math.log(DOCUMENTS)
_NUMBER_RATE = 0.05  # wordfreq does not list numbers one by one
_PHRASE_AFFINITY = 10  # words that do meet, meet more often than chance would have it


class Background:
    """The estimate for one language, in the terms of one analyzer."""

    documents = DOCUMENTS

    def __init__(self, analyzer: Analyzer, language: str) -> None:
        self.rates: dict[str, float] = defaultdict(float)
        lexicon = analyzer.lexicon(language)
        synonyms = analyzer.synonyms_in(language, of_stems=True)
        for rate, words in _bands(DEFAULT_LANGUAGE if analyzer.is_classic else language):
            for word in words:
                if word.isascii() and word.isalpha():
                    if word not in lexicon.stop_words:
                        self.rates[lexicon.token(word)] += rate
                    continue
                analysed = lexicon.analyse(word)
                letters = analysed.line.split() if is_unspaced(word) else ()
                for term in {*analysed.terms.split(), *letters}:
                    self.rates[term] += rate
        if synonyms:
            for term, rate in list(self.rates.items()):
                for first in set(synonyms.unify([term])) - {term}:
                    self.rates[first] += rate

    @property
    def frequencies(self) -> dict[str, int]:
        """The number of documents that hold each listed term."""
        return {term: document_frequency(rate) for term, rate in self.rates.items()}

    def idf(self, term: str) -> float:
        """Return log(N / DF)."""
        if term not in self.rates and term.isascii() and term.isidentifier():
            return _HIGHEST_IDF
        return math.log(DOCUMENTS / document_frequency(self._rate(term)))

    def _rate(self, term: str) -> float:
        if term.isdigit():
            return max(self.rates.get(term, 0.0), _NUMBER_RATE)
        if " " in term:
            return _PHRASE_AFFINITY * self._rate_in_a_row(term.split())
        rate = self.rates.get(term, 0.0)
        if is_unspaced(term) and len(pair := characters(term)) == 2:
            rate += self._rate_in_a_row(pair)  # the pair may also straddle two words
        return rate

    def _rate_in_a_row(self, terms: list[str]) -> float:
        return PAGE_LENGTH * math.prod(self._rate(term) / PAGE_LENGTH for term in terms)


def background_of(analyzer: Analyzer, language: str) -> Background:
    """Return the estimate. Analyzers with equal options share it, since it is slow to build."""
    return _background(json.dumps(analyzer.options()), language)


@lru_cache(maxsize=4)
def _background(options: str, language: str) -> Background:
    return Background(Analyzer(**json.loads(options)), language)


class Idfs(dict[str, float]):
    """Gives log(N / DF) for any term, and remembers a bounded number of answers."""

    def __init__(self, corpus: CorpusTable | Background) -> None:
        self.corpus = corpus

    def __missing__(self, term: str) -> float:
        if len(self) >= _REMEMBERED_TERMS:
            self.clear()
        self[term] = idf = self.corpus.idf(term)
        return idf

    def of(self, terms: Iterable[str]) -> list[float]:
        """Look up many terms. A manual's names are not listed, and not worth remembering."""
        if not isinstance(self.corpus, Background):
            return [self[term] for term in terms]
        known, listed = self.get, self.corpus.rates
        return [
            known(it)
            or (
                _HIGHEST_IDF
                if it not in listed and it.isascii() and it.isidentifier()
                else self[it]
            )
            for it in terms
        ]


def document_frequency(rate: float) -> int:
    """Return how many documents hold a term that a page has `rate` times on average."""
    return round(-DOCUMENTS * math.expm1(-rate)) or 1


def names_estimate(path: Path) -> bool:
    """Whether a path is the project's folder `corpus`, or the table that it held in release 1."""
    readme = (path.parent if path.name == "english.tsv.gz" else path) / "README.md"
    return readme.is_file() and _README_MARK in readme.read_bytes()


def _bands(language: str) -> Iterator[tuple[float, list[str]]]:
    """Yield each rate with its words. A language without a list gets the English one."""
    bands = [] if language == DEFAULT_LANGUAGE else list(frequency_bands(language))
    for frequency, words in bands:
        yield frequency * PAGE_LENGTH, words
    if not bands:
        yield from _english_bands()


def _english_bands() -> Iterator[tuple[float, list[str]]]:
    """The rates are rounded to whole documents: stored jobs' scores were computed that way."""
    for frequency, entries in frequency_bands("en", "large"):
        if (count := document_frequency(frequency * PAGE_LENGTH)) == 1:
            return  # as for any word that is not listed
        # wordfreq writes any number of several digits as zeros, and lists emoji too.
        words = [it for it in entries if it[0].isalnum() and (len(it) == 1 or "0" not in it)]
        yield -math.log1p(-min(count, DOCUMENTS - 0.1) / DOCUMENTS), words
