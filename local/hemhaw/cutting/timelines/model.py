"""Tracks of clips, as every format needs them. Times are whole ticks: frames, or for Reaper samples."""

import logging
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.recording import SoundTrack
from hemhaw.cutting.edits import END_SECONDS, Edit, muted_stretches, stretches
from hemhaw.cutting.production import Member
from hemhaw.cutting.timelines.sources import Raster, Source, describe_sources
from hemhaw.cutting.timelines.timecode import SLACK_FRAMES, FrameRate
from hemhaw.errors import HemhawError

FADE_SECONDS = Fraction(1, 100)  # either side of a join, as in a rendered file
NOTABLE_LOSS_SECONDS = 0.1
log = logging.getLogger(__name__)


class Clip(NamedTuple):
    position: int
    """In the sequence."""
    source_start: int
    """Counted from the start of its source."""
    length: int
    is_muted: bool = False

    @property
    def end(self) -> int:
        return self.position + self.length


class Fade(NamedTuple):
    max_length: int
    """On its clip's side of the join. It leaves room for the fade at the clip's other end."""
    is_crossfade: bool


class Track(NamedTuple):
    source: Source
    clips: list[Clip]
    sound: SoundTrack | None = None
    """None for the picture."""
    channels: tuple[int, ...] = ()
    """Counted from 1 within `sound`: a stereo pair, or one channel."""

    @property
    def sound_number(self) -> int:
        """Among the file's sound tracks, counted from 1, and 0 for the picture."""
        return self.source.recording.sound.index(self.sound) + 1 if self.sound else 0

    @property
    def source_channels(self) -> list[int]:
        """Counted from 1 through all of the file's tracks."""
        return [self.sound.first_channel + channel for channel in self.channels] if self.sound else []

    @property
    def pan(self) -> int:
        """-1 and 1 for the halves of a stereo pair that had to be parted, and otherwise 0."""
        is_half = self.sound and self.sound.channels == 2 and len(self.channels) == 1
        return 2 * self.channels[0] - 3 if is_half else 0


@dataclass(frozen=True)
class Timeline:
    rate: FrameRate
    """Of its ticks."""
    source_lengths: dict[Source, int]
    tracks: list[Track]
    """Source by source, each with its picture first."""

    @property
    def sources(self) -> list[Source]:
        return list(self.source_lengths)

    @property
    def name(self) -> str:
        return self.sources[0].name

    @property
    def length(self) -> int:
        return max(track.clips[-1].end for track in self.tracks)

    @property
    def raster(self) -> Raster:
        return next((source.video.raster for source in self.sources if source.video), Raster())

    def tracks_of(self, source: Source) -> list[Track]:
        return [track for track in self.tracks if track.source is source]

    def faded_clips(self, track: Track) -> Iterator[tuple[Clip, Fade | None, Fade | None]]:
        """Each clip, with the fades at its head and tail. Sound fades wherever a cut or a mute interrupts it."""

        def fade(clip: Clip, neighbour: Clip | None, is_interrupted: bool) -> Fade | None:
            if clip.is_muted or not track.sound or not is_interrupted:
                return None
            if neighbour and not neighbour.is_muted:
                return Fade(min(clip.length, neighbour.length) // 2, is_crossfade=True)
            return Fade(clip.length // 2, is_crossfade=False)

        source_length = self.source_lengths[track.source]
        for before, clip, after in zip([None, *track.clips], track.clips, [*track.clips[1:], None], strict=False):
            head = fade(clip, before, clip.source_start > 0)
            yield clip, head, fade(clip, after, clip.source_start + clip.length < source_length)


class _Grid(NamedTuple):
    rate: FrameRate
    origin_seconds: float = 0.0
    """Where tick 0 lies on the player's clock."""
    slack: float = SLACK_FRAMES
    """How far, in ticks, an edit may reach past its own edge. A half rounds it to the nearest tick."""

    def nearest(self, seconds: float) -> int:
        return round((seconds - self.origin_seconds) * self.rate.fps)

    def inside(self, edited: Floats, duration: float) -> Floats:
        """(count, 2): the whole ticks inside each stretch that has any. One at either end takes all the rest."""
        ticks = (edited - self.origin_seconds) * float(self.rate.fps)
        starts = np.where(edited[:, 0] <= 0, -np.inf, np.ceil(ticks[:, 0] - self.slack))
        ends = np.where(edited[:, 1] >= duration - END_SECONDS, np.inf, np.floor(ticks[:, 1] + self.slack))
        return np.asarray(np.column_stack([starts, ends])[starts < ends])

    def edges_inside(self, edited: Floats, duration: float) -> list[float]:
        """The same, as starts and ends in turn."""
        edges, counts = np.unique(self.inside(edited, duration), return_counts=True)
        return list(edges[counts == 1].tolist())  # stretches that now touch are one


class _Extent(NamedTuple):
    """Where a source lies on the grid."""

    first: int
    picture_stop: int
    stop: int


def frame_timeline(members: Sequence[Member], edits: Sequence[Edit], chosen_fps: Fraction | None) -> Timeline:
    """Editors cut on frames, so each cut and mute shrinks to the whole frames inside it, and never reaches further."""
    sources, rate = describe_sources(members, chosen_fps)
    grid = _Grid(rate)
    if video := next((source.video for source in sources if source.video), None):
        grid = _Grid(rate, video.start_seconds - float(grid.nearest(video.start_seconds) / rate.fps))
    extents = {}
    for source in sources:
        # Editors count a file's frames, and its timecode, from its first picture.
        start, end = (source.video.start_seconds, source.video.end_seconds) if source.video else (0.0, 0.0)
        if start > NOTABLE_LOSS_SECONDS:
            log.warning("%s: the timeline leaves out the %.2f s before its first picture", source.recording.name, start)
        first, picture_frames = grid.nearest(start), round((end - start) * rate.fps)
        frames = max(picture_frames, rate.whole_frames(source.member.sound_seconds - start))
        extents[source] = _Extent(first, first + picture_frames, first + frames)
    edited, duration = np.r_[stretches(edits, "cut"), stretches(edits, "mute")], max(one.duration for one in members)
    if too_short := len(edited) - len(grid.inside(edited, duration)):
        log.warning("the timeline leaves out %d of the cuts and mutes, which hold no whole frame", too_short)
    return _timeline(extents, edits, grid)


def sample_timeline(members: Sequence[Member], edits: Sequence[Edit]) -> Timeline:
    """On the samples of the highest rate among the members."""
    sample_rate = max(track.rate for member in members for track in member.recording.sound)
    grid = _Grid(FrameRate(Fraction(sample_rate)), slack=0.5)
    extents = {}
    for source in describe_sources(members, None)[0]:
        stop = grid.nearest(source.member.duration)
        extents[source] = _Extent(0, stop, stop)
    return _timeline(extents, edits, grid)


def _timeline(extents: dict[Source, _Extent], edits: Sequence[Edit], grid: _Grid) -> Timeline:
    duration = max(source.member.duration for source in extents)
    cuts = grid.edges_inside(stretches(edits, "cut"), duration)
    sequence_start = min(extent.first for extent in extents.values())
    tracks = []
    for source, (first, picture_stop, stop) in extents.items():
        member = source.member
        position = sum(end - start for start, end in _kept_spans(sequence_start, first, cuts))
        if source.video:
            tracks.append(Track(source, _clips(position, first, picture_stop, cuts)))
        for sound in source.recording.sound:
            clips = {}
            for channel in range(1, sound.channels + 1):
                muted = muted_stretches(edits, member.name, sound.first_channel + channel)
                clips[channel] = _clips(position, first, stop, cuts, grid.edges_inside(muted, member.duration))
            if sound.channels == 2 and clips[1] == clips[2]:
                tracks.append(Track(source, clips[1], sound, (1, 2)))
            else:
                tracks += [Track(source, own, sound, (channel,)) for channel, own in clips.items()]
    if not (tracks := [track for track in tracks if track.clips]):
        raise HemhawError(f"{next(iter(extents)).recording.name}: the cuts leave not even a frame of it")
    return Timeline(grid.rate, {source: extent.stop - extent.first for source, extent in extents.items()}, tracks)


def _clips(position: int, first: int, stop: int, cuts: Sequence[float], mutes: Sequence[float] = ()) -> list[Clip]:
    """End to end from `position`, for a source that lies from tick `first` to `stop`."""
    clips = []
    for kept_start, kept_end in _kept_spans(first, stop, cuts):
        for start, end, is_muted in _divided(kept_start, kept_end, mutes):
            clips.append(Clip(position, start - first, end - start, is_muted))
            position += end - start
    return clips


def _kept_spans(first: int, stop: int, cuts: Sequence[float]) -> list[tuple[int, int]]:
    return [(start, end) for start, end, is_cut in _divided(first, stop, cuts) if not is_cut]


def _divided(first: int, stop: int, edges: Sequence[float]) -> Iterator[tuple[int, int, bool]]:
    """The parts of a span, and whether each lies in one of the stretches whose starts and ends are `edges`."""
    passed = bisect_right(edges, first)
    inner = map(int, edges[passed : bisect_right(edges, stop)])
    for count, (start, end) in enumerate(pairwise([first, *inner, stop]), passed):
        if start < end:
            yield start, end, count % 2 == 1
