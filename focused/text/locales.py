"""How each language and region writes dates and numbers.

`locales.json` holds these few facts of the Unicode CLDR and of dateparser's data, which as packages
take 47 MB. `python -m tests.support.locales` writes it.
"""

import json
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate
from typing import Any, NamedTuple


class Locale(NamedTuple):
    months: list[list[str]]
    """The names of each month, from January on."""
    is_month_first: bool
    time_units: dict[str, list[str]]
    """The words for `second`, `minute` and so on to `year`."""
    figures: dict[str, str]
    """The small numbers that are written out, such as "two"."""
    decimal_mark: str
    magnitudes: dict[str, float]
    """The words that multiply a number, such as "million"."""


@lru_cache(maxsize=64)
def locale_of(tag: str) -> Locale:
    """Return the conventions for a tag such as `pt-BR`. Where none are known, English's stand."""
    subtags = tag.strip().lower().replace("_", "-").split("-")
    facts: dict[str, Any] = {}
    for name in ("en", *accumulate(subtags[:3], "{}-{}".format)):
        facts |= _table().get(name, {})
    return Locale(**facts)


def languages_by_use() -> list[str]:
    """Return the languages, commonest first."""
    return [tag for tag in _table() if "-" not in tag]


@cache
def _table() -> dict[str, dict[str, Any]]:
    """A tag lists only what differs from the next shorter one, and a language from English."""
    return dict(json.loads(files(__package__).joinpath("locales.json").read_bytes()))
