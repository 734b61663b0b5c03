"""The structure of Praat's TextGrids, long or short, with the place of each value in the text.

The parser is our own because praatio's loses, without a word, the last interval of a short file that has no final
newline and the rest of one that is cut short.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import make_span
from hemhaw.formats.spans import Span

# To Praat, both forms are a series of strings (group 1) and free-standing numbers (group 2). All else is comment.
_VALUE = re.compile(r'"((?:[^"]++|"")*+)"|(?<![^\s=])([-+.]?\d\S*)|!.*')
Value = re.Match[str]


class Interval(NamedTuple):
    span: Span
    start: Value
    end: Value
    label: Value


class Tier(NamedTuple):
    name: str
    size: Value
    intervals: list[Interval]
    """On a tier of points, each starts and ends with the same value."""
    extent: list[Value]
    has_points: bool


class Grid(NamedTuple):
    extent: list[Value]
    tiers: list[Tier]


def interval_tiers(text: str, name: str) -> list[Tier]:
    return [tier for tier in read_grid(text, name).tiers if not tier.has_points]


def read_grid(text: str, name: str) -> Grid:
    """`name` is the file's, for error messages."""
    values = (match for match in _VALUE.finditer(text) if match.lastindex)
    try:
        _, kind, *extent, count = _take(values, 5)
        if _string(kind) != "TextGrid":
            raise ValueError
        tiers = [_tier(values, name) for _ in range(int(count[0]))]
    except (StopIteration, ValueError):
        raise HemhawError(f"{name}: not a TextGrid in text form, or cut short") from None
    if next(values, None):
        raise HemhawError(f"{name}: holds more tiers or intervals than its `size` lines say")
    return Grid(extent, tiers)


def _tier(values: Iterator[Value], name: str) -> Tier:
    kind, title, *extent, size = _take(values, 5)
    if _string(kind) not in ("IntervalTier", "TextTier"):
        raise ValueError
    tier = Tier(_string(title), size, [], extent, _string(kind) == "TextTier")
    for number in range(1, int(size[0]) + 1):
        *times, label = _take(values, 2 if tier.has_points else 3)
        start, end = times[0], times[-1]
        span = make_span(f"{name}: interval {number} of {tier.name!r}", start[0], _string(label), end=end[0])
        tier.intervals.append(Interval(span, start, end, label))
    return tier


def _take(values: Iterator[Value], count: int) -> list[Value]:
    return [next(values) for _ in range(count)]


def _string(value: Value) -> str:
    if value[1] is None:
        raise ValueError
    return value[1].replace('""', '"')
