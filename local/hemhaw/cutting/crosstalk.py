"""Telling a second speaker's channel from one that only hears the first: stereo, or a microphone's bleed."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemhaw.arrays import Floats, Mask
from hemhaw.audio.activity import SHORTEST_SOUND, runs, sound_threshold

ABOVE_BLEED_DB = 10
ABOVE_FLOOR_DB = 8  # a channel that holds only steady noise never rises this far
# A distant microphone may hear a sound at full strength for this long, and then as it dies away in a room of 1 s.
ECHO_FRAMES, DECAY_FRAMES, DECAY_DB_PER_FRAME = 8, 42, 0.6
BLEED_SPREAD_DB = 5  # a room passes some vowels better than others
GUARD_FRAMES = 8  # around another's sound, for its weak consonants
INAUDIBLE_DB = 60  # under the speaker's peak, as a codec's noise on an empty channel is
IN_MIX_DB = 13  # a mix holds each of its tracks at most this much lower
SAME_SOUND_CORRELATION = 0.7
DYNAMIC_RANGE_DB = 50  # what lies further under a channel's peak is silence, whether digital or not


def other_voices(frame_levels: Floats, own: int) -> Mask:
    """For (channels, frames) levels, where each channel holds more than channel `own` explains."""
    mine = frame_levels[own]
    if (frame_levels == mine).all():
        return np.zeros(frame_levels.shape, bool)
    loud = mine >= max(np.percentile(mine, 70), mine.max() - 25)
    lingering = _lingering(mine)
    found = np.zeros(frame_levels.shape, bool)
    for channel, theirs in enumerate(frame_levels):
        if channel == own:
            continue
        # Bleed is there whenever the speaker is loud, so the least that this channel then holds is its strength.
        least, usual = np.percentile((theirs - lingering)[loud], [10, 25])
        bleed = min(usual, least + BLEED_SPREAD_DB)
        audible = max(sound_threshold(theirs), np.percentile(theirs, 5) + ABOVE_FLOOR_DB, mine.max() - INAUDIBLE_DB)
        for start, stop in runs(theirs > np.maximum(lingering + bleed + ABOVE_BLEED_DB, audible)):
            found[channel, start:stop] = stop - start >= SHORTEST_SOUND
    return found


def _lingering(levels: Floats) -> Floats:
    """The most that another microphone can be hearing of these levels, apart from its gain."""
    ages = np.arange(ECHO_FRAMES + DECAY_FRAMES, -2, -1)
    earlier = sliding_window_view(np.pad(levels, (ages[0], 1), "edge"), len(ages))
    return np.asarray((earlier - DECAY_DB_PER_FRAME * np.maximum(ages - ECHO_FRAMES, 0, dtype=np.float32)).max(axis=1))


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


def is_mixed_into(track: Floats, mix: Floats, least_frames: int = 1) -> bool:
    """Whether the levels of `mix` hardly ever pause while `track` is loud, as it must be for `least_frames`."""
    loud = track > track.max() - 20
    return bool(loud.sum() >= least_frames and np.percentile((mix - track)[loud], 3) > -IN_MIX_DB)
