"""What the user is looking for: the one object that the rest of the crawler asks."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from operator import mul
from typing import Self

from focused.errors import WrongCall
from focused.extract import Document
from focused.scorers import explanation, snapshot
from focused.scorers.counting import analyse, language_of
from focused.scorers.idf import Idfs
from focused.scorers.keyword import KeywordScorer
from focused.scorers.matches import as_written, sequences_of, strongest
from focused.scorers.query import Query
from focused.scorers.registry import scorer_class
from focused.scorers.scorer import ScoredPage
from focused.scorers.snippets import excerpt
from focused.text import Analyzer, CorpusTable
from focused.text.background import Background
from focused.text.lexicon import Tokens

MATCHED_WORDS = 8


def check_parts(query: Query | None, has_examples: bool, scorer: str | None) -> None:
    """Raise WrongCall unless there is a topic, and one that the scorer can work with."""
    if query is None and not has_examples:
        raise WrongCall('no topic: give -a query="some words", -a examples=FILES-OR-URLS, or both')
    if query and not query.clauses and not has_examples:
        raise WrongCall(f"query {query.text!r} only excludes: add a word to look for")
    if scorer == "keyword" and not (query and query.clauses):
        raise WrongCall("scorer=keyword needs a query with a word to look for")
    if scorer == "classifier" and not has_examples:
        raise WrongCall("scorer=classifier needs examples to learn from")


class Topic:
    """A query, examples or both, with the scorer, corpus and analyzer that read them.

    The query and the examples are analysed in each page's language, when its first page comes.
    """

    def __init__(
        self,
        query: str | None = None,
        examples: Iterable[Document] = (),
        counter_examples: Iterable[Document] = (),
        scorer: str | None = None,
        corpus: CorpusTable | None = None,
        analyzer: Analyzer | None = None,
    ) -> None:
        self.analyzer = analyzer or Analyzer()
        self.query = Query(query, self.analyzer) if query and query.strip() else None
        self.examples = list(examples)
        self.counter_examples = list(counter_examples)
        self.corpus = corpus
        check_parts(self.query, bool(self.examples), scorer)
        if corpus:
            corpus.check_fits(self.analyzer)
        self._idfs: dict[str, Idfs] = {}
        self._weights: dict[str, dict[str, float]] = {}
        self.scorer_name = scorer or ("tfidf" if self.examples else "keyword")
        self.scorer = scorer_class(self.scorer_name)(self)

    @cached_property
    def language(self) -> str:
        """The language of most examples, or else of the query."""
        if self.query and not self.examples:
            return self.query.language
        votes = Counter(language_of(example, self.analyzer) for example in self.examples)
        return max(sorted(votes), key=votes.__getitem__)

    @property
    def threshold(self) -> float:
        """The least score of a relevant page."""
        return self.scorer.threshold

    def assess(self, document: Document) -> ScoredPage:
        """Score a page. The result depends on nothing but the page, the topic and the corpus."""
        page = analyse(document, self.analyzer)
        if not (self.query and any(map(page.has, self.query.pattern(page.language).exclusions))):
            score = float(self.scorer.score(page))
            # Rounding keeps the order of additions from showing, and a copy's cosine at 1.
            page.score = 0.0 if math.isnan(score) else round(min(max(score, 0.0), 1.0), 12)
        page.relevant = page.score > 0 and page.score >= self.threshold
        matches = self._matches(page) if page.score else []
        page.matched = as_written(page, matches)
        page.snippet = excerpt(page.passages[0], matches)
        return page

    def idf(self, term: str, language: str) -> float:
        """Return log(N / DF)."""
        return self.idfs(language)[term]

    def idfs(self, language: str) -> Idfs:
        """Return the mapping from any term to its `idf`, for many look-ups."""
        key = "" if self.corpus or self.analyzer.is_classic else language
        if key not in self._idfs:
            self._idfs[key] = Idfs(self.corpus or Background(self.analyzer, language))
        return self._idfs[key]

    def weigh(self, counts: Mapping[str, int], language: str) -> dict[str, float]:
        """Return the vector for these counts: count × log(N / DF)."""
        idfs = map(self.idfs(language).__getitem__, counts)
        return dict(zip(counts, map(mul, counts.values(), idfs), strict=True))

    def weights(self, language: str) -> dict[str, float]:
        """Return the topic's vector, without the terms that weigh nothing. Do not change it."""
        if language not in self._weights:
            counts = self.query_counts(language)
            for example in self.examples:
                counts.update(analyse(example, self.analyzer, language).counts)
            vector = self.weigh(counts, language)
            self._weights[language] = {term: weight for term, weight in vector.items() if weight}
        return self._weights[language]

    def query_counts(self, language: str) -> Counter[str]:
        """Return the query's counts, as those of one more example."""
        words = self.query.words if self.query else []
        return Counter(self.analyzer.terms(" ".join(words), language))

    def clause_terms(self, language: str) -> list[frozenset[str]]:
        """Return, for each clause of the query, the terms that hint at it."""
        if self.query is None:
            return []
        pattern = self.query.pattern(language)
        stop_words = self.analyzer.lexicon(language).stop_words
        return [
            frozenset(self.analyzer.terms(label.strip("()").replace('"', ""), language)).union(
                tokens[0] for tokens in clause if len(tokens) == 1 and tokens[0] not in stop_words
            )
            for label, clause in zip(pattern.labels, pattern.clauses, strict=True)
        ]

    def strongest_words(self, count: int) -> list[str]:
        """Return readable words for a search service: the query's, then the examples'."""
        clauses = self.query.clauses if self.query else []
        # One word from each clause comes before any second alternative.
        words = [clause[0].text for clause in clauses]
        words += [item.text for clause in clauses for item in clause[1:]]
        if self.examples:
            words += explanation.example_words(self, count)
        return list(dict.fromkeys(words))[:count]

    def describe(self) -> list[str]:
        """Return lines that say how the topic was read, and which words were left out."""
        return explanation.describe(self)

    def explain(self, page: ScoredPage) -> list[str]:
        """Return lines that say why a page has its score."""
        return explanation.explain(self, page)

    def snapshot(self) -> bytes:
        """Return all that `restore` needs: the examples and the user's corpus too."""
        return snapshot.dump(self)

    @classmethod
    def restore(cls, data: bytes) -> Self:
        """Build the topic that `snapshot` was called on."""
        return cls(**snapshot.load(data))

    def fingerprint(self) -> str:
        """Return a string that is equal for equal topics, wherever their files lie."""
        return snapshot.fingerprint(self)

    def _matches(self, page: ScoredPage) -> list[Tokens]:
        if isinstance(self.scorer, KeywordScorer):
            return self.scorer.matches(page)
        terms = strongest(self.scorer.contributions(page), MATCHED_WORDS)
        return sequences_of(terms, self.analyzer, page.language)
