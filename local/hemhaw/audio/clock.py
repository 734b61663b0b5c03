"""The clock that a player shows: it starts with a file's first sound or picture, and runs on through gaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.stream import Discard, Disposition, Stream

from hemhaw.arrays import Floats, Ints

Packets: TypeAlias = "Iterator[av.Packet[Any]]"

PRIMING_SECONDS = 0.1  # an encoder's run-up may be stamped this far before 0, and is not played
# Jumps in the timestamps that tell where two files were joined. The second is FFmpeg's own, for streamed formats alone.
BACKWARD_JUMP_SECONDS, FORWARD_JUMP_SECONDS = 0.5, 10.0
NOTABLE_SHIFT_SECONDS = 0.05
_STAMPED_FORMATS = ("matroska", "mp4", "ogg", "flac", "mpeg", "avi", "asf", "flv", "mxf", "nut", "rm")


def has_timestamps(container: InputContainer) -> bool:
    """In other formats, such as WAV and MP3, time is a count of the samples."""
    tracks = sum(not is_cover(stream) for stream in container.streams)
    return tracks > 1 or any(name in container.format.name for name in _STAMPED_FORMATS)


def is_cover(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


def origin_seconds(container: InputContainer) -> float:
    """The timestamp at which the clock shows 0."""
    start = (container.start_time or 0) / av.time_base
    return 0.0 if -PRIMING_SECONDS < start < 0 else start


def packets_on_clock(container: InputContainer, wanted: Sequence[Stream]) -> Packets:
    """The packets of some tracks, with their timestamps moved onto the clock.

    Each reader of a file watches all of its sound and picture for joins, so that all move by the same amount there.
    """
    is_joinable = "mp4" not in container.format.name
    timed = [one for one in container.streams if one.type in ("audio", "video") and not is_cover(one) and is_joinable]
    indices, watched = {one.index for one in wanted}, {one.index: one for one in (*timed, *wanted)}
    for stream in container.streams:
        stream.discard = Discard.default if stream.index in watched else Discard.all
    units = {index: float(stream.time_base or 1) for index, stream in watched.items()}
    joins = _Joins(-origin_seconds(container), Flags.ts_discont in Flags(container.format.flags))
    timed_indices = {one.index for one in timed}
    for packet in container.demux(list(watched.values())):
        index = packet.stream.index
        unit, dts = units[index], packet.dts
        if dts is not None and index in timed_indices:
            shift = joins.shift(index, dts * unit, (packet.duration or 0) * unit)
        else:
            shift = joins.shifts[joins.parts.get(index, -1)]
        if index in indices:
            if ticks := round(shift / unit):
                packet.pts = None if packet.pts is None else packet.pts + ticks
                packet.dts = None if dts is None else dts + ticks
            yield packet


class _Joins:
    """Files joined end to end, as a camcorder's or a browser's often are, each bring timestamps of their own."""

    def __init__(self, first_shift: float, may_jump_forward: bool) -> None:
        self.shifts = [first_shift]
        """For each part of the file, the seconds that bring its timestamps onto the clock."""
        self.parts: dict[int, int] = {}
        self._forward = FORWARD_JUMP_SECONDS if may_jump_forward else np.inf
        self._last: dict[int, float] = {}
        self._reach = 0.0

    def shift(self, track: int, stamp: float, duration: float) -> float:
        part = self.parts.setdefault(track, len(self.shifts) - 1)
        time = stamp + self.shifts[part]
        step = time - self._last.get(track, time)
        if step < -BACKWARD_JUMP_SECONDS or step > self._forward:
            if part == len(self.shifts) - 1 and (step < 0 or time > self._reach + self._forward):
                self.shifts.append(self._reach - stamp)
            part = self.parts[track] = len(self.shifts) - 1
            time = stamp + self.shifts[part]
        self._last[track], self._reach = time, max(self._reach, time + duration)
        return self.shifts[part]


@dataclass
class CountedClock:
    """The times of hemhaw 0.1.0, which counted the samples of the first sound track. Decoding it fills this in."""

    shifts: list[tuple[float, float]] = field(default_factory=lambda: [(0.0, 0.0)])
    """Each counted second from which the player's clock is ahead by another amount, and that amount."""
    duration: float = 0.0

    def note(self, counted: float, time: float) -> None:
        if abs(time - counted - self.shifts[-1][1]) > NOTABLE_SHIFT_SECONDS / 4:
            self.shifts.append((counted, time - counted))

    @property
    def differs(self) -> bool:
        return any(abs(shift) > NOTABLE_SHIFT_SECONDS for _, shift in self.shifts)

    def to_player(self, intervals: Floats) -> Floats:
        """Of (count, 2) starts and ends. An interval that ends where a gap begins does not take in the gap."""
        counted, shifts = np.array(self.shifts).T
        starts = np.searchsorted(counted, intervals[:, 0], "right") - 1
        ends = np.maximum(np.searchsorted(counted, intervals[:, 1]) - 1, starts)
        return np.asarray((intervals + shifts[np.column_stack([starts, ends])]).clip(min=0).round(3))

    def player_frames(self, frames_per_second: int) -> Ints:
        """For each frame of the counted clock, the player's."""
        starts = np.arange(int(self.duration * frames_per_second)) / frames_per_second
        return (self.to_player(np.column_stack([starts, starts]))[:, 0] * frames_per_second).round().astype(int)
