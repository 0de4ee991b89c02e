"""Moved to focused.topic."""

from focused.topic import as_written

__all__ = ["as_written"]
