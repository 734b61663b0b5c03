"""Where a cut around a filler begins and ends, from the level of its channel in every 10 ms."""

from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats, Mask
from hemhaw.audio.activity import SHORTEST_PAUSE, sound_threshold

OUTWARD_FRAMES, INWARD_FRAMES = 8, 4  # how far from the detected edge a silence may begin
DIP_INWARD_FRAMES = 7  # where a word adjoins, leaving a little filler is better than clipping the word
TAIL_FRAMES = 3  # a filler dies away for this long under the level of silence
LONGEST_TRIM_FRAMES = 25
SILENCE_DEPTH_DB, LEAST_DIP_DB = 10, 3  # under the filler's level
NEW_SOUND_DB = 3  # a rise in level


class Edge(NamedTuple):
    beyond: int
    """Frames from the detected edge out to the filler's real one; negative if that lies inside."""
    pause: int
    """Frames of silence from there to the next sound."""
    is_clear: bool


class Extent(NamedTuple):
    """A filler's frames, by its real edges."""

    start: int
    stop: int
    before: Edge
    after: Edge

    @property
    def is_clear(self) -> bool:
        return self.before.is_clear or self.after.is_clear

    def with_silence(self, pause_frames: int | None) -> tuple[int, int]:
        """The frames to take out, so that about `pause_frames` of silence stay. With None, the pauses stay whole."""
        before, after = self.before.pause, self.after.pause
        # Two pauses would merge into one that is too long, so the shorter goes. A long, deliberate pause stays, and
        # a slight filler takes little silence with it.
        spare = 0 if pause_frames is None else min(before, after, before + after - pause_frames, self.stop - self.start)
        trim = min(spare // 2, LONGEST_TRIM_FRAMES)
        early, late = (max(min(TAIL_FRAMES, (pause + 1) // 2), trim) for pause in (before, after))
        return self.start - early, self.stop + late


def find_extent(frame_levels: Floats, start: int, stop: int, taken: Mask) -> Extent:
    """Of the filler detected in these frames. The `taken` ones, in which someone else speaks, are no pause."""
    loudness = float(np.median(frame_levels[start:stop]))
    level = frame_levels - loudness
    quiet = (level < min(sound_threshold(frame_levels) - loudness, -SILENCE_DEPTH_DB)) & ~taken
    inside = min(DIP_INWARD_FRAMES, (stop - start) // 3)
    before = _edge(level[: start + inside][::-1], quiet[: start + inside][::-1], inside)
    after = _edge(level[stop - inside :], quiet[stop - inside :], inside)
    return Extent(start - before.beyond, stop + after.beyond, before, after)


def _edge(level: Floats, quiet: Mask, inside: int) -> Edge:
    """One side of a filler. The arrays run outwards from `inside` frames within it; levels are relative to its own."""
    nearest = max(0, inside - INWARD_FRAMES)
    silent = np.flatnonzero(quiet[nearest : inside + OUTWARD_FRAMES]) + nearest
    if len(silent):
        edge = int(silent[0])
        pause = int(np.append(quiet[edge:], False).argmin())
        # The closure of a "t" or "k" is silent too, but it is brief, or lies behind a burst that is the word's.
        passed = level[inside:edge]
        is_fading = (passed - np.minimum.accumulate(passed) < NEW_SOUND_DB).all()
        if edge - inside <= TAIL_FRAMES or (is_fading and pause >= SHORTEST_PAUSE):
            return Edge(edge - inside, pause, True)
    if len(level) <= inside + 1:  # the recording begins or ends here
        return Edge(len(level) - inside, 0, True)
    # The dip itself goes: a crossfade reaches one frame into the cut, and would let a sharp onset through.
    dip = int(level[:inside].argmin())
    return Edge(dip + 1 - inside, 0, bool(level[dip] < -LEAST_DIP_DB))
