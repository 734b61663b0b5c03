"""Final Cut Pro 7's XML (`xmeml`), which Premiere and Resolve import. It has a track for each channel of sound."""

import logging
from collections import defaultdict
from fractions import Fraction
from itertools import count
from typing import NamedTuple
from xml.etree.ElementTree import Element

from hemhaw.cutting.timelines.markup import add, add_fields, document_text
from hemhaw.cutting.timelines.model import Clip, Fade, Timeline, Track
from hemhaw.cutting.timelines.sources import Raster, Source
from hemhaw.cutting.timelines.timecode import FrameRate
from hemhaw.errors import HemhawError

SEQUENCE_SAMPLE_RATE = 48000
FADE_FRAMES = 1  # either side of a join, which is the least that the format can say
SET_BY_TRANSITION = -1
# The format knows the shapes of pixels only by name. Each row has a name, whether the picture is anamorphic, the
# picture's heights and the pixel's aspect ratio, of which standards and cameras differ by a few percent.
PIXEL_SHAPES = (
    ("NTSC-601", False, (480, 486), 10 / 11),
    ("NTSC-601", True, (480, 486), 40 / 33),
    ("PAL-601", False, (576,), 12 / 11),
    ("PAL-601", True, (576,), 16 / 11),
    ("HD-(960x720)", False, (720,), 4 / 3),
    ("HD-(1280x1080)", False, (1080,), 3 / 2),
    ("HD-(1440x1080)", False, (1080,), 4 / 3),
)
PIXEL_ASPECT_TOLERANCE = 0.03
log = logging.getLogger(__name__)


class Item(NamedTuple):
    element: Element
    media_type: str
    track_number: int
    clip_number: int
    is_stereo: bool


def xmeml_text(timeline: Timeline) -> str:
    rate, raster = timeline.rate, timeline.raster
    if not rate.has_timecode:
        raise HemhawError(f"Premiere's XML can't hold {rate} frames a second; choose another --frame-rate")
    if not _pixel_shape(raster):
        raster = raster._replace(width=2 * round(raster.width * raster.pixel_aspect / 2), pixel_aspect=Fraction(1))
    root = Element("xmeml", version="4")
    sequence = add(root, "sequence", id="sequence-1", explodedTracks="true")
    _add_rate(add_fields(sequence, name=timeline.name, duration=timeline.length), rate)
    _add_timecode(sequence, rate, 0)
    media = add(sequence, "media")
    video, audio = add(media, "video"), add(media, "audio")
    _add_picture_format(add(video, "format"), raster, rate)
    _add_sound_format(add(add_fields(audio, numOutputChannels=2), "format"), SEQUENCE_SAMPLE_RATE)
    writer = _TrackWriter(timeline)
    for number, track in enumerate((track for track in timeline.tracks if not track.sound), 1):
        writer.add_track(video, track, number, 1)
    channels = ((track, channel) for track in timeline.tracks for channel in track.source_channels)
    for number, (track, channel) in enumerate(channels, 1):
        writer.add_track(audio, track, number, channel)
    writer.add_links()
    return document_text(root)


class _TrackWriter:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._clip_numbers = count(1)
        self._file_ids: dict[Source, str] = {}
        self._linked: dict[tuple[object, ...], list[Item]] = defaultdict(list)

    def add_track(self, parent: Element, track: Track, number: int, source_channel: int) -> None:
        element, source, rate = add(parent, "track"), track.source, self._timeline.rate
        is_stereo, pan = len(track.channels) == 2, track.pan
        if is_stereo:  # Premiere joins the two tracks again by these attributes, and other editors go by the pan
            side = track.source_channels.index(source_channel)
            element.attrib |= {"currentExplodedTrackIndex": str(side), "totalExplodedTrackCount": "2"}
            element.set("premiereTrackType", "Stereo")
            pan = 2 * side - 1
        # A picture moves with all of its sound, and without one, a stereo pair moves together.
        group = (source,) if source.video else (source, *track.source_channels)
        for clip_number, (clip, *fades) in enumerate(self._timeline.faded_clips(track), 1):
            head, tail = (fade if fade and fade.max_length >= FADE_FRAMES else None for fade in fades)
            if head and not head.is_crossfade:
                _add_transition(element, rate, clip.position, clip.position + FADE_FRAMES, "start-black")
            item = self._add_item(element, source, clip, head, tail)
            add_fields(add(item, "sourcetrack"), mediatype=parent.tag, trackindex=source_channel)
            if track.sound:
                item.set("premiereChannelType", "stereo" if is_stereo else "mono")
            if pan:
                _add_pan(item, pan)
            if tail and tail.is_crossfade:
                _add_transition(element, rate, clip.end - FADE_FRAMES, clip.end + FADE_FRAMES, "center")
            elif tail:
                _add_transition(element, rate, clip.end - FADE_FRAMES, clip.end, "end-black")
            self._linked[*group, clip.position].append(Item(item, parent.tag, number, clip_number, is_stereo))
        add_fields(element, enabled=True, locked=False)
        if pan:
            add_fields(element, outputchannelindex=1 if pan < 0 else 2)

    def _add_item(self, track: Element, source: Source, clip: Clip, head: Fade | None, tail: Fade | None) -> Element:
        """Its times are in the sequence's frames. The source's range takes in all that a crossfade plays."""
        lead_in, lead_out = (FADE_FRAMES if fade and fade.is_crossfade else 0 for fade in (head, tail))
        length, rate = self._timeline.source_lengths[source], self._timeline.rate
        item = add(track, "clipitem", id=f"clipitem-{next(self._clip_numbers)}")
        _add_rate(add_fields(item, name=source.name, enabled=not clip.is_muted, duration=length), rate)
        add_fields(
            item, start=SET_BY_TRANSITION if head else clip.position, end=SET_BY_TRANSITION if tail else clip.end
        )
        add_fields(item, **{"in": clip.source_start - lead_in, "out": clip.source_start + clip.length + lead_out})
        is_described = source in self._file_ids
        file = add(item, "file", id=self._file_ids.setdefault(source, f"file-{len(self._file_ids) + 1}"))
        if not is_described:
            _describe_file(file, source, round(length / rate.fps * source.rate.fps))
        return item

    def add_links(self) -> None:
        for items in (items for items in self._linked.values() if len(items) > 1):
            links = Element("links")
            for item in items:
                link = add_fields(add(links, "link"), linkclipref=item.element.get("id"), mediatype=item.media_type)
                add_fields(link, trackindex=item.track_number, clipindex=item.clip_number)
                if item.is_stereo:
                    add_fields(link, groupindex=1)
            for item in items:
                item.element.extend(links)


def _describe_file(file: Element, source: Source, frames: int) -> None:
    rate = source.rate
    add_fields(file, name=source.name, pathurl=source.url.replace("file:///", "file://localhost/", 1), duration=frames)
    _add_rate(file, rate)
    _add_timecode(file, rate, rate.whole_frames(source.timecode_seconds) % rate.frames_per_day)
    media = add(file, "media")
    if source.video:
        raster = source.video.raster
        _add_picture_format(add(media, "video"), raster, rate)
        if not _pixel_shape(raster):
            message = "%s: Premiere's XML has no name for pixels of aspect %s, so check the picture's shape there"
            log.warning(message, source.recording.name, raster.pixel_aspect)
    for sound in source.recording.sound:
        audio = add(media, "audio")
        _add_sound_format(audio, sound.rate)
        add_fields(audio, channelcount=sound.channels)


def _add_rate(parent: Element, rate: FrameRate) -> None:
    add_fields(add(parent, "rate"), timebase=rate.nominal, ntsc=rate.is_ntsc)


def _add_timecode(parent: Element, rate: FrameRate, frame: int) -> None:
    timecode = add(parent, "timecode")
    _add_rate(timecode, rate)
    add_fields(timecode, string=rate.timecode(frame), frame=frame, displayformat=rate.timecode_format)


def _add_picture_format(parent: Element, raster: Raster, rate: FrameRate) -> None:
    element = add(parent, "samplecharacteristics")
    _add_rate(element, rate)
    add_fields(element, width=raster.width, height=raster.height, **_pixel_shape(raster))
    add_fields(element, fielddominance=raster.first_field or "none")


def _pixel_shape(raster: Raster) -> dict[str, object]:
    """Empty if the format has no name for it."""
    for name, is_anamorphic, heights, aspect in (("square", False, (raster.height,), 1.0), *PIXEL_SHAPES):
        if raster.height in heights and abs(raster.pixel_aspect / aspect - 1) < PIXEL_ASPECT_TOLERANCE:
            return {"anamorphic": is_anamorphic, "pixelaspectratio": name}
    return {}


def _add_sound_format(parent: Element, sample_rate: int) -> None:
    add_fields(add(parent, "samplecharacteristics"), depth=16, samplerate=sample_rate)


def _add_transition(track: Element, rate: FrameRate, start: int, end: int, alignment: str) -> None:
    transition = add_fields(add(track, "transitionitem"), start=start, end=end, alignment=alignment)
    _add_rate(transition, rate)
    _add_effect(transition, "Cross Fade (+3dB)", "KGAudioTransCrossFade3dB", "transition")


def _add_pan(item: Element, pan: int) -> None:
    effect = _add_effect(add(item, "filter"), "Audio Pan", "audiopan", "audiopan")
    add_fields(add(effect, "parameter"), parameterid="pan", name="Pan", valuemin=-1, valuemax=1, value=pan)


def _add_effect(parent: Element, name: str, effect_id: str, effect_type: str) -> Element:
    return add_fields(add(parent, "effect"), name=name, effectid=effect_id, effecttype=effect_type, mediatype="audio")
