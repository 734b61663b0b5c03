"""Leaving out the middle of long pauses, which cost a model as much time as speech does and tell it nothing."""

import numpy as np

from hemhaw.arrays import Floats, Ints
from hemhaw.audio.activity import FRAMES_PER_SECOND, HOP, runs, sound_mask
from hemhaw.errors import HemhawError

SHORTEST_KEPT = 0.1  # seconds; less would run words together


def shorten_pauses(samples: Floats, longest_pause: float, hop: int) -> tuple[Floats, Ints]:
    """The samples with no pause over `longest_pause` seconds, and which frames of `hop` samples those are.

    A `longest_pause` of 0 keeps everything.
    """
    if longest_pause and longest_pause < SHORTEST_KEPT:
        raise HemhawError(f"--longest-pause must be at least {SHORTEST_KEPT} s, or 0 to keep pauses whole")
    count = len(samples) // hop
    kept, margin = np.ones(count, bool), round(longest_pause * FRAMES_PER_SECOND / 2)
    for start, stop in runs(~sound_mask(samples)) if longest_pause else ():
        kept[(start + margin) * HOP // hop : max(0, stop - margin) * HOP // hop] = False
    frames = np.flatnonzero(kept)
    return samples if kept.all() else samples[: count * hop].reshape(count, hop)[frames].ravel(), frames
