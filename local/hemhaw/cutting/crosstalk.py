"""Telling a second speaker's channel from one that only hears the first: stereo, or a microphone's bleed."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemhaw.arrays import Floats, Mask
from hemhaw.audio.activity import SHORTEST_SOUND, runs, sound_threshold

ABOVE_BLEED_DB = 10
ABOVE_FLOOR_DB = 8  # a channel that holds only steady noise never rises this far
ECHO_FRAMES = 8  # for so long a distant microphone may still hear a sound
GUARD_FRAMES = 8  # around another's sound, for its weak consonants
SAME_SOUND_CORRELATION = 0.7
DYNAMIC_RANGE_DB = 50  # what lies further under a channel's peak is silence, whether digital or not


def other_voices(frame_levels: Floats, own: int) -> Mask:
    """For (channels, frames) levels, where each channel holds more than channel `own` explains."""
    mine = frame_levels[own]
    loud = mine >= max(np.percentile(mine, 70), mine.max() - 25)
    lingering = sliding_window_view(np.pad(mine, (ECHO_FRAMES, 1), "edge"), ECHO_FRAMES + 2).max(axis=1)
    found = np.zeros(frame_levels.shape, bool)
    for channel, theirs in enumerate(frame_levels):
        if channel == own or np.array_equal(theirs, mine):
            continue
        # Bleed is there whenever the speaker is loud, so the least that this channel then holds is its strength.
        bleed = np.percentile((theirs - lingering)[loud], 10)
        audible = max(sound_threshold(theirs), np.percentile(theirs, 5) + ABOVE_FLOOR_DB)
        for start, stop in runs(theirs > np.maximum(lingering + bleed + ABOVE_BLEED_DB, audible)):
            found[channel, start:stop] = stop - start >= SHORTEST_SOUND
    return found


def guarded(voices: Mask) -> Mask:
    """The frames in or near the sound of any of these channels."""
    reach = sliding_window_view(np.pad(voices.any(axis=0), GUARD_FRAMES), 2 * GUARD_FRAMES + 1)
    return np.asarray(reach.any(axis=1))


def follows(frame_levels: Floats, own: int) -> Mask:
    """(channels,): those whose level rises and falls with that of channel `own`, as the two of a stereo pair do."""
    heard = np.maximum(frame_levels, frame_levels.max(axis=1, keepdims=True) - DYNAMIC_RANGE_DB)
    swings = heard - heard.mean(axis=1, keepdims=True)
    sizes = np.linalg.norm(swings, axis=1)
    alike = swings @ swings[own] > SAME_SOUND_CORRELATION * sizes * sizes[own]
    return np.asarray(alike | (frame_levels == frame_levels[own]).all(axis=1))
