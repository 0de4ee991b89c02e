"""The strategy that learns during the crawl. docs/strategies.md tells how."""

from focused.strategies.learned.learner import Learned

__all__ = ["Learned"]
