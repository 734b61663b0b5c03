"""Which frames of a video track stay, and when they are shown, so that the picture follows the sound."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np
from av.video.frame import PictureType

from hemhaw.arrays import Floats
from hemhaw.audio.recording import Survey

FASTEST_FRAME_RATE = 240
FINE_GRID = Fraction(1000)  # steps a second, for frames that keep to no rate
TICKS_PER_SECOND = 10_000  # at least
ROUNDING_SECONDS = 0.002  # Matroska's timestamps are in milliseconds, and QuickTime's often in 600ths


class Timing(NamedTuple):
    rate: Fraction
    """The usual number of frames a second."""
    grid: Fraction
    """Frames are shown at whole steps of this rate after `origin`."""
    origin: float
    end: float
    is_steady: bool
    """Whether every step has a frame."""

    @property
    def time_base(self) -> Fraction:
        """A whole part of a step, and fine enough to place the origin."""
        return Fraction(1, self.grid.numerator * math.ceil(TICKS_PER_SECOND / self.grid.numerator))

    @property
    def frame_steps(self) -> int:
        return max(1, round(self.grid / self.rate))

    def ticks(self, steps: int) -> int:
        return int(steps / self.grid / self.time_base)


def timing_of(source: av.VideoStream, survey: Survey, is_interlaced: bool) -> Timing:
    times = survey.frame_times if len(survey.frame_times) else np.zeros(1)
    steps = np.diff(times)[np.diff(times) > 0]
    usual = float(np.clip(1 / np.median(steps) if len(steps) else 1, 1, FASTEST_FRAME_RATE))
    stated = [Fraction(rate) for rate in (source.guessed_rate, source.average_rate) if rate]
    # FFmpeg's guess for an interlaced picture is often the rate of its fields.
    stated += [rate / 2 for rate in stated if is_interlaced]
    on_grid = [rate for rate in stated if rate <= FASTEST_FRAME_RATE and _keeps_to(times, rate)]
    if not on_grid:
        near = (rate for rate in stated if abs(rate - usual) < 0.05 * usual)
        return Timing(next(near, Fraction(round(usual))), FINE_GRID, 0.0, survey.end, False)
    rate = min(on_grid)
    origin = float(times[0] - max(0, round(times[0] * float(rate))) / rate)
    return Timing(rate, rate, origin, survey.end, bool((survey.end - times[0]) * float(rate) < len(times) + 1.5))


def _keeps_to(times: Floats, rate: Fraction) -> bool:
    steps = (times - times[0]) * float(rate)
    return bool(np.abs(steps - steps.round()).max() < ROUNDING_SECONDS * rate and np.diff(steps.round()).all())


def follow_cuts(frames: Iterable[av.VideoFrame], timing: Timing, cuts: Floats) -> Iterator[av.VideoFrame]:
    """The frames that remain, with their new timestamps. `cuts` is (count, 2), in seconds.

    It is the total removed so far that is rounded to whole steps, not each cut, so errors never add up.
    """
    steps, frame_steps = float(timing.grid), timing.frame_steps
    removed = np.round(np.r_[0, np.cumsum(cuts[:, 1] - cuts[:, 0])] * steps)
    joins = np.maximum.accumulate(np.round((cuts[:, 0] - timing.origin) * steps) - removed[:-1])
    ends = joins + removed[1:]

    def place(seconds: float) -> int:
        number = round((seconds - timing.origin) * steps)
        passed = int(np.searchsorted(ends, number, "right"))
        return int(min(number - removed[passed], joins[passed] if passed < len(joins) else np.inf))

    held, held_at, time = None, 0, timing.origin - 1 / float(timing.rate)
    for frame in frames:
        time = time + 1 / float(timing.rate) if frame.time is None else frame.time
        # Frames inside a cut all land on its join. The last one stays, as it may be a slide that is held for long.
        if (at := place(time)) > held_at and held:
            yield _placed(held, held_at, at - held_at, timing)
        held, held_at = frame, max(at, held_at)
    last_at = place(timing.end) - frame_steps
    if held and (last_at + frame_steps > held_at or not held_at or timing.end <= time):
        yield _placed(held, held_at, frame_steps, timing)
        if last_at >= held_at + frame_steps:  # not every format can say how long its last frame is held
            yield _placed(held, last_at, frame_steps, timing)


def _placed(frame: av.VideoFrame, step: int, steps: int, timing: Timing) -> av.VideoFrame:
    frame.pts = max(timing.ticks(step) + round(timing.origin / timing.time_base), 0)
    frame.time_base, frame.duration = timing.time_base, timing.ticks(steps)
    frame.pict_type = PictureType.NONE  # or the encoder would copy the input's choice of key frames
    return frame
