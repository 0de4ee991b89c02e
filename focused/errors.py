"""The errors that a user is meant to read: one line each, and never a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class FocusedError(Exception):
    """The work could not be done. The message names the cause."""

    exit_status = 1


class WrongCall(FocusedError, ValueError):
    """An argument, a setting or a file that the user gave cannot be used."""

    exit_status = 2


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return the end of an error message: the nearest known name, or else all of them."""
    names = {name.lower(): name for name in known}
    if nearest := get_close_matches(word.lower(), names, n=1):
        return f"did you mean {names[nearest[0]]!r}?"
    return f"choose from {', '.join(names.values())}"
