"""How well a fetched page fits the topic."""

from focused.scorers.scorer import Scorer
from focused.scorers.topic import Topic
from focused.text.snippets import Snippet, make_snippet
from focused.topic import Pattern, Query, ScoredPage, snapshot

__all__ = [
    "Pattern",
    "Query",
    "ScoredPage",
    "Scorer",
    "Snippet",
    "Topic",
    "make_snippet",
    "snapshot",
]
