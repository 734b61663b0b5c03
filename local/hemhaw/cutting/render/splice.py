"""Cutting and muting a sound track as it streams by. Samples are (samples, channels)."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.cutting.edits import END_SECONDS, Edit, EditBatch, muted_stretches, stretches
from hemhaw.cutting.render.room_tone import room_tone

FADE_SECONDS = 0.01  # either side of a join; no other sample that is kept changes
ROOM_SECONDS = 5  # either side of a mute's start, in which the room is heard


class Tape:
    """Reads by position from a stream of blocks, and can go back `history` samples from the furthest start."""

    def __init__(self, blocks: Iterable[Floats], empty: Floats, history: int) -> None:
        self.blocks, self.history = iter(blocks), history
        self.held, self.first, self.reach = deque([empty]), 0, 0

    def read(self, start: int, stop: int) -> Floats:
        """A copy, with fewer samples than asked for where the track ends."""
        while True:
            while len(self.held) > 1 and self.first + len(self.held[0]) < start - self.history:
                self.first += len(self.held.popleft())
            if self.reach >= stop or (block := next(self.blocks, None)) is None:
                break
            self.held.append(block)
            self.reach += len(block)
        parts, at = [], self.first
        for block in self.held:
            parts.append(block[max(0, start - at) : max(0, stop - at)])
            at += len(block)
        return np.concatenate(parts)

    def ends_by(self, position: int) -> bool:
        return not len(self.read(position, position + 1))


@dataclass
class _Mute:
    start: int
    stop: int
    channels: list[int]
    loop: Floats | None = None


class Splicer:
    def __init__(self, blocks: Iterable[Floats], empty: Floats, rate: int, recording: str, first_channel: int) -> None:
        """`empty` is a block without samples. The last two say which mutes are this track's."""
        self.tape, self.rate = Tape(blocks, empty, (ROOM_SECONDS + 2) * rate), rate
        self.fade, self.slack = round(FADE_SECONDS * rate), round(END_SECONDS * rate)
        self.recording, self.numbers = recording, range(first_channel + 1, first_channel + 1 + empty.shape[1])
        self.mutes: deque[_Mute] = deque()

    def splice(self, batches: Iterable[EditBatch], check: Callable[[], None]) -> Iterator[Floats]:
        """What the edits leave. `check` is called for each second, and may raise.

        The total removed so far is rounded to samples, and not each cut, so that tracks of any rate stay in step.
        """
        at = last_join = 0
        removed = 0.0
        for edits, settled in batches:
            cuts, bounds = stretches(edits, "cut"), []
            self.mutes.extend(self._mutes(edits, cuts))
            for start, end in cuts.tolist():
                joined = round((start - removed) * self.rate)
                bounds.append(
                    (joined + round(removed * self.rate), joined + round((removed + end - start) * self.rate))
                )
                removed += end - start
            for number, (leave, enter) in enumerate(bounds):
                before = max(min(self.fade, (leave - last_join) // 2, leave - at), 0)
                yield from self._copy(at, leave - before, check)
                room = bounds[number + 1][0] - enter if bounds[number + 1 :: len(bounds)] else 2 * self.fade
                samples, at = self._join(leave, enter, before, max(min(room, 2 * self.fade), 0))
                yield samples
                last_join = enter
            stop = math.inf if settled == math.inf else max(round(settled * self.rate), at)
            yield from self._copy(at, stop, check)
            at = at if stop == math.inf else int(stop)

    def _copy(self, start: int, stop: float, check: Callable[[], None]) -> Iterator[Floats]:
        while start < stop and len(samples := self._read(start, int(min(start + self.rate, stop)))):
            check()
            yield samples
            start += len(samples)

    def _join(self, leave: int, enter: int, before: int, room: int) -> tuple[Floats, int]:
        """The samples from `before` ahead of a cut to the end of its crossfade, and where the track goes on.

        The crossfade is centred on the join, so it takes nothing from the length. It keeps within `room` after it.
        """
        leaving, entering = self._read(leave - before, leave + before), self._read(enter - before, enter + room)
        if self.tape.ends_by(enter + self.slack):  # a cut at either end has nothing to fade into
            is_reached = len(leaving) >= before
            return leaving[:before] * (1 - _rising(before)) if is_reached else leaving, enter + self.slack + self.fade
        half = (len(entering) - before) // 2
        if not leave:
            return entering[:half] * _rising(half), enter + half
        half = min(half, before)
        fading, rising = slice(before - half, before + half), _rising(2 * half)
        crossed = leaving[fading] * (1 - rising) + entering[fading] * rising
        return np.concatenate([leaving[: before - half], crossed]), enter + half

    def _mutes(self, edits: Sequence[Edit], cuts: Floats) -> list[_Mute]:
        """Channels that are muted together share their noise, so that those which were identical stay so."""
        channels: dict[tuple[float, float], list[int]] = {}
        for channel, number in enumerate(self.numbers):
            for start, end in muted_stretches(edits, self.recording, number).tolist():
                channels.setdefault((start, end), []).append(channel)
        mutes = []
        for (start, end), muted in sorted(channels.items()):
            # A mute that adjoins a cut or the start reaches on, or its fade would let the sound back in.
            into = np.searchsorted(cuts.ravel(), [start - END_SECONDS, end + END_SECONDS]) % 2
            first, stop = round(start * self.rate), round(end * self.rate)
            early = into[0] or start < END_SECONDS
            mutes.append(_Mute(first - 2 * self.fade * int(early), stop + 2 * self.fade * int(into[1]), muted))
        return mutes

    def _read(self, start: int, stop: int) -> Floats:
        """As the tape's, with room tone in place of what is muted."""
        samples = self.tape.read(start, stop)
        while self.mutes and self.mutes[0].stop + self.rate < start:
            self.mutes.popleft()
        for mute in self.mutes:
            if mute.start - 3 * self.fade >= stop:
                break
            positions = np.arange(
                max(start, mute.start - self.fade), min(start + len(samples), mute.stop + 2 * self.fade)
            )
            if len(positions):
                self._overlay(samples[positions[0] - start : positions[-1] + 1 - start], positions, mute)
        return samples

    def _overlay(self, samples: Floats, positions: np.ndarray, mute: _Mute) -> None:
        if mute.loop is None:
            around, reach = max(mute.start, int(positions[0])), ROOM_SECONDS * self.rate
            mute.loop = room_tone(self.tape.read(around - reach, around + reach)[:, mute.channels], self.rate, around)
        depth = positions + 0.5 - mute.start
        if positions[-1] >= mute.stop - self.fade and not self.tape.ends_by(mute.stop + self.slack):
            depth = np.minimum(depth, mute.stop - positions - 0.5)
        share = _raised_cosine((depth + self.fade) / (2 * self.fade))
        samples[:, mute.channels] = (1 - share) * samples[:, mute.channels] + share * mute.loop[
            positions % len(mute.loop)
        ]


def _rising(length: int) -> Floats:
    return _raised_cosine((np.arange(length) + 0.5) / max(length, 1))


def _raised_cosine(progress: Floats) -> Floats:
    """With its complement it sums to one, so a join can't clip, and a DC offset stays level."""
    return np.asarray(np.sin(np.pi / 2 * progress.clip(0, 1))[:, None] ** 2)
