"""The TF-IDF score: the cosine between the topic's vector and the page's."""

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import repeat
from operator import mul
from statistics import median

from focused.scorers.scorer import Scorer
from focused.topic import ScoredPage, TopicProfile, analyse, as_written
from focused.topic.scored_page import sequences_of, strongest

DEFAULT_THRESHOLD = 0.1
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.03, 0.5
SHARE_OF_TYPICAL_EXAMPLE = 0.7

_EXPLAINED_TERMS = 12


class TfidfScorer(Scorer):
    """A page is relevant if it is nearly as close to the examples as they are to each other."""

    def __init__(self, topic: TopicProfile) -> None:
        super().__init__(topic)
        self._lengths: dict[str, float] = {}

    def score(self, page: ScoredPage) -> float:
        vector = self.topic.weigh(page.counts, page.language)
        lengths = length(vector) * self._topic_length(page.language)
        return dot(vector, self.topic.weights(page.language)) / lengths if lengths else 0.0

    def contributions(self, page: ScoredPage) -> dict[str, float]:
        weights, idf = self.topic.weights(page.language), self.topic.idfs(page.language)
        counts = page.counts
        return {term: counts[term] * idf[term] * weights[term] for term in counts.keys() & weights}

    @cached_property
    def threshold(self) -> float:
        if len(self.topic.examples) < 2:
            return DEFAULT_THRESHOLD
        analyzer = self.topic.analyzer
        typical = median(self._held_out(analyse(each, analyzer)) for each in self.topic.examples)
        threshold = min(SHARE_OF_TYPICAL_EXAMPLE * typical, HIGHEST_THRESHOLD)
        if self.topic.counter_examples:
            unwanted = median(
                self.score(analyse(each, analyzer)) for each in self.topic.counter_examples
            )
            threshold = max(threshold, min((unwanted + typical) / 2, typical))
        return max(threshold, LOWEST_THRESHOLD)

    def explain(self, page: ScoredPage) -> list[str]:
        products = self.contributions(page)
        if not (total := math.fsum(products.values())):
            return ["The page shares no word of any weight with the topic."]
        cosine = self.score(page)
        lines = [
            f"{len(products)} of the page's {len(page.counts)} terms are in the topic. "
            "These add most to the cosine:",
            f"  {'word':24} {'count':>6} {'log(N/DF)':>10} {'adds':>7}",
        ]
        for term in strongest(products, _EXPLAINED_TERMS):
            words = as_written(page, sequences_of([term], self.topic.analyzer, page.language))
            idf, share = self.topic.idf(term, page.language), products[term] / total
            word = words[0] if words else term
            lines.append(f"  {word:24} {page.counts[term]:6} {idf:10.2f} {share * cosine:7.3f}")
        return lines

    def _held_out(self, example: ScoredPage) -> float:
        """Return the score that an example would have if it were not one of them."""
        own = self.topic.weigh(example.counts, example.language)
        shared, own_square = dot(own, self.topic.weights(example.language)), length(own) ** 2
        rest_square = self._topic_length(example.language) ** 2 - 2 * shared + own_square
        lengths = math.sqrt(max(own_square * rest_square, 0.0))
        return min((shared - own_square) / lengths, 1.0) if lengths > 1e-6 else 0.0

    def _topic_length(self, language: str) -> float:
        if language not in self._lengths:
            self._lengths[language] = length(self.topic.weights(language))
        return self._lengths[language]


def length(vector: Mapping[str, float]) -> float:
    """Return the Euclidean length of a vector."""
    return math.hypot(*vector.values())


def dot(short: Mapping[str, float], long: Mapping[str, float]) -> float:
    """Return the dot product, in time that grows with the first vector alone."""
    return math.fsum(map(mul, short.values(), map(long.get, short, repeat(0.0))))
