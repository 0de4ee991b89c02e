"""Crawler traps: parts of a site that make up new URLs without end."""

import re
from collections import Counter, deque
from dataclasses import dataclass, field

from focused.net.urls import origin_of, path_of

TRAP = "crawler trap"

_MAX_STEPS = 24
_MAX_REPEATS = 3
_BARREN_DATES = 24
_BARREN_LEVELS = 50
_REMEMBERED_SERIES = 20_000
_SAMPLE = 2000

_NUMBER = re.compile(r"(?:-|%2D)?\d+", re.IGNORECASE)
_DATED = re.compile(
    r"""(?<!\d) (?:1[89]|2\d)\d\d [-/_.] (?:0?[1-9]|1[0-2]) (?!\d)
      | (?<![a-z]) (?: cal | [ck]alend[ae]r | agenda | date | day | week | month | year ) (?![a-z])
        [^a-z]* (?:[a-z]+[^a-z]+){0,2}? \d""",
    re.IGNORECASE | re.VERBOSE,
)
_DATE_WORDS = re.compile(
    r"\b(?:\d+|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[a-z]+day)\b", re.I
)


def repeats_itself(url: str) -> bool:
    """Whether a URL has grown as a broken relative link makes it grow: `/a/a/a/a`."""
    steps = [step for step in re.split(r"[/?&]", path_of(url)) if step]
    if len(steps) <= _MAX_REPEATS:
        return False
    words = Counter(step for step in steps if not step.isdigit())
    return len(steps) > _MAX_STEPS or max(words.values(), default=0) > _MAX_REPEATS


@dataclass(slots=True)
class _Series:
    """The latest unbroken run of pages that brought nothing, among URLs that differ in numbers."""

    barren: int = 0
    first_depth: int = 0
    is_endless: bool = False
    recent_texts: deque[int] = field(default_factory=lambda: deque(maxlen=8))


class Traps:
    """Finds numbered series that go on without result: calendars, and endless "next" pages."""

    def __init__(self) -> None:
        self._series: dict[str, _Series] = {}

    def note(self, url: str, depth: int, text: str, is_useful: bool) -> None:
        shape = _shape(url)
        if shape == url:
            return
        series = self._series.pop(shape, None) or _Series()
        self._series[shape] = series
        if len(self._series) > _REMEMBERED_SERIES:
            del self._series[next(iter(self._series))]

        if is_dated := _is_dated(url):
            undated = hash(_DATE_WORDS.sub("", text[:_SAMPLE]) + text[_SAMPLE:])
            is_useful &= undated not in series.recent_texts
            series.recent_texts.append(undated)
        if is_useful:
            series.barren = 0
        elif not series.barren:
            series.barren, series.first_depth = 1, depth
        else:
            series.barren += 1
        series.is_endless = (is_dated and series.barren >= _BARREN_DATES) or (
            series.barren >= _BARREN_LEVELS and depth - series.first_depth >= _BARREN_LEVELS
        )

    def holds(self, url: str, parent: str) -> bool:
        """Whether a link only leads on within a trap. One from elsewhere is always followed."""
        shape = _shape(url)
        series = self._series.get(shape)
        if not (parent and series and series.is_endless):
            return False
        return shape == _shape(parent) or _is_dated(parent)


def _shape(url: str) -> str:
    return origin_of(url) + _NUMBER.sub("#", path_of(url))


def _is_dated(url: str) -> bool:
    return _DATED.search(path_of(url)) is not None
