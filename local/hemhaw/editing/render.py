"""Writing the edited recording."""

import heapq
import logging
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.stream import Disposition

from hemhaw.arrays import Floats
from hemhaw.audio.containers import open_media
from hemhaw.editing.edits import Edit, output_times, pieces, stretches
from hemhaw.editing.encoders import FORMATS, Format, add_picture, add_sound, in_colours_of, lasting_tags
from hemhaw.editing.media import Clock, frame_rate, moving_picture, sound_clock, sound_tracks, track_blocks
from hemhaw.editing.picture import follow_cuts
from hemhaw.editing.splice import splice
from hemhaw.errors import HemhawError
from hemhaw.formats.safe_output import writing

log = logging.getLogger(__name__)

Packets: TypeAlias = "Iterator[av.Packet[Any]]"
WITH_COVERS = ("mp3", "flac", "mp4")
NOTABLE_GAP = 0.2  # seconds


def render(media: Path, path: Path, edits: Sequence[Edit], duration: float, force: bool) -> None:
    format = FORMATS[path.suffix.lower()]
    options = {"rf64": "auto"} if format.muxer == "wav" else {}  # for more than 4 GB
    try:
        with (
            open_media(media) as source,
            writing(path, force) as file,
            av.open(file, "w", format.muxer, container_options=options) as output,
        ):
            tracks, delay = [], 0.0
            if format.picture and (picture := moving_picture(source)):
                packets, delay = _picture_packets(picture, output, format, sound_clock(media), edits)
                tracks.append(packets)
            for sound in sound_tracks(source)[: None if format.holds_tracks else 1]:
                # Each track reads the file for itself, so that none waits in memory for another.
                blocks = track_blocks(media, sound.index, sound.rate, duration)
                blocks = splice(blocks, sound.rate, pieces(edits, duration), duration)
                tracks.append(_sound_packets(blocks, add_sound(output, format, sound), sound.rate, delay))
            if format.muxer in WITH_COVERS:
                tracks.append(_cover_packets(media, output))
            _carry_over(source, output, edits)
            _name_lost_tracks(source, output, path)
            for packet in heapq.merge(*tracks, key=lambda one: (one.pts or 0) * (one.time_base or 0)):
                output.mux(packet)
    except (av.FFmpegError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise HemhawError(f"can't write {path} from {media} ({cause}); .wav and .mkv hold the most") from None


def _sound_packets(blocks: Iterable[Floats], stream: av.AudioStream, rate: int, delay: float) -> Packets:
    position = round(delay * rate)
    for block in (block for block in blocks if len(block)):
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block).reshape(1, -1), "dbl", stream.layout.name)
        frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
        position += len(block)
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _picture_packets(
    source: av.VideoStream, output: OutputContainer, format: Format, clock: Clock, edits: Sequence[Edit]
) -> tuple[Packets, float]:
    """The packets, and the second of the output at which the sound starts."""
    container, cuts = source.container, stretches(edits, "cut")
    assert isinstance(container, InputContainer)
    if not source.codec_context:
        raise ValueError("there is no decoder for its picture")
    fits = format.muxer in container.format.name.split(",") and source.codec.canonical_name in output.supported_codecs
    if fits and not len(cuts) and len(clock.counted) == 1:
        return _copied(container.demux(source), _twin(source, output)), float(clock.stamped[0])
    if (gaps := np.diff(clock.stamped - clock.counted)).max(initial=0) > NOTABLE_GAP:
        log.warning("the sound track has gaps; the %.1f s of picture in them are left out", gaps[gaps > 0].sum())
    source.thread_type = "AUTO"
    frames = container.decode(source)
    if (first := next(frames, None)) is None:
        raise ValueError("its video track has no pictures")
    stream, rate = add_picture(output, format, source, first), frame_rate(source)
    # Whole frames before the first, so that the picture stays on its grid if the sound starts earlier.
    begins = clock.to_counted(first.time or 0.0)
    origin = begins - max(0, round(begins * rate)) / float(rate)
    kept = (in_colours_of(stream, frame) for frame in follow_cuts(chain([first], frames), rate, clock, cuts, origin))
    return (packet for frame in chain(kept, [None]) for packet in stream.encode(frame)), -origin


def _twin(source: av.VideoStream, output: OutputContainer) -> av.VideoStream:
    stream = output.add_stream_from_template(source, opaque=True)
    stream.disposition = source.disposition
    stream.metadata.update(source.metadata)
    return stream


def _copied(packets: Packets, stream: av.VideoStream) -> Packets:
    for packet in packets:
        if packet.size:
            packet.stream = stream
            yield packet


def _cover_packets(media: Path, output: OutputContainer) -> Packets:
    packets: list[av.Packet[Any]] = []
    with open_media(media) as container:
        covers = [one for one in container.streams.video if one.disposition & Disposition.attached_pic]
        for cover in covers[:1]:
            packet = next(container.demux(cover))
            packet.pts = packet.dts = 0
            packets += _copied(iter([packet]), _twin(cover, output))
    return iter(packets)


def _carry_over(source: InputContainer, output: OutputContainer, edits: Sequence[Edit]) -> None:
    """The tags, and the chapters at their new times."""
    output.metadata.update(lasting_tags(source.metadata))
    chapters = source.chapters()
    for chapter in chapters:
        unit = float(chapter["time_base"] or 1)
        times = output_times(np.array([chapter["start"], chapter["end"]]) * unit, edits)
        chapter["start"], chapter["end"] = (round(time / unit) for time in times)
    output.set_chapters(chapters)


def _name_lost_tracks(source: InputContainer, output: OutputContainer, path: Path) -> None:
    for kind in ("audio", "video", "subtitle"):
        had, has = (sum(stream.type == kind for stream in one.streams) for one in (source, output))
        if has < had:
            log.warning("%s leaves out %d of the input's %d %s tracks", path, had - has, had, kind)
