"""Dates as people and programs write them.

dateparser is not used: it takes 25 times as long, and completes "Top 5 of 2026" to a date.
"""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache

import regex

from focused.text.locales import languages_by_use, locale_of

_COMMON_LANGUAGES = 48
_BUDDHIST_ERA = 543
_YEAR, _DAY = r"(?P<year>\d{4})", r"(?P<day>\d\d?)"
_NAME, _NUMBER = r"(?P<month>\p{L}[\p{L}\p{M}]{1,14})\.?", r"(?P<month>\d\d?)"
_FORMS = (
    rf"{_YEAR} ?[-/.年년] ?{_NUMBER} ?[-/.月월] ?{_DAY}",
    rf"{_YEAR}\. gada {_DAY}\. {_NAME}",
    rf"{_YEAR}(?:\.| m\.)?[ -]{_NAME}[ -]{_DAY}(?!,? \d{{4}})",
    rf"{_DAY}(?:st|nd|rd|th|er|º|\.)?[ -]?(?:de |of |d['’])?{_NAME},?[ -](?:del? )?{_YEAR}",
    rf"{_DAY} (?:tháng|thg) {_NUMBER},? (?:năm )?{_YEAR}",
    rf"\b{_NAME} {_DAY}(?:st|nd|rd|th)? ?,? {_YEAR}",
    rf"{_DAY}(?P<mark>[-/.]) ?{_NUMBER}[-/.] ?{_YEAR}",
    rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{6}})?",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>[0-3]\d)(?![.\w])",
)
_DATE = regex.compile(rf"(?<!\d\.?)(?:{'|'.join(_FORMS)})(?!\d)", regex.IGNORECASE)
_IN_URL = regex.compile(r"/((?:19|20)\d\d[/-](?:0[1-9]|1[0-2])(?:[/-][0-3]\d)?)(?![^/-])")


def dates_in(text: str, language: str = "") -> Iterator[tuple[int, date]]:
    """Yield where each date in a text begins, and its day. `language` is a tag such as `en-GB`."""
    for found in _DATE.finditer(text, overlapped=True):
        year, name, day = int(found["year"]), found["month"], int(found["day"])
        month = int(name) if name.isdecimal() else _months(language).get(_folded(name), 0)
        if found["mark"] and (
            month > 12
            or (found["mark"] != "." and day <= 12 and locale_of(language).is_month_first)
        ):
            month, day = day, month
        if len(found["year"]) == 2:
            year += 2000
        elif year > 2400 and regex.match(r"\p{Thai}", name):
            year -= _BUDDHIST_ERA
        with suppress(ValueError):
            yield found.start(), date(year, month, day)


def date_in(text: str, language: str = "") -> str:
    """Return the first date in a text on which it could have been published, in ISO 8601, or ""."""
    latest = date.today() + timedelta(days=1)
    days = (day for _, day in dates_in(text, language) if _is_set(day) and day <= latest)
    return next((day.isoformat() for day in days), "")


def day_of(timestamp: str, language: str = "") -> str:
    """Return the day of a timestamp in its own time zone, in ISO 8601, or ""."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime) if timestamp else ():
        with suppress(ValueError, OverflowError):
            day = parse(timestamp.strip()).date()
            return day.isoformat() if _is_set(day) else ""
    return date_in(" ".join(timestamp[:100].split()), language)


def date_in_url(url: str) -> str:
    """Return the day or the month in a path such as `/2021/03/herons`, in ISO 8601, or ""."""
    found = _IN_URL.search(url)
    return found[1].replace("/", "-") if found else ""


def _is_set(day: date) -> bool:
    """Programs write the start of their epoch where they have no date."""
    return day.year >= 1900 and day not in (date(1969, 12, 31), date(1970, 1, 1))


@lru_cache(maxsize=64)
def _months(language: str) -> dict[str, int]:
    """Return the months by their names, in the given language first and then in the common ones."""
    months: dict[str, int] = {}
    for other in (language, *languages_by_use()[:_COMMON_LANGUAGES]):
        for number, month in enumerate(locale_of(other).months, 1):
            names = {_folded(name) for name in month}
            # An abbreviation is often a word in another language: "iPhone 13 Pro 2021".
            if language and other not in (language, "en"):
                names -= {name[:length] for name in names if len(name) > 3 for length in (2, 3)}
            months.update(dict.fromkeys(names.difference(months), number))
    return months


def _folded(name: str) -> str:
    letters = unicodedata.normalize("NFD", name.upper())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
