"""Reading a media file as it is: its own rate, depth and clock."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, groupby, repeat
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from hemhaw.arrays import Floats
from hemhaw.audio.containers import SoundFrames, open_media, start_time

CLOCK_SLACK = 0.015  # seconds; timestamps are often rounded, or jitter a little
FASTEST_FRAME_RATE, USUAL_FRAME_RATE = 240, Fraction(60)


def moving_picture(container: InputContainer) -> av.VideoStream | None:
    """The first video track that is not cover art."""
    return next((one for one in container.streams.video if not one.disposition & Disposition.attached_pic), None)


def frame_rate(picture: av.VideoStream) -> Fraction:
    """Where the rate varies, one that has room for the frames."""
    rate, average = picture.guessed_rate or USUAL_FRAME_RATE, picture.average_rate or 0
    rate = Fraction(average) if average > 1.05 * rate else rate
    return rate if rate <= FASTEST_FRAME_RATE else USUAL_FRAME_RATE


def sound_tracks(container: InputContainer) -> list[av.AudioStream]:
    """Those that can be decoded."""
    return [track for track in container.streams.audio if track.codec_context]


def track_blocks(path: Path, index: int, rate: int, duration: float) -> Iterator[Floats]:
    """A sound track as float64 (samples, channels), on the clock of the first, whose `duration` this is."""
    with open_media(path) as container:
        first, track = container.streams.audio[0], container.streams[index]
        assert isinstance(track, av.AudioStream)
        blocks = _blocks(SoundFrames(container, track), rate, track.layout)
        if track is first:
            yield from blocks
            return
        silence = np.zeros((rate, track.channels))
        at, length = round((start_time(track) - start_time(first)) * rate), round(duration * rate)
        yield from (silence[: min(at, length) - done] for done in range(0, min(at, length), rate))
        for block in chain(blocks, repeat(silence)):
            if at >= length:
                break
            yield block[max(0, -at) : length - at]
            at += len(block)


def _blocks(frames: Iterable[av.AudioFrame], rate: int, layout: av.AudioLayout) -> Iterator[Floats]:
    """Samples are untouched, except in parts that have another rate or layout."""
    for _, part in groupby(frames, lambda one: (one.rate, one.format.name, one.layout.name)):
        converter = av.AudioResampler("dbl", layout, rate, rate, threads=1)
        for frame in chain(part, [None]):
            if frame:
                frame.pts = None
            for block in converter.resample(frame):
                yield np.array(block.to_ndarray(), np.float64).reshape(block.samples, -1)


class Clock(NamedTuple):
    """Fillers are timed by counting samples, and pictures by timestamps. These are the moments where the two meet:
    the first sample, and each place where the sound has a gap or has drifted."""

    counted: Floats
    stamped: Floats

    def to_counted(self, stamp: float) -> float:
        last = max(0, int(np.searchsorted(self.stamped, stamp, "right")) - 1)
        next_meeting = self.counted[last + 1] if last + 1 < len(self.counted) else np.inf
        return float(min(stamp - self.stamped[last] + self.counted[last], next_meeting))

    def to_stamped(self, times: Floats) -> Floats:
        return np.asarray(times + (self.stamped - self.counted)[np.searchsorted(self.counted, times, "right") - 1])


def sound_clock(path: Path) -> Clock:
    meetings: list[tuple[float, float]] = []
    counted, lead = 0.0, np.inf
    with open_media(path) as container:
        for frame in SoundFrames(container, container.streams.audio[0]):
            if frame.time is not None and abs(frame.time - counted - lead) > CLOCK_SLACK:
                meetings.append((counted, frame.time))
                lead = frame.time - counted
            counted += frame.samples / frame.rate
    return Clock(*np.array(meetings or [(0.0, 0.0)]).T)
