"""The one pipeline that reads queries, examples, corpus and pages."""

from collections.abc import Iterable, Sequence
from typing import Any

from focused.errors import WrongCall, did_you_mean
from focused.text.languages import DEFAULT_LANGUAGE, check_language, detect_language
from focused.text.lexicon import ClassicLexicon, Lexicon, Tokens, Word
from focused.text.passage import Passage
from focused.text.spelling import check_stemmer, stem_function
from focused.text.stop_words import stop_words as stop_words_of
from focused.text.synonyms import Synonyms

ANALYZERS = ("standard", "classic")
MAX_NGRAMS = 3

_MEMO_BUDGET = 200_000
"""The size of all languages' memos together, in units of about 100 bytes."""


class Analyzer:
    """Turns text into tokens, which keep every word in order, and terms, which are counted."""

    def __init__(
        self,
        name: str = "standard",
        language: str | None = None,
        stemmer: str | None = None,
        ngrams: int = 1,
        synonyms: Iterable[Iterable[str]] = (),
        stop_words: bool = True,
    ) -> None:
        if name not in ANALYZERS:
            raise WrongCall(f"unknown analyzer {name!r}: {did_you_mean(name, ANALYZERS)}")
        if ngrams not in range(1, MAX_NGRAMS + 1):
            raise WrongCall(f"ngrams must be a number from 1 to {MAX_NGRAMS}, not {ngrams!r}")
        self.name = name
        self.is_classic = name == "classic"
        self.language = check_language(language) if language else None
        self.stemmer = stemmer or ("none" if self.is_classic else "snowball")
        self.ngrams = ngrams
        self.synonyms = [list(phrases) for phrases in synonyms]
        self.stop_words = stop_words
        check_stemmer(self.stemmer)
        self._check_combination()
        self._lexicons: dict[str, Lexicon] = {}
        self._synonyms: dict[tuple[str, bool], Synonyms] = {}
        self._memo_size = 0

    def options(self) -> dict[str, Any]:
        """Return the arguments that build this analyzer again, as JSON can hold them."""
        return {
            "name": self.name,
            "language": self.language,
            "stemmer": self.stemmer,
            "ngrams": self.ngrams,
            "synonyms": self.synonyms,
            "stop_words": self.stop_words,
        }

    def language_of(self, text: str, declared: str = "") -> str:
        """Return the ISO 639-1 code of the language that a text is to be read in."""
        return self.language or detect_language(text, declared)

    def tokens(self, text: str, language: str) -> list[str]:
        """Return every word in order, normalised and stemmed, stop words included."""
        lexicon = self.lexicon(language)
        return "".join([lexicon[string].line for string in text.split()]).split()

    def terms(self, text: str, language: str) -> list[str]:
        """Return what is counted: no stop words, but whole compounds and n-grams."""
        return self.terms_of(map(self.lexicon(language).__getitem__, text.split()), language)

    def read(self, text: str, language: str) -> Passage:
        """Analyse a text once, for several uses."""
        return Passage(text, self.lexicon(language))

    def terms_of(self, words: Iterable[Word], language: str) -> list[str]:
        """Return the terms of words that are analysed already."""
        if self.ngrams == 1 and not self.synonyms:
            return "".join([word.terms for word in words if word.terms]).split()
        words = list(words)
        unify = self.synonyms_in(language, of_stems=True).unify
        stems = unify("".join([word.stems for word in words]).split())
        terms = stems.copy()
        for word in words:
            if len(word.terms) > len(word.stems):
                terms += self._wholes(word, language)
        for length in range(2, self.ngrams + 1):
            terms += map(" ".join, zip(*(stems[skip:] for skip in range(length)), strict=False))
        return terms

    def lexicon(self, language: str) -> Lexicon:
        """Return the analysis of single words for a language."""
        if self.is_classic:
            language = DEFAULT_LANGUAGE
        if language not in self._lexicons:
            kind = ClassicLexicon if self.is_classic else Lexicon
            stop_words = stop_words_of(language) if self.stop_words else frozenset()
            stem = stem_function(self.stemmer, language)
            self._lexicons[language] = kind(stem, stop_words, self._spend)
        return self._lexicons[language]

    def synonyms_in(self, language: str, of_stems: bool = False) -> Synonyms:
        """Return the user's classes as sequences of tokens, or of stems without stop words."""
        if (language, of_stems) not in self._synonyms:
            split = self._stems if of_stems else self.tokens
            self._synonyms[language, of_stems] = Synonyms(
                [tuple(split(phrase, language)) for phrase in phrases] for phrases in self.synonyms
            )
        return self._synonyms[language, of_stems]

    def _stems(self, text: str, language: str) -> Sequence[str]:
        return "".join([word.stems for word in self.read(text, language).words]).split()

    def _wholes(self, word: Word, language: str) -> Tokens:
        """Return a word's terms beyond its stems: `cellphon` for `cell-phone`."""
        unify = self.synonyms_in(language, of_stems=True).unify
        stems = word.stems.split()
        if unify(stems) != stems:
            return ()  # it is counted already, as its synonym
        known = set(stems)
        wholes = (term for term in word.terms.split() if term not in known)
        return tuple(stem for term in wholes for stem in unify([term]))

    def _spend(self, size: int) -> None:
        """Forget all words when the memos are full. The common ones are back within a page."""
        self._memo_size += size
        if self._memo_size > _MEMO_BUDGET:
            self._memo_size = 0
            for lexicon in list(self._lexicons.values()):
                lexicon.clear()

    def _check_combination(self) -> None:
        if self.is_classic:
            given = {
                "stemmer": self.stemmer != "none",
                "ngrams": self.ngrams != 1,
                "synonyms": bool(self.synonyms),
            }
            for option in filter(given.get, given):
                raise WrongCall(f"{option} is an option of analyzer=standard, not of classic")
        if self.stemmer in ("porter", "krovetz") and self.language not in (None, "en"):
            raise WrongCall(
                f"stemmer={self.stemmer} is for English: use snowball with language={self.language}"
            )
