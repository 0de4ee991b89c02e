"""A number kept in an entry's evidence, under the name of the strategy that wrote it."""

from focused.store.entry import Entry


def read_note(entry: Entry, name: str, default: float = 0.0) -> float:
    """Return the number, or the default if there is none: a job may change its strategy."""
    match entry.evidence:
        case [str(writer), int(number) | float(number)] if writer == name:
            return number
    return default


def write_note(entry: Entry, name: str, number: float) -> None:
    entry.evidence = [name, number]
