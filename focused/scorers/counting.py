"""Moved to focused.topic."""

from focused.topic import analyse, count_corpus

__all__ = ["analyse", "count_corpus"]
