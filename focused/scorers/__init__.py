"""How well a fetched page fits the topic."""

from focused.scorers.query import Pattern, Query
from focused.scorers.scorer import ScoredPage, Scorer
from focused.scorers.snippets import Snippet, make_snippet
from focused.scorers.topic import Topic

__all__ = ["Pattern", "Query", "ScoredPage", "Scorer", "Snippet", "Topic", "make_snippet"]
