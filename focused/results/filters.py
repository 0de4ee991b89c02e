"""Which pages the user wants, as the options of `export` and `search` say it."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from focused.errors import WrongCall
from focused.job.options import duration
from focused.store.record import timestamp


@dataclass(frozen=True)
class Filters:
    min_score: float = 0.0
    only_relevant: bool = False
    since: str = ""
    """The earliest `changed_at`."""
    top: int | None = None


def read_top(value: str) -> int:
    if not (value.isdecimal() and len(value) < 16 and int(value)):
        raise WrongCall(f"--top {value.strip()!r} must be a whole number, 1 or more")
    return int(value)


def read_since(value: str) -> str:
    """Return the moment that a date, a time or an age names. A time with no zone is in UTC."""
    value = value.strip()
    try:
        # A bare number could be an age in seconds or a year, and neither should be guessed.
        if value[-1:].lower() in (*"smhdw",) and (age := duration("--since", value)) is not None:
            return timestamp(time.time() - age)
        moment = datetime.fromisoformat(value.upper())
        return timestamp(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    except (ValueError, OverflowError):
        raise WrongCall(
            f"--since {value!r} is no date, time or age; "
            "write it like 2026-05-01, 2026-05-01T18:30+02:00 or 1d"
        ) from None
