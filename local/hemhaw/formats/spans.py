"""Labelled stretches of time."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Span(NamedTuple):
    """A word, phone, filler or detection. Times are in seconds."""

    start: float
    end: float
    label: str
    confidence: float = 1.0

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


def excerpts(spans: Iterable[Span], windows: Iterable[tuple[float, float]]) -> Iterator[list[Span]]:
    """The spans of each (start, end), in its own time. One that an edge cuts is shortened if its middle is inside."""
    ordered = sorted(spans, key=lambda span: span.middle)
    middles = [span.middle for span in ordered]
    for start, end in windows:
        inside = ordered[bisect_left(middles, start) : bisect_left(middles, end)]
        yield sorted(Span(max(one.start - start, 0), min(one.end, end) - start, *one[2:]) for one in inside)


def ctm_lines(name: str, spans: Iterable[Span]) -> list[str]:
    return [f"{name} 1 {span.start:.3f} {span.duration:.3f} {span.label} {span.confidence:.3f}" for span in spans]
