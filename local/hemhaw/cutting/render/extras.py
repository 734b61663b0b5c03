"""What a file holds beside its sound and picture: subtitles, cover art, attachments, chapters and tags."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeVar, cast

import av
from av.container import InputContainer, OutputContainer
from av.stream import Stream
from av.subtitles.stream import SubtitleStream

from hemhaw.audio.clock import is_cover, origin_seconds, packets_on_clock
from hemhaw.audio.recording import Recording
from hemhaw.cutting.edits import Retiming
from hemhaw.cutting.render.formats import Format, lasting_tags

if TYPE_CHECKING:
    from av.container.core import Chapter  # which only its stubs have

AnyStream = TypeVar("AnyStream", bound=Stream)
TEXT_SUBTITLES = ("subrip", "srt", "ass", "ssa", "webvtt", "mov_text", "text")
SUBTITLE_UNIT = Fraction(1, 1000)


def twin(source: AnyStream, output: OutputContainer) -> AnyStream:
    """A track for copies of `source`'s packets."""
    stream = output.add_stream_from_template(source, opaque=True)
    stream.disposition = source.disposition
    stream.metadata.update(lasting_tags(source.metadata))
    if isinstance(source, av.VideoStream) and isinstance(stream, av.VideoStream):
        stream.codec_context.sample_aspect_ratio = source.sample_aspect_ratio or Fraction(0)
        if source.codec_tag == "hvc1":
            stream.codec_tag = "hvc1"
    return stream


def copied(packets: Iterable["av.Packet[Any]"], stream: Stream) -> Iterator[list["av.Packet[Any]"]]:
    for packet in packets:
        if packet.size:
            packet.stream = stream
            yield [packet]


def subtitle_packets(
    source: InputContainer, output: OutputContainer, format: Format, retimed: Retiming
) -> Iterator[list["av.Packet[Any]"]]:
    """Add the subtitle tracks that `output` can hold, and give their cues. One that lies inside a cut goes."""
    streams: dict[int, SubtitleStream] = {}
    for track in (one for one in source.streams.subtitles if one.codec_context):
        codec = track.codec_context.codec.canonical_name
        if codec == format.subtitles or (format.muxer == "matroska" and codec != "mov_text"):
            streams[track.index] = twin(track, output)
        elif format.subtitles and codec in TEXT_SUBTITLES:
            streams[track.index] = _add_converted(track, output, format.subtitles)

    def packets() -> Iterator[list["av.Packet[Any]"]]:
        for packet in packets_on_clock(source, [source.streams[index] for index in streams]) if streams else ():
            if packet.pts is None or (packet.size <= 2 and packet.stream.name == "mov_text"):  # the muxer adds gaps
                continue
            stream, unit = streams[packet.stream.index], packet.time_base
            start, end = (
                retimed(max(float(ticks * unit), 0)) for ticks in (packet.pts, packet.pts + (packet.duration or 0))
            )
            if packet.duration and end - start < SUBTITLE_UNIT:
                continue
            if stream.codec_context.is_encoder:
                if not (cue := packet.stream.codec_context.decode2(packet)):
                    continue
                packet = stream.codec_context.encode_subtitle(cue)
            packet.stream = stream
            packet.time_base = SUBTITLE_UNIT
            packet.pts = packet.dts = round(start / SUBTITLE_UNIT)
            packet.duration = round(end / SUBTITLE_UNIT) - packet.pts
            yield [packet]

    return packets()


def _add_converted(source: SubtitleStream, output: OutputContainer, codec: str) -> SubtitleStream:
    stream = cast(SubtitleStream, output.add_stream(codec, time_base=SUBTITLE_UNIT))
    source.codec_context.open()
    stream.codec_context.subtitle_header = source.codec_context.subtitle_header
    stream.disposition = source.disposition
    stream.metadata.update(lasting_tags(source.metadata))
    return stream


def cover_packets(source: InputContainer, output: OutputContainer, format: Format) -> Iterator[list["av.Packet[Any]"]]:
    """Add the cover art, and in Matroska the other attachments too."""
    packets: list[list[av.Packet[Any]]] = []
    covers = [one for one in source.streams.video if is_cover(one) and one.codec_context]
    # FFmpeg hands over the covers before all other packets.
    for _, packet in zip(covers, source.demux(covers), strict=False):
        cover = packet.stream
        if format.muxer == "matroska":
            kind = "png" if cover.name == "png" else "jpeg"
            name, mimetype = (
                cover.metadata.get("filename", f"cover.{kind}"),
                cover.metadata.get("mimetype", f"image/{kind}"),
            )
            output.add_attachment(name, mimetype, bytes(packet))
        elif format.muxer in ("mp3", "flac", "mp4") and cover.name in ("png", "mjpeg", "bmp"):
            packet.pts = packet.dts = 0
            packets += copied([packet], twin(cover, output))
    for attachment in source.streams.attachments if format.muxer == "matroska" else ():
        output.add_stream_from_template(attachment)
    return iter(packets)


def retimed_chapters(source: InputContainer, retimed: Retiming) -> list["Chapter"]:
    chapters = source.chapters()
    origin = origin_seconds(source) if "matroska" in source.format.name else 0.0  # elsewhere they count from the start
    for chapter in chapters:
        unit = float(chapter["time_base"] or 1)
        start, end = (retimed(max(ticks * unit - origin, 0)) for ticks in (chapter["start"], chapter["end"]))
        chapter["start"], chapter["end"] = round(start / unit), round(max(start, end) / unit)
    return chapters


def file_tags(recording: Recording, format: Format, chapters: list["Chapter"], rate: int) -> dict[str, str]:
    """`rate` is the output's sample rate."""
    tags = lasting_tags(recording.tags)
    if (start := recording.time_reference_seconds) is not None:
        tags |= {key: str(round(start * rate)) for key in tags if key.lower() == "time_reference"}
    if recording.timecode and not any(key.lower() == "timecode" for key in tags):
        tags["timecode"] = recording.timecode  # it may be in a camera's data track, which is left out
    for number, chapter in enumerate(chapters if format.has_comments else ()):
        minutes, milliseconds = divmod(round(chapter["start"] * (chapter["time_base"] or 1) * 1000), 60_000)
        tags[f"CHAPTER{number:03}"] = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
        tags[f"CHAPTER{number:03}NAME"] = chapter["metadata"].get("title", "")
    return tags
