"""What the learned strategy stores with an entry, for later runs and for other workers."""

from focused.store.entry import Entry

_LINK, _PAGE = "L1", "P1"


def keep_signals(entry: Entry, signals: bytes) -> None:
    entry.evidence = [_LINK, signals]


def keep_relevance(entry: Entry, relevance: float) -> None:
    entry.evidence = [_PAGE, round(relevance * 100)]


def signals_in(entry: Entry) -> bytes:
    """Return what a waiting link's parents said about it, or nothing."""
    match entry.evidence:
        case [str(tag), bytes(signals)] if tag == _LINK:
            return signals
    return b""


def relevance_in(entry: Entry) -> float:
    """Return the relevance of a fetched page, or -1."""
    match entry.evidence:
        case [str(tag), int(percent)] if tag == _PAGE:
            return percent / 100
    return -1.0
