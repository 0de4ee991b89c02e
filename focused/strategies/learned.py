"""The strategy that learns during the crawl."""

from focused.strategies.shark import Shark


class Learned(Shark):
    """Starts out as shark search."""
