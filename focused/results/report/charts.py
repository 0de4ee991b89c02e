"""The report's plots, as inline SVG."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from focused.results.report.markup import Content, Html, tag
from focused.results.report.zipf import Vocabulary

_WIDTH, _HEIGHT = 600, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 580, 30, 276
_NAMED_RANKS = (1, 10, 100, 1000)

Point = tuple[float, float]


@dataclass(frozen=True)
class _Axis:
    title: str
    ticks: Sequence[int]
    scale: Callable[[float], float] = float

    def share(self, value: float) -> float:
        low, high = self.scale(self.ticks[0]), self.scale(self.ticks[-1])
        return (self.scale(value) - low) / (high - low)


@dataclass(frozen=True)
class _Plot:
    across: _Axis
    up: _Axis

    def x(self, value: float) -> float:
        return round(_LEFT + self.across.share(value) * (_RIGHT - _LEFT), 1)

    def y(self, value: float) -> float:
        return round(_BOTTOM - self.up.share(value) * (_BOTTOM - _TOP), 1)

    def points(self, points: Iterable[Point]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)

    def draw(self, *marks: Content) -> Html:
        label = f"{self.up.title} against {self.across.title}"
        box = f"0 0 {_WIDTH} {_HEIGHT}"
        return tag("svg.chart", self._frame(), *marks, viewBox=box, role="img", aria_label=label)

    def _frame(self) -> Iterator[Html]:
        for tick in self.up.ticks:
            yield tag("line.grid", x1=_LEFT, x2=_RIGHT, y1=self.y(tick), y2=self.y(tick))
            yield tag("text.end", _short(tick), x=_LEFT - 8, y=self.y(tick) + 4)
        for tick in self.across.ticks:
            yield tag("text.middle", _short(tick), x=self.x(tick), y=_BOTTOM + 19)
        yield tag("text", self.up.title, x=_LEFT, y=_TOP - 14)
        yield tag("text.middle", self.across.title, x=(_LEFT + _RIGHT) // 2, y=_HEIGHT - 5)


def harvest_chart(curve: Sequence[tuple[int, int]]) -> Html:
    pages, relevant = curve[-1]
    plot = _Plot(_linear("pages fetched", pages), _linear("relevant pages", relevant))
    perfect = min(pages, plot.up.ticks[-1])
    return plot.draw(
        tag("polygon.area", points=plot.points([*curve, (pages, 0)])),
        tag("polyline.guide", points=plot.points([(0, 0), (perfect, perfect)])),
        tag("polyline.curve", points=plot.points(curve)),
        tag("circle.dot", cx=plot.x(pages), cy=plot.y(relevant), r=4),
        tag("text.end.strong", f"{relevant:,}", x=plot.x(pages), y=plot.y(relevant) - 10),
    )


def zipf_chart(vocabulary: Vocabulary) -> Html:
    points, zipf = vocabulary.points, vocabulary.zipf
    plot = _Plot(_logarithmic("rank", points[-1][0]), _logarithmic("occurrences", points[0][1]))
    marks = []
    for rank, count, word in points:
        x, y = plot.x(rank), plot.y(count)
        marks.append(tag("circle.dot", tag("title", f"{word}: {count:,}"), cx=x, cy=y, r=2.6))
        if rank in _NAMED_RANKS and rank < plot.across.ticks[-1]:
            marks.append(tag("text.strong", word[:16], x=x + 6, y=y - 8))
    if zipf:
        fitted = [(rank, zipf.count_at(rank)) for rank, _, _ in points]
        in_view = (point for point in fitted if 1 <= point[1] <= plot.up.ticks[-1])
        marks.insert(0, tag("polyline.guide", points=plot.points(in_view)))
    return plot.draw(marks)


def bar(part: float, whole: float = 1.0) -> Html:
    """A bar of the length `whole`, filled as far as `part`. Both are shares of the room."""
    return tag(
        "svg.bar",
        tag("rect.whole", width=f"{whole:.1%}", height="100%", rx=3),
        tag("rect.part", width=f"{part:.1%}", height="100%", rx=3),
        aria_hidden="true",
    )


def _linear(title: str, largest: int) -> _Axis:
    steps = (digit * 10**power for power in range(18) for digit in (1, 2, 5))
    step = next(step for step in steps if step * 6 >= largest)
    return _Axis(title, range(0, max(largest, 1) + step, step))


def _logarithmic(title: str, largest: int) -> _Axis:
    decades = max(math.ceil(math.log10(largest)), 1)
    return _Axis(title, [10**power for power in range(decades + 1)], math.log10)


def _short(number: int) -> str:
    for size, suffix, least in ((10**6, "M", 10**6), (1000, "k", 10_000)):
        if number >= least:
            return f"{number / size:g}{suffix}"
    return f"{number:,}"
