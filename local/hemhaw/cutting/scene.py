"""What each channel of a production holds around one filler."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats, Mask
from hemhaw.audio.activity import FRAMES_PER_SECOND, frames_between
from hemhaw.cutting.crosstalk import INAUDIBLE_DB, follows, guarded, is_mixed_into, other_voices
from hemhaw.cutting.edges import find_extent
from hemhaw.cutting.meter import Meter
from hemhaw.formats.spans import Span

CONTEXT_SECONDS = 15  # either side of a filler: enough to hold both speech and a pause
SHORTEST_FRAMES = 3
MOST_OF = 0.6  # of a filler's length
AS_LOUD_DB = 12  # a channel that has the filler at most this far under its own channel's level would be heard too
DRONE_DB = 15  # and one that never falls this far under that level is not quiet, whatever it holds
DRONE_FRAMES = 200  # either side of the filler
SHARED_SHARE = 0.05  # a channel with other sounds for this much of the context is someone else's too
MIX_EVIDENCE_FRAMES = 200  # for less, one person may just be talking through another


class Find(NamedTuple):
    """A filler, and the channel of the production on which it was heard, if that is known."""

    span: Span
    channel: int | None = None

    def overlap_seconds(self, other: "Find") -> float:
        return min(self.span.end, other.span.end) - max(self.span.start, other.span.start)


class Scene:
    """Frames count from `first`, and masks have an entry for each channel."""

    def __init__(self, meter: Meter, find: Find, overlapping: Sequence[Find]) -> None:
        frames, context = frames_between(*find.span[:2]), CONTEXT_SECONDS * FRAMES_PER_SECOND
        self.first = max(0, frames.start - context)
        self.levels = meter.levels(self.first, frames.stop + context)
        self.frames = self._frames(find.span)
        self.own = find.channel or 0
        self.unmixed: Find | None = None
        """If its channel is a mix, the same filler on the track that went into that."""
        self.is_too_short = self.frames.stop - self.frames.start < SHORTEST_FRAMES
        if self.is_too_short:
            return
        loudness = np.median(self.levels[:, self.frames], axis=1)
        near = self.levels[:, max(0, self.frames.start - DRONE_FRAMES) : self.frames.stop + DRONE_FRAMES]
        floors = np.percentile(near, 10, axis=1)
        self.music: Mask = meter.music.sounds(*find.span[:2]) & (near.max(axis=1) > near.max() - INAUDIBLE_DB)
        if find.channel is None:
            self.own = self._likeliest_channel(loudness, floors)
        twins = [one for one in overlapping if one.overlap_seconds(find) > MOST_OF * find.span.duration]
        self.unmixed = next((one for one in twins if self._is_in_own_mix(one.channel, loudness)), None)
        self.voices = other_voices(self.levels, self.own)
        """(channels, frames): where each holds more than the filler's own channel explains."""
        is_audible = (loudness > loudness[self.own] - AS_LOUD_DB) & ~self.voices[:, self.frames].any(axis=1)
        is_shared = (self.voices.mean(axis=1) > SHARED_SHARE) & ~self.music[self.own]
        for theirs in self._speaking_levels(~self.music):
            is_mix = np.array([is_mixed_into(theirs, levels) for levels in self.levels])
            is_shared |= is_mix & ~is_mix[self.own]
        self.alike: Mask = is_audible & ~is_shared & follows(self.levels, self.own)
        """The channels that hold the same sound as the filler's own, which is one of them."""
        self.is_bed: Mask = self.music | (
            floors > np.maximum(loudness[self.own] - DRONE_DB, floors[self.own] + DRONE_DB)
        )
        self.extent = find_extent(
            self.levels[self.own], self.frames.start, self.frames.stop, taken := guarded(self.voices)
        )
        self.is_alone = not taken[self.extent.start : self.extent.stop].any() and not (self.is_bed & ~self.alike).any()
        is_twin = np.isin(np.arange(len(loudness)), [one.channel or 0 for one in twins])
        self.carriers: Mask = self.alike | (is_audible & is_twin & (self.is_alone | ~(is_shared | self.is_bed)))
        """Those on which a mute takes away the filler, and nothing else."""
        if not self.is_alone:
            taken = guarded(self.voices[self.carriers])
            self.extent = find_extent(self.levels[self.own], self.frames.start, self.frames.stop, taken)
        self._is_heard = loudness > loudness[self.own] - AS_LOUD_DB

    def _frames(self, span: Span) -> slice:
        frames = frames_between(span.start, span.end)
        return slice(max(frames.start - self.first, 0), min(frames.stop - self.first, self.levels.shape[1]))

    def _likeliest_channel(self, loudness: Floats, floors: Floats) -> int:
        """The loudest, unless that holds music, and another without music has a sound here."""
        is_speech = ~self.music & (loudness > floors + DRONE_DB)
        return int(np.where(is_speech, loudness, -np.inf).argmax() if is_speech.any() else loudness.argmax())

    def _speaking_levels(self, among: Mask) -> Floats:
        """Of the channels on which someone else speaks during the filler."""
        return np.asarray(self.levels[self.voices[:, self.frames].any(axis=1) & among])

    def _is_in_own_mix(self, channel: int | None, loudness: Floats) -> bool:
        if channel is None or loudness[channel] < loudness[self.own] - AS_LOUD_DB / 2:
            return False
        theirs, mine = self.levels[channel], self.levels[self.own]
        return is_mixed_into(theirs, mine) and not is_mixed_into(mine, theirs)

    @property
    def holds_others(self) -> bool:
        """Whether its channel is a mix with someone in it who speaks during the filler."""
        speaking = self._speaking_levels(~self.is_bed)
        return any(is_mixed_into(theirs, self.levels[self.own], MIX_EVIDENCE_FRAMES) for theirs in speaking)

    @property
    def has_rival(self) -> bool:
        """Whether the filler could as well be on another channel, which sounds for most of its length."""
        return bool((self.voices[~self.is_bed, self.frames].mean(axis=1) > MOST_OF).any())

    def explains(self, other: Find, is_muted_apart: bool) -> bool:
        """Whether another channel's find is this filler, and needs no edit of its own."""
        if self.is_too_short or other.channel is None or self.voices[other.channel, self._frames(other.span)].any():
            return False
        return not is_muted_apart or bool(self.carriers[other.channel] or not self._is_heard[other.channel])
