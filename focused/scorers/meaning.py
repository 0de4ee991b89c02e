"""The meaning score: how like the topic's embedding the page's is."""

from focused.scorers.scorer import Scorer
from focused.topic import ScoredPage


class MeaningScorer(Scorer):
    """A page is relevant if its embedding is close to the topic's."""

    @property
    def threshold(self) -> float:
        return 0.25

    def score(self, page: ScoredPage) -> float:
        return float(page.vector @ self.topic.vector)
