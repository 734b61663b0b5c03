"""What the formats share: writing a moved time as the old one was written, and deciding what goes with a cut."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hemhaw.formats.fillers import names_filler
from hemhaw.formats.labels.fields import seconds
from hemhaw.formats.labels.orders import order_in
from hemhaw.formats.transcripts.words import Edit

# A word inside a shorter cut was more likely mistimed than cut, so it stays where its format allows no length.
ASIDE_SECONDS = 2.0
TOLERANCE_SECONDS = 1e-6


class Time(NamedTuple):
    """As it stands in the text."""

    seconds: float
    first: int
    written: str
    per_second: int = 1

    @staticmethod
    def read(written: str, first: int, where: str, per_second: int = 1) -> "Time":
        value = (
            int(written)
            if per_second > 1 and written.isdecimal() and len(written) < 12
            else seconds(written, "a time", where)
        )
        return Time(value / per_second, first, written, per_second)

    def becoming(self, new: float, decimals: int = 3) -> Iterator[Edit]:
        if abs(new - self.seconds) > TOLERANCE_SECONDS:
            spelled = str(round(new * self.per_second)) if self.per_second > 1 else _like(self.written, new, decimals)
            yield Edit(self.first, self.first + len(self.written), spelled)


def _like(model: str, time: float, decimals: int) -> str:
    mark = "," if "," in model else "."
    if ":" not in model:
        given = len(re.sub(r"^[^.,]*[.,]?|\D.*", "", model))
        needed = len(f"{time:.{decimals}f}".rstrip("0").partition(".")[2])
        return f"{time:.{max(min(given, 6), needed)}f}".replace(".", mark)
    minutes, ticks = divmod(round(time * 10**decimals), 60 * 10**decimals)
    width = 1 if model[1] == ":" else 2
    lead = f"{minutes // 60:0{width}}:{minutes % 60:02}" if model.count(":") > 1 else f"{minutes:0{width}}"
    return f"{lead}:{ticks / 10**decimals:0{decimals + 3}.{decimals}f}".replace(".", mark)


@dataclass
class Mover:
    moved: Callable[[float], float]
    """The output's time for one of the input."""
    cut_seconds_at: Callable[[float], float]
    """The length of the cut in which a time lies."""
    recordings: Mapping[Path, Path]
    """Each recording that is cut, and its output."""
    starts: list[float] = field(default_factory=list)
    """Of all that has been met."""
    lost_texts: list[str] = field(default_factory=list)
    """What went with a cut, other than fillers."""

    def is_gone(self, start: float, end: float, text: str, needs_length: bool = False) -> bool:
        """Whether something goes with a cut that it lies in."""
        if end - start < TOLERANCE_SECONDS or self.moved(end) - self.moved(start) > TOLERANCE_SECONDS:
            return False
        return needs_length or _is_filler(text) or self.cut_seconds_at((start + end) / 2) >= ASIDE_SECONDS

    def removes(self, start: float, end: float, text: str, needs_length: bool = False) -> bool:
        """As `is_gone`, and it is noted."""
        self.starts.append(start)
        if (is_gone := self.is_gone(start, end, text, needs_length)) and not _is_filler(text):
            self.lost_texts.append(" ".join(text.split()))
        return is_gone

    def edits(self, *times: Time, decimals: int = 3) -> Iterator[Edit]:
        for time in times:
            yield from time.becoming(self.moved(time.seconds), decimals)

    def edits_with_length(self, start: Time, length: Time) -> Iterator[Edit]:
        yield from self.edits(start)
        yield from length.becoming(max(self.moved(start.seconds + length.seconds) - self.moved(start.seconds), 0))


def _is_filler(text: str) -> bool:
    order = order_in(text.strip())
    return names_filler(order.filler_type) and bool(order.filler_type or not order.action)
