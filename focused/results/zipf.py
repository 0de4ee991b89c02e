"""How often a job's words occur, and how closely that follows Zipf's law."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import linear_regression
from typing import NamedTuple

from focused.store import Record
from focused.text import Analyzer

SAMPLED_CHARACTERS = 20_000

_RANKS_IN_A_DECADE = 24
_FEWEST_RANKS = 10


class Zipf(NamedTuple):
    """The line `count = scale / rank ** exponent`."""

    exponent: float
    scale: float


@dataclass(frozen=True)
class Vocabulary:
    pages: int
    words: int
    different: int
    points: list[tuple[int, int, str]]
    """Rank, count and word, at ranks that lie evenly on a logarithmic axis."""
    zipf: Zipf | None

    def fitted(self, most: int) -> list[tuple[int, float]]:
        """Return the ranks and counts that Zipf's law gives, where the count is 1 to `most`."""
        if self.zipf is None:
            return []
        exponent, scale = self.zipf
        line = [(rank, scale / rank**exponent) for rank, _, _ in self.points]
        return [(rank, count) for rank, count in line if 1 <= count <= most]


def count_words(pages: Iterable[Record]) -> Vocabulary:
    analyzer = Analyzer(stemmer="none")
    counts: Counter[str] = Counter()
    sampled = 0
    for page in pages:
        sampled += 1
        counts.update(analyzer.tokens(page.text[:SAMPLED_CHARACTERS], page.language))
    ranked = counts.most_common()
    points = [(rank, ranked[rank - 1][1], ranked[rank - 1][0]) for rank in _ranks(len(ranked))]
    return Vocabulary(sampled, counts.total(), len(ranked), points, _fit(points))


def _ranks(last: int) -> list[int]:
    """Taken one by one, the thousands of rare words would decide the fit alone."""
    if not last:
        return []
    steps = range(int(math.log10(last) * _RANKS_IN_A_DECADE) + 1)
    return sorted({last, *(round(10 ** (step / _RANKS_IN_A_DECADE)) for step in steps)})


def _fit(points: Sequence[tuple[int, int, str]]) -> Zipf | None:
    # A word that was seen once may be far rarer than the sample can show.
    logs = [(math.log(rank), math.log(count)) for rank, count, _ in points if count > 1]
    if len(logs) < _FEWEST_RANKS:
        return None
    slope, intercept = linear_regression([x for x, _ in logs], [y for _, y in logs])
    return Zipf(abs(slope), math.exp(intercept))
