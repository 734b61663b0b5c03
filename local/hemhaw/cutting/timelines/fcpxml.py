"""Final Cut Pro's XML, which has no tracks: one of ours is the storyline, and the others' clips are connected to it."""

import logging
from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from typing import NamedTuple
from xml.etree.ElementTree import Element

from hemhaw.audio.recording import Recording
from hemhaw.cutting.timelines.markup import add, document_text
from hemhaw.cutting.timelines.model import FADE_SECONDS, Clip, Fade, Timeline, Track
from hemhaw.cutting.timelines.sources import Raster, Source
from hemhaw.cutting.timelines.timecode import FrameRate

TMCD_SAMPLE_BYTES = 4
OUTPUT_CHANNELS = {-1: "L", 1: "R"}
log = logging.getLogger(__name__)


class Asset(NamedTuple):
    id: str
    format_id: str | None
    """None without a picture."""
    start_seconds: Fraction
    duration_seconds: Fraction


class Lane(NamedTuple):
    track: Track
    asset: Asset
    is_whole_asset: bool

    @property
    def has_picture(self) -> bool:
        return bool(self.track.source.video) and (self.is_whole_asset or not self.track.sound)


class Anchor(NamedTuple):
    """A clip or gap of the storyline."""

    element: Element
    position: int
    start_seconds: Fraction
    """On its own clock, on which the clips that are connected to it are placed."""


def fcpxml_text(timeline: Timeline) -> str:
    root, rate = Element("fcpxml", version="1.8"), timeline.rate
    resources = add(root, "resources")
    formats: dict[tuple[Raster, Fraction], str] = {}

    def format_id(raster: Raster, fps: Fraction) -> str:
        if (raster, fps) not in formats:
            formats[raster, fps] = _add_format(resources, raster, fps)
        return formats[raster, fps]

    sequence_format, lanes = format_id(timeline.raster, rate.fps), []
    for source, length in timeline.source_lengths.items():
        own_format = format_id(source.video.raster, source.rate.fps) if source.video else None
        asset = _add_asset(resources, source, own_format, length / rate.fps)
        lanes += _lanes(timeline.tracks_of(source), asset)
    project = add(add(add(root, "library"), "event", name="hemhaw"), "project", name=timeline.name)
    sequence = add(project, "sequence", format=sequence_format, duration=_time(timeline.length / rate.fps))
    sequence.attrib |= {"tcStart": "0s", "tcFormat": rate.timecode_format, "audioLayout": "stereo"}
    storyline, *others = sorted(lanes, key=lambda lane: not lane.has_picture)
    anchors = list(_add_storyline(add(sequence, "spine"), timeline, storyline))
    above, below = count(1), count(-1, -1)
    for lane in others:
        number = next(above if lane.has_picture else below)
        for clip, head, tail in timeline.faded_clips(lane.track):
            anchor = anchors[bisect_right(anchors, clip.position, key=lambda one: one.position) - 1]
            offset = anchor.start_seconds + (clip.position - anchor.position) / rate.fps
            _add_clip(anchor.element, rate, lane, clip, head, tail, offset).set("lane", str(number))
    return document_text(root)


def _lanes(tracks: list[Track], asset: Asset) -> list[Lane]:
    """One for all of a source's tracks, unless a mute reaches only some of them. It never reaches the picture."""
    if sound := [track for track in tracks if track.sound]:
        clips = sound[0].clips
        would_hide_picture = asset.format_id and any(clip.is_muted for clip in clips)
        if not would_hide_picture and all(track.clips == clips for track in sound):
            return [Lane(sound[0], asset, is_whole_asset=True)]
    return [Lane(track, asset, is_whole_asset=False) for track in tracks]


def _add_format(resources: Element, raster: Raster, fps: Fraction) -> str:
    element = add(resources, "format", id=f"r{len(resources) + 1}", frameDuration=_time(1 / fps))
    element.attrib |= {"width": str(raster.width), "height": str(raster.height)}
    if raster.first_field:
        element.set("fieldOrder", f"{raster.first_field} first")
    if raster.pixel_aspect != 1:
        element.attrib |= {"paspH": str(raster.pixel_aspect.numerator), "paspV": str(raster.pixel_aspect.denominator)}
    return element.attrib["id"]


def _add_asset(resources: Element, source: Source, format_id: str | None, duration_seconds: Fraction) -> Asset:
    recording, start_seconds = source.recording, source.timecode_seconds
    if start_seconds and "mp4" in recording.format and not _has_tmcd_track(recording):
        start_seconds = Fraction(0)
        log.warning(
            "%s: Final Cut Pro can't see its timecode, so the FCPXML counts from 0; for Resolve, which can, write .xml",
            recording.name,
        )
    asset = Asset(f"r{len(resources) + 1}", format_id, start_seconds, duration_seconds)
    add(
        resources,
        "asset",
        id=asset.id,
        name=source.name,
        src=source.url,
        start=_time(start_seconds),
        duration=_time(duration_seconds),
        hasVideo=int(bool(source.video)),
        format=format_id,
        hasAudio=int(bool(recording.sound)),
        audioSources=len(recording.sound) or None,
        audioChannels=recording.channels or None,
        audioRate=recording.sound[0].rate if recording.sound else None,
    )
    return asset


def _has_tmcd_track(recording: Recording) -> bool:
    """It is the only place in an MP4 or MOV file where Final Cut looks for timecode. Sony's cameras use `rtmd`.

    PyAV does not name a data track's type. But the samples of `tmcd` are bare frame numbers, and FFmpeg copies its
    timecode to the track that refers to it, or else to the file.
    """
    with recording.open() as container:
        copies = [container.metadata, *(track.metadata for track in container.streams if track.type != "data")]
        return any("timecode" in tags for tags in copies) and any(
            "timecode" in track.metadata and track.index_entries[0].size == TMCD_SAMPLE_BYTES
            for track in container.streams.data
            if len(track.index_entries)
        )


def _add_storyline(spine: Element, timeline: Timeline, lane: Lane) -> Iterator[Anchor]:
    """Gaps hold the place of a source that starts later or ends sooner than the others."""
    rate = timeline.rate

    def gap(position: int, end: int) -> Iterator[Anchor]:
        if position < end:
            times = {"offset": _time(position / rate.fps), "duration": _time((end - position) / rate.fps)}
            yield Anchor(add(spine, "gap", name="Gap", start="0s", **times), position, Fraction(0))

    yield from gap(0, lane.track.clips[0].position)
    for clip, head, tail in timeline.faded_clips(lane.track):
        element = _add_clip(spine, rate, lane, clip, head, tail, clip.position / rate.fps)
        yield Anchor(element, clip.position, lane.asset.start_seconds + clip.source_start / rate.fps)
    yield from gap(lane.track.clips[-1].end, timeline.length)


def _add_clip(
    parent: Element, rate: FrameRate, lane: Lane, clip: Clip, head: Fade | None, tail: Fade | None, offset: Fraction
) -> Element:
    source, asset, seconds = lane.track.source, lane.asset, clip.length / rate.fps
    element = add(
        parent,
        "asset-clip" if lane.is_whole_asset else "clip",
        ref=asset.id if lane.is_whole_asset else None,
        name=source.name,
        offset=_time(offset),
        start=_time(asset.start_seconds + clip.source_start / rate.fps),
        duration=_time(seconds),
        format=asset.format_id if lane.has_picture else None,
        tcFormat=source.rate.timecode_format,
        enabled=0 if clip.is_muted else None,
    )
    if lane.has_picture and source.rate.fps != rate.fps:
        add(element, "conform-rate", scaleEnabled=0)  # or Final Cut would play 24 frames a second faster to make 25
    if head or tail:
        volume = add(add(element, "adjust-volume"), "param", name="amount")
        for tag, fade in ("fadeIn", head), ("fadeOut", tail):
            if fade:
                add(volume, tag, duration=_time(min(FADE_SECONDS, seconds / 2)))
    if not lane.is_whole_asset:
        _add_component(element, lane)
    return element


def _add_component(clip: Element, lane: Lane) -> None:
    """The whole length of the asset's picture or of some of its channels, of which `clip` shows a part."""
    track, asset, start = lane.track, lane.asset, _time(lane.asset.start_seconds)
    media = {"ref": asset.id, "offset": start, "start": start, "duration": _time(asset.duration_seconds)}
    if track.sound:
        channels = ", ".join(map(str, track.channels))
        add(clip, "audio", **media, srcID=track.sound_number, srcCh=channels, outCh=OUTPUT_CHANNELS.get(track.pan))
    else:
        add(clip, "video", **media)


def _time(seconds: Fraction) -> str:
    return f"{seconds.numerator}/{seconds.denominator}s"
