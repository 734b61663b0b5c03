"""One pass over a recording that gives both its fillers and where there is any sound."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats, Mask
from hemhaw.audio.activity import FRAMES_PER_SECOND, levels, loud_frames, runs, voiced_mask
from hemhaw.audio.clock import CountedClock
from hemhaw.audio.decode import RATE, mix_down
from hemhaw.detector.loading import Detector
from hemhaw.detector.sources import Source, one_channel
from hemhaw.formats.spans import Span
from hemhaw.scoring.intervals import as_intervals, seconds_on, union


class Heard(NamedTuple):
    fillers: list[Span]
    duration: float
    levels: Floats
    sound: Mask
    voiced: Mask
    """These three are for each 10 ms. The last is empty unless it was asked for."""
    clock: CountedClock

    def without_gaps(self) -> "Heard":
        """On the clock of a program that counts samples."""
        frames = self.clock.player_frames(FRAMES_PER_SECOND)
        frames = frames[frames < len(self.levels)]
        times = np.searchsorted(frames, (as_intervals(self.fillers) * FRAMES_PER_SECOND).round()) / FRAMES_PER_SECOND
        fillers = [Span(start, end, *span[2:]) for span, (start, end) in zip(self.fillers, times.tolist(), strict=True)]
        by_frame = self.levels[frames], self.sound[frames], self.voiced[frames[: len(self.voiced)]]
        return Heard([span for span in fillers if span.duration], self.clock.duration, *by_frame, CountedClock())

    def share_with_sound(self, intervals: Floats) -> float:
        cover = union(intervals)
        return float(seconds_on(cover, runs(self.sound) / FRAMES_PER_SECOND).sum() / max(np.diff(cover).sum(), 1e-9))


def channel_blocks(source: Source, channel: int | None, clock: CountedClock | None = None) -> Iterator[Floats]:
    return one_channel(source.blocks(clock), channel, str(source.path or source.name))


def listen(source: Source, detector: Detector | None, channel: int | None, voicing: bool = False) -> Heard:
    frame_levels, voiced, lengths = [], [np.zeros(0, bool)], []
    clock = CountedClock()

    def measured() -> Iterator[Floats]:
        for block in channel_blocks(source, channel, clock):
            frame_levels.append(levels(samples := mix_down(block)))
            if voicing and len(frame_levels[-1]):
                voiced.append(voiced_mask(samples))
            lengths.append(block.shape[1])
            yield block

    blocks = measured()
    spans = detector.detect(blocks) if detector else []
    for _ in blocks:
        pass
    whole = np.concatenate(frame_levels)
    return Heard(spans, sum(lengths) / RATE, whole, loud_frames(whole), np.concatenate(voiced), clock)
