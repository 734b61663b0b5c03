"""What is done to each filler, and what that leaves of the recording."""

import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.formats.labels.orders import Action, Order
from hemhaw.scoring.intervals import union

END_SECONDS = 0.001  # times are kept to the millisecond, so an edit this close to the end reaches it


class Edit(NamedTuple):
    """Times are in seconds of the input, as a player shows them."""

    start: float
    end: float
    action: Action
    note: str = ""
    """The filler's type and, if it is kept, the reason."""
    confidence: float = 1.0
    recording: str = ""
    """Of several files cut together, the name of the one that has the filler. A mute reaches only that one, or all if
    this is empty. A cut always reaches all."""
    channels: tuple[int, ...] = ()
    """Those that a mute reaches, counted from 1 through the recording's tracks. Empty for all."""

    def mutes(self, recording: str, channel: int) -> bool:
        """`channel` is counted from 1."""
        return self.action == "mute" and self.recording in ("", recording) and channel in (self.channels or [channel])


class Piece(NamedTuple):
    """A stretch of the input that has a place in the output."""

    start: float
    end: float


def stretches(edits: Iterable[Edit], action: Action) -> Floats:
    """(count, 2): the time that gets this action, in order and without overlaps."""
    return union(np.array([edit[:2] for edit in edits if edit.action == action], np.float64).reshape(-1, 2))


def muted_stretches(edits: Iterable[Edit], recording: str, channel: int) -> Floats:
    """As `stretches`, for one channel, counted from 1."""
    return stretches((edit for edit in edits if edit.mutes(recording, channel)), "mute")


def spared_stretches(edits: Iterable[Edit]) -> Floats:
    """The time that a person has marked to be kept."""
    return stretches((edit for edit in edits if Order(edit.action, edit.note).is_sparing), "keep")


def sparing(edits: Iterable[Edit], spared: Floats) -> list[Edit]:
    """The edits, less the `spared` stretches."""
    remaining = []
    for edit in edits:
        first, stop = np.searchsorted(spared[:, 1], edit.start, "right"), np.searchsorted(spared[:, 0], edit.end)
        edges = [edit.start, *(spared[first:stop].ravel().tolist() if edit.action != "keep" else []), edit.end]
        remaining += [edit._replace(start=a, end=b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
    return remaining


def pieces(edits: Sequence[Edit], duration: float) -> list[Piece]:
    """The output, in order."""
    edges = np.r_[0, stretches(edits, "cut").ravel(), duration]
    edges[edges >= duration - END_SECONDS] = duration
    return [Piece(start, end) for start, end in edges.reshape(-1, 2).tolist() if start < end]


class Retiming:
    """Where moments of the input lie in the output. Those inside a cut lie at its join."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self.cuts = stretches(edits, "cut")
        self._edges = np.r_[0, self.cuts.ravel()]
        self._removed = np.repeat(np.r_[0, np.cumsum(self.cuts[:, 1] - self.cuts[:, 0])], 2)[:-1]

    def __call__(self, seconds: float) -> float:
        return seconds - float(np.interp(seconds, self._edges, self._removed))

    def cut_seconds_at(self, seconds: float) -> float:
        """The length of the cut in which a moment lies, or 0."""
        number, is_inside = divmod(int(np.searchsorted(self._edges[1:], seconds)), 2)
        return float(np.ptp(self.cuts[number])) if is_inside else 0.0


class EditBatch(NamedTuple):
    edits: list[Edit]
    settled_seconds: float = math.inf
    """These edits end well before it, and those of later batches start well after."""

    @property
    def is_last(self) -> bool:
        return self.settled_seconds == math.inf


class EditFeed:
    """The edits as they are planned, for any number of threads that write while the detector is still listening."""

    def __init__(self) -> None:
        self._batches: list[EditBatch] = []
        self._changed = threading.Condition()
        self._is_abandoned = False

    def add(self, batch: EditBatch) -> None:
        with self._changed:
            self._batches.append(batch)
            self._changed.notify_all()

    def abandon(self) -> None:
        with self._changed:
            self._is_abandoned = True
            self._changed.notify_all()

    def check(self) -> None:
        if self._is_abandoned:
            raise AbandonedError

    def __iter__(self) -> Iterator[EditBatch]:
        count = 0
        while not count or not self._batches[count - 1].is_last:
            with self._changed:
                while count == len(self._batches) and not self._is_abandoned:
                    self._changed.wait()
            self.check()
            yield self._batches[count]
            count += 1

    def all_edits(self) -> list[Edit]:
        return [edit for batch in self for edit in batch.edits]


class AbandonedError(Exception):
    """Ends a thread's writing, because another part of the run has failed."""
