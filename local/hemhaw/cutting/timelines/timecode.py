"""Frame rates, and the SMPTE timecode that labels frames."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats

NTSC_FACTOR = Fraction(1000, 1001)
DEFAULT_FPS = Fraction(30)
COMMON_FPS = (*map(Fraction, (24, 25, 30, 50, 60)), *(NTSC_FACTOR * nominal for nominal in (24, 30, 60)))
STANDARD_FPS = (*COMMON_FPS, Fraction(48), NTSC_FACTOR * 48)
MIN_MOTION_FPS = 20  # a slower picture, such as slides, tells nothing of the rate at which it is edited
MAX_JITTER_FRAMES = 0.25  # containers round their timestamps, often to the millisecond
MIN_GAP_STEPS = 1.75  # a dropped frame doubles the usual step between frames, and jitter does less
SLACK_FRAMES = 0.01
_TIMECODE = re.compile(r"(\d{1,2}):(\d\d)[:;](\d\d)([:;.,])(\d{1,3})")


class FrameRate(NamedTuple):
    fps: Fraction
    is_drop_frame: bool = False

    def __str__(self) -> str:
        return f"{round(float(self.fps), 3):g}"

    @property
    def nominal(self) -> int:
        """The frames in a second of timecode."""
        return round(self.fps)

    @property
    def is_ntsc(self) -> bool:
        return self.fps == self.nominal * NTSC_FACTOR

    @property
    def has_timecode(self) -> bool:
        return self.is_ntsc or self.fps == self.nominal

    @property
    def timecode_format(self) -> str:
        return "DF" if self.is_drop_frame else "NDF"

    @property
    def frames_per_day(self) -> int:
        return self._frame_number(24 * 60, 0, 0)

    @property
    def _dropped_per_minute(self) -> int:
        """Drop-frame timecode skips the first labels of each minute, except in every tenth."""
        return self.nominal // 15 if self.is_drop_frame else 0

    def _frame_number(self, minutes: int, seconds: int, frames: int) -> int:
        return (60 * minutes + seconds) * self.nominal + frames - self._dropped_per_minute * (minutes - minutes // 10)

    def seconds_at(self, timecode: str) -> Fraction:
        """After midnight, and 0 for what is not a timecode."""
        if not (match := _TIMECODE.fullmatch(timecode)):
            return Fraction(0)
        hours, minutes, seconds, frames = map(int, match.group(1, 2, 3, 5))
        return self._frame_number(60 * hours + minutes, seconds, frames) / self.fps

    def whole_frames(self, seconds: Fraction | float) -> int:
        """How many fit into this time, which is also the number of the frame in which it falls."""
        return math.floor(seconds * self.fps + SLACK_FRAMES)

    def timecode(self, frame: int) -> str:
        """It starts again at midnight."""
        dropped, frame = self._dropped_per_minute, frame % self.frames_per_day
        tens, rest = divmod(frame, 600 * self.nominal - 9 * dropped)
        frame += dropped * (9 * tens + max(0, rest - dropped) // (60 * self.nominal - dropped))
        seconds, frames = divmod(frame, self.nominal)
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{';' if self.is_drop_frame else ':'}{frames:02}"


def is_drop_frame(timecode: str) -> bool:
    return bool((match := _TIMECODE.fullmatch(timecode)) and match[4] != ":")


def counted_rate(fps: Fraction, drops_frames: bool) -> FrameRate:
    """Only 29.97 and its multiples drop frames, so at a nominal 30 that is what is meant, and at 25 it is a mistake."""
    if drops_frames and round(fps) % 30 == 0:
        return FrameRate(round(fps) * NTSC_FACTOR, is_drop_frame=True)
    return FrameRate(fps)


def constant_fps(frame_times: Floats) -> Fraction | None:
    """The whole or NTSC rate that the frames keep to, if there is one."""
    if len(frame_times) < 2 or frame_times[0] == frame_times[-1]:
        return None
    elapsed, numbers = frame_times - frame_times[0], np.arange(len(frame_times))
    nominal = Fraction(max(1, round(numbers[-1] / elapsed[-1])))
    jitter, fps = min((np.abs(elapsed * float(one) - numbers).max(), one) for one in (nominal, nominal * NTSC_FACTOR))
    return fps if jitter < MAX_JITTER_FRAMES else None


def typical_fps(frame_times: Floats) -> float:
    """Of a picture whose rate varies, without the gaps where frames were dropped or held."""
    steps = np.diff(np.unique(frame_times))
    if not len(steps):
        return 0.0
    return float(1 / steps[steps < MIN_GAP_STEPS * np.median(steps)].mean())


def standard_fps(fps: Fraction | float) -> Fraction:
    """The rate of a sequence for such a picture. Slow-motion rates are divided, so that 100 gives 50."""
    if isinstance(fps, Fraction) and fps in STANDARD_FPS:
        return fps
    if fps < MIN_MOTION_FPS:
        return DEFAULT_FPS
    divided = fps / max(1, round(fps / 60))
    return min(COMMON_FPS, key=lambda one: abs(math.log(one / divided)))
