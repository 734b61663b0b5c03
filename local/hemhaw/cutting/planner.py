"""What becomes of each filler: it is cut from all tracks, muted on its own, or kept."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats, Mask
from hemhaw.audio.activity import FRAMES_PER_SECOND, frames_between
from hemhaw.cutting.crosstalk import follows, guarded, other_voices
from hemhaw.cutting.edges import find_extent
from hemhaw.cutting.edits import Edit
from hemhaw.cutting.production import Production
from hemhaw.formats.labels.orders import Action, Reason
from hemhaw.formats.spans import Span

CONTEXT_SECONDS = 15  # either side of a filler: enough to hold both speech and a pause
ADJOINING_SECONDS = 0.06  # fillers this close are one
APART_SECONDS = 2.0  # the edits of fillers this far apart leave over a second untouched between them
SHORTEST_FRAMES = 3
MOST_OF = 0.6  # of a filler's length
AS_LOUD_DB = 12  # a channel that has the filler at most this far under its own channel's level would be heard too
DRONE_DB = 15  # and one that never falls this far under that level is not quiet, whatever it holds
DRONE_FRAMES = 200  # either side of the filler


class Find(NamedTuple):
    """A filler, and the channel of the production on which it was heard, if that is known."""

    span: Span
    channel: int | None = None


def clusters(finds: Iterable[Find]) -> list[list[Find]]:
    """In order of time, the groups of fillers that can be planned apart."""
    groups: list[list[Find]] = []
    reach = -np.inf
    for find in sorted(finds, key=lambda find: find.span):
        if find.span.start > reach + APART_SECONDS:
            groups.append([])
        groups[-1].append(find)
        reach = max(reach, find.span.end)
    return groups


def _joined(finds: Iterable[Find]) -> list[Find]:
    joined: list[Find] = []
    latest: dict[int | None, int] = {}
    for span, channel in finds:
        if channel in latest and span.start <= (last := joined[latest[channel]].span).end + ADJOINING_SECONDS:
            joined[latest[channel]] = Find(last._replace(end=max(last.end, span.end)), channel)
        else:
            latest[channel] = len(joined)
            joined.append(Find(span, channel))
    return joined


def _overlap_seconds(one: Span, other: Span) -> float:
    return min(one.end, other.end) - max(one.start, other.start)


@dataclass(frozen=True)
class Planner:
    production: Production
    pause_seconds: float
    """The silence to leave at a join."""
    mute: bool
    over_music: bool

    def plan(self, finds: Iterable[Find]) -> list[Edit]:
        return sorted(edit for cluster in clusters(finds) for edit in self._plan_cluster(_joined(cluster)))

    def _plan_cluster(self, finds: list[Find]) -> Iterator[Edit]:
        """A filler is often found on several channels. The loudest is its own, and the others' finds go with it."""
        waiting = dict.fromkeys(sorted(finds, key=self._loudness, reverse=True) if finds[1:] else finds)
        while waiting:
            del waiting[find := next(iter(waiting))]
            overlapping = [one for one in waiting if _overlap_seconds(one.span, find.span) > 0]
            scene = _Scene(self.production, find, overlapping)
            for other in filter(scene.explains, overlapping):
                del waiting[other]
            yield from self._edits(scene, find)

    def _loudness(self, find: Find) -> float:
        frames = frames_between(*find.span[:2])
        heard = self.production.levels(frames.start, frames.stop)[find.channel or 0]
        return float(np.median(heard)) if len(heard) else -np.inf

    def _edits(self, scene: "_Scene", find: Find) -> list[Edit]:
        filler, members = find.span, list(zip(self.production.members, self.production.channel_ranges(), strict=True))
        name = next(member.name for member, channels in members if scene.own in channels)

        def edit(frames: tuple[int, int], action: Action, recording: str, channels: tuple[int, ...] = ()) -> Edit:
            start, end = ((scene.first + frame) / FRAMES_PER_SECOND for frame in frames)
            return Edit(start, end, action, filler.label, filler.confidence, recording if members[1:] else "", channels)

        def kept(reason: str) -> list[Edit]:
            listed = edit((0, 0), "keep", name)
            return [listed._replace(start=filler.start, end=filler.end, note=f"{filler.label} ({reason})".strip())]

        if scene.stop - scene.start < SHORTEST_FRAMES:
            return kept(Reason.TOO_SHORT)
        if scene.music[scene.alike].any() and not self.over_music:
            return kept(Reason.MUSIC)
        own_levels, taken = scene.levels[scene.own], guarded(scene.voices)
        extent = find_extent(own_levels, scene.start, scene.stop, taken)
        is_alone = not taken[extent.start : extent.stop].any() and not (scene.is_bed & ~scene.alike).any()
        if not is_alone:
            if find.channel is None and scene.has_rival:
                return kept(Reason.OTHER_SPEECH)
            extent = find_extent(own_levels, scene.start, scene.stop, guarded(scene.voices[scene.carriers]))
        if not extent.is_clear:
            return kept(Reason.NO_GAP)
        if is_alone and not self.mute:
            return [edit(extent.with_silence(round(self.pause_seconds * FRAMES_PER_SECOND)), "cut", name)]
        mutes = []
        for member, channels in members:
            if (carriers := scene.carriers[channels]).any():
                numbers = () if is_alone or carriers.all() else tuple((np.flatnonzero(carriers) + 1).tolist())
                mutes.append(edit(extent.with_silence(None), "mute", member.name, numbers))
        return mutes


class _Scene:
    """What each channel holds around one filler. Frames count from `first`; masks are by channel."""

    def __init__(self, production: Production, find: Find, overlapping: Sequence[Find]) -> None:
        frames, context = frames_between(*find.span[:2]), CONTEXT_SECONDS * FRAMES_PER_SECOND
        self.first = max(0, frames.start - context)
        self.levels = production.levels(self.first, frames.stop + context)
        self.start, self.stop = self._frames(find.span).start, min(self._frames(find.span).stop, self.levels.shape[1])
        self.own, self.twins = find.channel or 0, []
        self.voices = np.zeros(self.levels.shape, bool)
        if self.stop - self.start < SHORTEST_FRAMES:
            return
        loudness = np.median(self.levels[:, self.start : self.stop], axis=1)
        self.music = production.music.sounds(find.span.start, find.span.end)
        floors = np.percentile(self.levels[:, max(0, self.start - DRONE_FRAMES) : self.stop + DRONE_FRAMES], 10, axis=1)
        if find.channel is None:
            self.own = self._likeliest_channel(loudness, floors)
        self.twins = [
            one for one in overlapping if _overlap_seconds(one.span, find.span) > MOST_OF * find.span.duration
        ]
        is_twin = np.isin(np.arange(len(loudness)), [one.channel or 0 for one in self.twins])
        self.voices = other_voices(self.levels, self.own)
        for twin in self.twins:  # someone else's filler at the same time is no speech to protect
            self.voices[twin.channel, self._frames(twin.span)] = False
        is_audible = (loudness > loudness[self.own] - AS_LOUD_DB) & ~self.voices[:, self.start : self.stop].any(axis=1)
        self.alike: Mask = is_audible & follows(self.levels, self.own)
        """The channels that hold the same sound as the filler's own, which is one of them."""
        is_drone = floors > np.maximum(loudness[self.own] - DRONE_DB, floors[self.own] + DRONE_DB)
        self.is_bed: Mask = self.music | is_drone
        self.carriers: Mask = self.alike | (is_audible & is_twin & ~self.is_bed)
        """Those on which the filler must be muted if it is not to be heard."""

    def _frames(self, span: Span) -> slice:
        frames = frames_between(span.start, span.end)
        return slice(max(frames.start - self.first, 0), frames.stop - self.first)

    def _likeliest_channel(self, loudness: Floats, floors: Floats) -> int:
        """The loudest, unless that holds music, and another without music has a sound here."""
        is_speech = ~self.music & (loudness > floors + DRONE_DB)
        return int(np.where(is_speech, loudness, -np.inf).argmax() if is_speech.any() else loudness.argmax())

    @property
    def has_rival(self) -> bool:
        """Whether the filler could as well be on another channel, which sounds for most of its length."""
        return bool((self.voices[~self.is_bed, self.start : self.stop].mean(axis=1) > MOST_OF).any())

    def explains(self, other: Find) -> bool:
        return other in self.twins or not self.voices[other.channel, self._frames(other.span)].any()
