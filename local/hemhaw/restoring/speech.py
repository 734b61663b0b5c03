"""How much is said in each 10 ms, judged without knowing the words or the language."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemhaw.arrays import Floats, Mask
from hemhaw.audio.activity import FRAMES_PER_SECOND

# Seconds' worth of words, at the usual pace, for a second of sound, a second of voice, and a syllable.
SOUND, VOICE, SYLLABLE = 0.2, 0.2, 0.14
DIP = 2.0  # dB between two syllables
SHORTEST_SYLLABLE, LONGEST_SYLLABLE = 5, 15  # frames on either side of the peak


def speech_amounts(levels: Floats, sound: Mask, voiced: Mask) -> Floats:
    """Zero in silence. Counting syllables tells a drawn-out word from several, and voicing tells a breath from one."""
    if not len(levels):
        return np.zeros(0)
    smooth = np.convolve(np.pad(levels, LONGEST_SYLLABLE + 3, "edge"), np.hanning(7) / 3, "valid")
    around, middle = sliding_window_view(smooth, 2 * LONGEST_SYLLABLE + 1), LONGEST_SYLLABLE
    is_top = around[:, middle - SHORTEST_SYLLABLE : middle + SHORTEST_SYLLABLE + 1].max(axis=1) == around[:, middle]
    dips = np.maximum(around[:, :middle].min(axis=1), around[:, middle:].min(axis=1))
    syllables = is_top & (around[:, middle] > dips + DIP) & voiced
    return np.asarray(sound * ((SOUND + VOICE * voiced) / FRAMES_PER_SECOND + SYLLABLE * syllables))
