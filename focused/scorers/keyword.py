"""The keyword score: the share of the query's clauses that a page satisfies."""

from focused.scorers.meaning import MeaningScorer
from focused.scorers.scorer import Scorer
from focused.text.lexicon import Tokens
from focused.topic import ScoredPage, TopicProfile, as_written


class KeywordScorer(Scorer):
    """A page is relevant if it satisfies every clause."""

    def __init__(self, topic: TopicProfile) -> None:
        super().__init__(topic)
        assert topic.query is not None  # the topic has checked its parts
        self.query = topic.query
        self._meaning = MeaningScorer(topic)

    @property
    def threshold(self) -> float:
        return 1.0

    def score(self, page: ScoredPage) -> float:
        clauses = self.query.pattern(page.language).clauses
        return sum(any(page.has(each) for each in clause) for clause in clauses) / len(clauses)

    def confidence(self, page: ScoredPage) -> float:
        """Tell a page that is about the words from one that only mentions them."""
        return self._meaning.score(page) * (1 + page.score) / 2 if page.score else 0.0

    def matches(self, page: ScoredPage) -> list[Tokens]:
        """Return what the page holds of the query, in the query's order."""
        return [each for each in self.query.pattern(page.language).sequences if page.has(each)]

    def explain(self, page: ScoredPage) -> list[str]:
        pattern = self.query.pattern(page.language)
        found = [as_written(page, clause) for clause in pattern.clauses]
        width = max(map(len, pattern.labels))
        return [
            f"{sum(map(bool, found))} of {len(found)} clauses are satisfied:",
            *(
                f"  {label:{width}}  " + (f"found as {', '.join(words)}" if words else "not found")
                for label, words in zip(pattern.labels, found, strict=True)
            ),
        ]
