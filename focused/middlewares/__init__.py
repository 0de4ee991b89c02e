"""Downloader and spider middlewares, one to a file."""

from focused.middlewares.scoring import ScoringMiddleware

__all__ = ["ScoringMiddleware"]
