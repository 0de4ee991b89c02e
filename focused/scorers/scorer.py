"""What a scorer is given, and what it must do."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from focused.extract import Document
from focused.text import Passage
from focused.text.lexicon import Tokens

if TYPE_CHECKING:
    from focused.scorers.topic import Topic


@dataclass(slots=True)
class ScoredPage:
    """A page as the topic sees it. A scorer gets it before `score` and the rest are set."""

    document: Document
    language: str = "en"
    counts: Counter[str] = field(default_factory=Counter)
    """Each term's occurrences: 5 for one in the title, 3 in an h1, 2 in an h2, 1 elsewhere."""
    score: float = 0.0
    relevant: bool = False
    matched: list[str] = field(default_factory=list)
    """The words that contributed most to the score, as the page writes them."""
    snippet: str = ""
    index_fields: tuple[str, str, str] = ("", "", "")
    """The tokens of title, headings and text, for FTS5's `ascii tokenchars '+#'`."""
    passages: tuple[Passage, ...] = field(default=(), repr=False, compare=False)
    """The analysed text and title."""

    def has(self, tokens: Tokens) -> bool:
        """Whether these tokens stand in a row in the text or in the title."""
        return any(passage.has(tokens) for passage in self.passages)


class Scorer:
    """Says how well a page fits the topic. A simple scorer overrides `score` and nothing else."""

    def __init__(self, topic: Topic) -> None:
        self.topic = topic

    def score(self, page: ScoredPage) -> float:
        """Rate a page from 0 to 1. This may be called from several threads."""
        raise NotImplementedError

    @property
    def threshold(self) -> float:
        """The least score of a relevant page."""
        return 0.5

    def contributions(self, page: ScoredPage) -> dict[str, float]:
        """Return what each of the page's terms adds to its score, in any unit."""
        weights = self.topic.weights(page.language)
        return {term: page.counts[term] * weights[term] for term in page.counts.keys() & weights}

    def explain(self, page: ScoredPage) -> list[str]:
        """Return lines that say how the page came by its score."""
        return []
