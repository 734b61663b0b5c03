"""Telling sound from silence by level."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemhaw.arrays import Floats, Ints, Mask
from hemhaw.audio.decode import RATE

FRAMES_PER_SECOND = 100
HOP = RATE // FRAMES_PER_SECOND
SHORTEST_PAUSE = 10  # frames; anything shorter is the closure of a stop
FLOOR_WINDOW = 200  # frames before, or after, within which a speaker will have paused
SHORTEST_SOUND = 5  # frames; anything shorter is a click


def levels(samples: Floats) -> Floats:
    """The level in dB of each 10 ms frame, without any DC offset."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    return np.asarray(10 * np.log10(frames.var(axis=1) + 1e-12))


def frames_between(start: float, end: float) -> slice:
    """The 10 ms frames between two times in seconds. A start before 0 is 0."""
    return slice(max(round(start * FRAMES_PER_SECOND), 0), round(end * FRAMES_PER_SECOND))


def sound_threshold(frame_levels: Floats) -> float:
    """10 dB above the noise floor, but between 32 and 18 dB under loud speech. Gain does not matter."""
    heard = frame_levels[frame_levels > -100]  # digital silence says nothing about the room
    if not len(heard):
        return 0.0
    floor, loud = np.percentile(heard, [5, 95])
    return float(np.clip(floor + 10, loud - 32, loud - 18))


def _local_threshold(frame_levels: Floats) -> Floats:
    """Higher where the background is: on a call, each speaker brings a noise of their own."""
    threshold = sound_threshold(frame_levels)
    smooth = sliding_window_view(np.pad(frame_levels, 5, "edge"), 11).mean(axis=1)
    quietest = sliding_window_view(np.pad(smooth, FLOOR_WINDOW, "reflect"), FLOOR_WINDOW + 1).min(axis=1)
    floor = np.maximum(quietest[:-FLOOR_WINDOW], quietest[FLOOR_WINDOW:])
    return np.asarray(np.clip(floor + 7, threshold, max(threshold, float(np.percentile(frame_levels, 95)) - 20)))


def voiced_mask(samples: Floats) -> Mask:
    """Which 10 ms frames are periodic, with a pitch between 60 and 400 Hz. It tells a vowel from a breath."""
    count = len(samples) // HOP
    low = samples[: count * HOP].reshape(-1, 4).mean(axis=1)  # 4 kHz is plenty
    frames = sliding_window_view(np.pad(low, (60, 160)), 160)[:: HOP // 4][:count]
    voiced = np.zeros(count, bool)
    for first in range(0, count, 4096):
        block = frames[first : first + 4096]
        power = np.abs(np.fft.rfft(block - block.mean(axis=1, keepdims=True), 256)) ** 2
        correlation = np.fft.irfft(power)
        peaks = (correlation[:, 10:67] / (1 - np.arange(10, 67) / 160)).max(axis=1)
        voiced[first : first + 4096] = peaks > 0.5 * correlation[:, 0]
    return np.asarray(np.convolve(np.pad(voiced, 2), np.ones(5), "valid")[:count] >= 3) if count else voiced


def runs(mask: Mask) -> Ints:
    """(n, 2): where each run of true values starts, and where it has ended."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def sound_mask(samples: Floats) -> Mask:
    """Which 10 ms frames hold speech or another sound."""
    return loud_frames(levels(samples))


def loud_frames(frame_levels: Floats) -> Mask:
    """`sound_mask`, for those who keep only the levels of a long recording."""
    if not len(frame_levels):
        return np.zeros(0, bool)
    mask = frame_levels > _local_threshold(frame_levels)
    for value, shortest in ((False, SHORTEST_PAUSE), (True, SHORTEST_SOUND)):
        for start, stop in runs(mask == value):
            if stop - start < shortest and (value or (start > 0 and stop < len(mask))):
                mask[start:stop] = not value
    return mask
