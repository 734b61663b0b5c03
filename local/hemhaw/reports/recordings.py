"""What a report says about each recording, and about each speaker's share of it."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hemhaw.arrays import Mask
from hemhaw.audio.activity import FRAMES_PER_SECOND, frames_between, runs
from hemhaw.formats.spans import Span

LONGEST_QUOTE = 60  # words


class Turn(NamedTuple):
    """A stretch of a recording that counts towards the row `owner`."""

    start: float
    end: float
    owner: str
    words: Sequence[str] = ()


class Mark(NamedTuple):
    """A filler or a silent pause."""

    span: Span
    owner: str
    quote: str = ""
    """The transcript of its turn, if that is short."""
    bounds: tuple[float, float] = (0.0, math.inf)
    """The start and end of its turn. Nothing outside may be heard in its clip."""


@dataclass
class RecordingCounts:
    name: str
    label_name: str
    """Its name in label files: the stem of its file."""
    duration: float
    marks_clock: bool = False
    seconds: dict[str, float] = field(default_factory=dict)
    """How much of it each owner has."""
    fillers: list[Mark] = field(default_factory=list)
    pauses: list[Mark] = field(default_factory=list)

    def add_turns(self, turns: Sequence[Turn], fillers: Sequence[Span], sound: Mask, shortest_pause: float) -> None:
        """Where speakers overlap, a filler counts once, for whoever began last."""
        turns = sorted(turns, key=lambda turn: turn.start)
        busy = sound.copy()
        to_come, begun = turns[::-1], list[Turn]()
        for filler in sorted(fillers, key=lambda filler: filler.middle):
            busy[frames_between(filler.start, filler.end)] = True
            while to_come and to_come[-1].start <= filler.middle:
                begun.append(to_come.pop())
            while begun and begun[-1].end <= filler.middle:
                begun.pop()
            for turn in begun[-1:]:
                quote = " ".join(turn.words) if len(turn.words) <= LONGEST_QUOTE else ""
                self.fillers.append(Mark(filler, turn.owner, quote, (turn.start, turn.end)))
        self.fillers.sort()
        for owner, own in itertools.groupby(sorted(turns, key=lambda turn: turn.owner), lambda turn: turn.owner):
            stretches = _joined(list(own))
            self.seconds[owner] = sum(end - start for start, end in stretches)
            for start, end in stretches:
                self.pauses += [Mark(span, owner) for span in _pauses(busy, start, end, shortest_pause)]


def _joined(turns: Sequence[Turn]) -> list[tuple[float, float]]:
    stretches: list[tuple[float, float]] = []
    for turn in turns:
        if stretches and turn.start <= stretches[-1][1]:
            stretches[-1] = stretches[-1][0], max(stretches[-1][1], turn.end)
        else:
            stretches.append((turn.start, turn.end))
    return stretches


def _pauses(busy: Mask, start: float, end: float, shortest: float) -> list[Span]:
    """Silence with sound on both sides: the wait before someone starts is no pause."""
    frames = frames_between(start, end)
    quiet = ~busy[frames]
    return [
        Span((frames.start + low) / FRAMES_PER_SECOND, (frames.start + high) / FRAMES_PER_SECOND, "")
        for low, high in runs(quiet).tolist()
        if low > 0 and high < len(quiet) and (high - low) / FRAMES_PER_SECOND >= shortest
    ]
