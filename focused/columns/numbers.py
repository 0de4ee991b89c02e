"""Numbers and durations, as a language writes them."""

import math
import re
import unicodedata
from functools import lru_cache

from focused.text.locales import locale_of

Number = int | float

_FRACTION = r"[¼-¾⅐-⅞]|\d{1,2}[/⁄]\d{1,2}(?![\d/])"
_DIGITS = r"\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.,])\.\d+"
_NUMBER = rf"(?:(?P<whole>\d+) ?)??(?P<fraction>{_FRACTION})|(?P<digits>{_DIGITS})"
_SIGNED = re.compile(
    rf"(?:(?<![\w.])(?P<minus>[-−–])(?:[$€£¥] ?)?)?"
    rf"(?:(?<![A-Za-z\d])(?<![A-Z]{{2}}-)|(?<=\b[A-Z]{{3}}))(?:{_NUMBER})"
    r"(?P<exponent>[eE][-+]?\d{1,2}\b)?"
)
_TO = r"(?:[-–—~〜]|to|or|bis|à|a|al|tot|до)"
_RANGE_GOES_ON = re.compile(rf" ?[$€£¥%]? ?{_TO} ?[$€£¥]?\d")
_RANGE_HAS_BEGUN = re.compile(rf"\d ?{_TO} ?$")
_MINUTES = {"second": 1 / 60, "minute": 1, "hour": 60, "day": 1440, "week": 10_080}
_MINUTES |= {"month": 30 * 1440, "year": 365 * 1440}
_AMOUNT = r"(\d+(?:[.,]\d+)?)"
_ISO_DURATION = re.compile(
    f"P(?:{_AMOUNT}Y)?(?:{_AMOUNT}M(?=.*T|.*D))?(?:{_AMOUNT}W)?(?:{_AMOUNT}D)?"
    f"(?:T(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?|{_AMOUNT}M)?"
)
_ISO_UNITS = ("year", "month", "week", "day", "hour", "minute", "second", "month")
_CLOCK = re.compile(r"(?<![\d:])(\d{1,3}):([0-5]\d)(?::([0-5]\d))?(?![\d:]) ?(\w*)")
_ARTICLES = ("a", "an", "un", "une", "una", "ein", "einer", "einem")
_HALVES = {
    r"\b(?:half 1|(?:1 )?(?:half|halbe|demi|media))[ -]": "0.5 ",
    r"(\d+) and 0\.5 ": r"\1.5 ",
    r"(\d+)( [a-z]+) and 1 half\b": r"\1.5\2",
}


def number_in(text: str, language: str) -> Number | None:
    """Return the first number in a text. A range, such as 4–6, is no number."""
    if not _SIGNED.search(text):
        text = _in_figures(text, language, _ARTICLES)
    if not (found := _SIGNED.search(text)):
        return None
    value, rest = _value_of(found, language), text[found.end() :].lower()
    if value is None or _RANGE_GOES_ON.match(rest):
        return None
    words = _magnitudes(language)
    if magnitude := words.pattern.match(rest):
        value *= words.factors[magnitude[1]]
        if magnitude.end() < len(rest) and rest[magnitude.end()].isdecimal():  # 1億2000万
            value += number_in(rest[magnitude.end() :], language) or 0
    elif re.search("[$€£] ?$", text[: found.start()]) and (short := re.match(r"(m|bn?)\b", rest)):
        value *= 1e6 if short[1] == "m" else 1e9  # without a currency, 5m is a length
    return tidy_number(-value if found["minus"] else value)


def duration_in(text: str, language: str) -> Number | None:
    """Return the minutes of the first duration in a text, which may be in ISO 8601."""
    if (iso := _ISO_DURATION.fullmatch(text.upper().replace(" ", ""))) and any(iso.groups()):
        parts = zip(iso.groups("0"), _ISO_UNITS, strict=True)
        return tidy_number(sum(float(n.replace(",", ".")) * _MINUTES[unit] for n, unit in parts))
    units = _units(language)
    if clock := _CLOCK.search(text):  # 3:45 alone could be hours or minutes
        unit = 60 if clock[3] else units.factors.get(clock[4].lower(), 0)
        sixtieths = int(clock[1]) + int(clock[2]) / 60 + int(clock[3] or 0) / 3600
        if unit:
            return tidy_number(sixtieths * unit)
    text = _in_figures(text.lower(), language)
    for words, figures in _HALVES.items():
        text = re.sub(words, figures, text)
    total, last_unit, end = 0.0, math.inf, 0
    for found in re.finditer(_NUMBER, text):
        named, value = units.pattern.match(text, found.end()), _value_of(found, language)
        unit, gap = units.factors[named[1]] if named else 0, text[end : found.start()]
        if not named and last_unit == 60 and len(gap) <= 1 and len(found[0]) == 2:
            unit = 1  # 1 h 30
        if unit and _RANGE_HAS_BEGUN.search(text[: found.start()]):
            return None
        if end and re.fullmatch(rf" ?{_TO} ?", gap):
            return None
        if end and not (0 < unit < last_unit and re.fullmatch(r"[ ,.]*(?:\w{1,3} )?", gap)):
            break
        if unit and value is not None:
            total, last_unit, end = total + value * unit, unit, (named or found).end()
    return tidy_number(total) if end else None


def tidy_number(value: float) -> Number | None:
    """Return a whole number as an integer, and any other without the errors of arithmetic."""
    if not abs(value) < 1e300:
        return None
    value = float(f"{value:.15g}")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _value_of(found: re.Match[str], language: str) -> float | None:
    if fraction := found["fraction"]:
        above, below = map(int, re.split("[/⁄]", unicodedata.normalize("NFKC", fraction)))
        whole = float(found["whole"] or 0)
        is_rating = len(fraction) > 1 and below not in (2, 3, 4, 8, 16)  # 4/5 means four
        return above if is_rating or above >= below else whole + above / below
    digits = re.sub("[ '’]", "", found["digits"])
    marks, groups = re.findall("[.,]", digits), re.split("[.,]", digits)
    decimals = ""
    if marks and marks.count(marks[-1]) == 1:
        # Only where it could part thousands too does the language decide.
        could_group = len(groups[1]) == 3 and 0 < len(groups[0].lstrip("0")) <= 3
        if len(marks) > 1 or not could_group or marks[0] == locale_of(language).decimal_mark:
            decimals = groups.pop()
    if len(groups) > 1 and (len(groups[-1]) != 3 or any(len(each) > 3 for each in groups)):
        return None  # a date, or a version
    return float(f"{''.join(groups) or 0}.{decimals or 0}{found.groupdict().get('exponent') or ''}")


def _in_figures(text: str, language: str, apart_from: tuple[str, ...] = ()) -> str:
    """Put figures for the small numbers that are written out."""
    figures = {w: each for w, each in locale_of(language).figures.items() if w not in apart_from}
    text = re.sub(r"[^\W\d]+", lambda word: figures.get(word[0].lower(), word[0]), text)
    return re.sub(r"\b([2-9])0-([1-9])\b", r"\1\2", text)


class _Words:
    """Words that follow a number and multiply it."""

    def __init__(self, factors: dict[str, float]) -> None:
        self.factors = factors
        words = "|".join(map(re.escape, sorted(factors, key=len, reverse=True)))
        # Chinese, Japanese and Korean put no space after a word.
        self.pattern = re.compile(rf"[ -]?({words})(?:(?<=[\u3000-\ud7ff])|(?![^\W\d]))")


@lru_cache(maxsize=64)
def _magnitudes(language: str) -> _Words:
    informal = {"k": 1e3, "bn": 1e9, "lakh": 1e5, "crore": 1e7}
    return _Words(informal | locale_of("en").magnitudes | locale_of(language).magnitudes)


@lru_cache(maxsize=64)
def _units(language: str) -> _Words:
    factors: dict[str, float] = {}
    for tag in ("en", language):
        for unit, minutes in _MINUTES.items():
            words = locale_of(tag).time_units[unit]
            # Of single letters, only those are safe that all languages use.
            factors |= {w: minutes for w in words if len(w) > 1 or w > "\u0400"}
    return _Words(factors | {"s": 1 / 60, "m": 1, "h": 60, "d": 1440})
