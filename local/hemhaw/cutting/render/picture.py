"""The output's video tracks: copied if nothing is cut, and otherwise encoded again."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, cast

import av
from av.container import InputContainer, OutputContainer
from av.filter import Graph

from hemhaw.arrays import Floats
from hemhaw.audio.clock import packets_on_clock
from hemhaw.audio.recording import Recording
from hemhaw.cutting.render.extras import copied, twin
from hemhaw.cutting.render.formats import Format
from hemhaw.cutting.render.frames import Timing, follow_cuts, timing_of
from hemhaw.cutting.render.picture_encoder import Size, add_picture, in_colours_of

log = logging.getLogger(__name__)


class PictureGrewError(Exception):
    """A later frame is larger than the first, as in a call's recording. The file must be begun again at this size."""

    def __init__(self, stream: int, size: Size) -> None:
        self.stream, self.size = stream, size


def picture_packets(
    recording: Recording,
    source: av.VideoStream,
    output: OutputContainer,
    format: Format,
    cuts: Floats,
    size: Size | None,
) -> Iterator[list["av.Packet[Any]"]]:
    """Add a track to `output`, and give its packets. `source` is of a container of its own; `size` is its largest."""
    container = cast(InputContainer, source.container)
    packets = packets_on_clock(container, [source])
    fits = format.muxer in container.format.name.split(",") and source.codec.canonical_name in output.supported_codecs
    # PyAV can't give Matroska an aspect ratio, so there only that in the codec's own data survives.
    is_reshaped = format.is_matroska and (source.sample_aspect_ratio or 1) != (
        source.codec_context.sample_aspect_ratio or 1
    )
    if fits and not len(cuts) and not is_reshaped:
        return copied(packets, twin(source, output))
    source.thread_type = "AUTO"
    frames = _decoded(source, packets, recording.name)
    if (first := next(frames, None)) is None:
        raise ValueError("its video track has no pictures")
    timing = timing_of(source, recording.survey(source.index), first.interlaced_frame)
    size = size or (first.width, first.height)
    stream = add_picture(output, format, source, first, size, timing, recording)
    kept = follow_cuts(_within(chain([first], frames), size, source.index), timing, cuts)
    return (_encoded(stream, frame, timing) for frame in chain(_fitted(kept, size, stream), [None]))


def _decoded(source: av.VideoStream, packets: Iterable["av.Packet[Any]"], name: str) -> Iterator[av.VideoFrame]:
    damaged = 0
    for packet in packets:
        try:
            yield from source.decode(packet)
        except av.InvalidDataError:  # as in a player, the frame before is held
            damaged += 1
    if damaged:
        log.warning("%s: skipped %d damaged packets of the picture", name, damaged)


def _encoded(stream: av.VideoStream, frame: av.VideoFrame | None, timing: Timing) -> list["av.Packet[Any]"]:
    packets = stream.encode(frame)
    for packet in packets:
        packet.duration = timing.ticks(timing.frame_steps)  # a container reads it only for the last
    return packets


def _within(frames: Iterator[av.VideoFrame], size: Size, stream: int) -> Iterator[av.VideoFrame]:
    for frame in frames:
        if frame.width > size[0] or frame.height > size[1]:
            widths, heights = zip(size, *{(one.width, one.height) for one in chain([frame], frames)}, strict=True)
            raise PictureGrewError(stream, (max(widths), max(heights)))
        yield frame


def _fitted(frames: Iterable[av.VideoFrame], size: Size, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """A smaller frame is enlarged, with black bars if its shape differs."""
    graph, setup = Graph(), None
    for frame in (in_colours_of(stream, one) for one in frames):
        if (frame.width, frame.height) == size:
            yield frame
            continue
        if setup != (setup := (frame.width, frame.height, frame.format.name)):
            graph, (width, height) = Graph(), size
            graph.link_nodes(
                graph.add_buffer(None, frame.width, frame.height, frame.format, time_base=frame.time_base),
                graph.add("scale", f"{width}:{height}:force_original_aspect_ratio=decrease"),
                graph.add("pad", f"{width + width % 2}:{height + height % 2}:-1:-1"),
                graph.add("buffersink"),
            ).configure()
        graph.vpush(frame)
        yield graph.vpull()
