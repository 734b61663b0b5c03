"""The output's video tracks: copied if nothing is cut, and otherwise encoded to look as the input's do."""

import logging
import struct
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from typing import Any, cast

import av
import numpy as np
from av.codec.context import Flags
from av.container import InputContainer, OutputContainer
from av.filter import Graph

from hemhaw.arrays import Floats
from hemhaw.audio.clock import packets_on_clock
from hemhaw.audio.recording import Recording
from hemhaw.cutting.render.extras import copied, twin
from hemhaw.cutting.render.formats import Format, lasting_tags
from hemhaw.cutting.render.frames import Timing, follow_cuts, timing_of

Size = tuple[int, int]
ENCODERS: dict[str, tuple[str, dict[str, str]]] = {
    "h264": ("libx264", {"crf": "18", "preset": "veryfast"}),
    "hevc": ("libx265", {"crf": "20", "preset": "veryfast"}),
    "vp9": ("libvpx-vp9", {"crf": "24", "cpu-used": "5", "row-mt": "1"}),
    "prores": ("prores_ks", {}),
    "ffv1": ("ffv1", {}),
}
PRORES_PROFILES = {"Proxy": "proxy", "LT": "lt", "Standard": "standard", "HQ": "hq", "4444": "4444", "XQ": "4444xq"}
CAMERA_BITS_PER_PIXEL = 0.15  # about 9 Mbit/s for 1080p30; the constant qualities above would give less than this
PEAK_HEADROOM = 1.25
COLOUR = ("color_range", "color_primaries", "color_trc", "colorspace")
TOP_FIELD_FIRST = 2  # among FFmpeg's field orders
UNKEPT_SIDE_DATA = {
    "DYNAMIC_HDR_PLUS": "HDR10+ data",
    "DOVI_METADATA": "Dolby Vision data",
    "DYNAMIC_HDR_VIVID": "HDR Vivid data",
    "AMBIENT_VIEWING_ENVIRONMENT": "note of the ambient light",
    "SPHERICAL": "mark as 360-degree video",
    "STEREO3D": "mark as stereoscopic video",
}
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
    stream = _add_stream(output, format, source, first, size, timing, recording)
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
        packet.duration = max(1, round(timing.grid / timing.rate))  # a container reads it only for the last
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
    for frame in (_in_colours_of(stream, one) for one in frames):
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


def _in_colours_of(stream: av.VideoStream, frame: av.VideoFrame) -> av.VideoFrame:
    """Screen recordings may be RGB. Left to the encoder, the conversion would go untagged, and players would guess."""
    if frame.format.name == stream.pix_fmt or not (frame.format.is_rgb or frame.format.has_palette):
        return frame
    return frame.reformat(format=stream.pix_fmt, dst_colorspace="ITU709", dst_color_range="MPEG")


def _add_stream(
    output: OutputContainer,
    format: Format,
    source: av.VideoStream,
    first: av.VideoFrame,
    size: Size,
    timing: Timing,
    recording: Recording,
) -> av.VideoStream:
    """`first` is the source's first frame, which knows things that its header may not."""
    was = source.codec.canonical_name
    codec = was if was in format.picture else format.picture[0]
    (name, options), is_x26x = ENCODERS[codec], codec in ("h264", "hevc")
    side_data = {kind.name: bytes(first.side_data[kind]) for kind in first.side_data}
    hdr = _hdr_parameters(side_data, codec)
    if hdr and not is_x26x and codec == was:
        # These codecs leave HDR data to the container, and PyAV hands that on only from a template.
        stream = output.add_stream_from_template(source, opaque=False)
        stream.codec_context.extradata, stream.codec_context.flags = None, Flags.global_header
    else:
        stream = cast(av.VideoStream, output.add_stream(name))
    context = stream.codec_context
    context.framerate, context.time_base, stream.time_base = timing.rate, 1 / timing.grid, 1 / timing.grid
    context.thread_type, context.options = "AUTO", dict(options)
    (width, height), shape = size, source.sample_aspect_ratio or Fraction(1)
    if format.is_matroska and not is_x26x and shape != 1:
        width, shape = 2 * round(width * shape / 2), Fraction(1)
        log.warning("%s: the pixels are made square, as %s can't be given their shape", recording.name, codec)
    stream.width, stream.height, context.sample_aspect_ratio = width, height, shape
    usable = [one.name for one in stream.codec.video_formats or []]
    choices = first.format.name, first.format.name.replace("p12", "p10"), "yuv420p", usable[0]
    stream.pix_fmt = next(one for one in choices if one in usable)
    if is_x26x and (width % 2 or height % 2):  # which they take only with colour at full resolution
        stream.pix_fmt = "yuv444p10le" if "p10" in first.format.name else "yuv444p"
    for setting in COLOUR:
        setattr(context, setting, getattr(_in_colours_of(stream, first), setting))
    if matrix := side_data.get("DISPLAYMATRIX"):
        stream.set_display_matrix(struct.unpack("9i", matrix))
    if first.interlaced_frame:
        context.field_order = source.codec_context.field_order or TOP_FIELD_FIRST
        context.flags |= Flags.interlaced_dct | Flags.interlaced_me
    if not timing.is_steady:
        context.max_b_frames = 0  # with them, MP4 would get the length of a picture with long holds wrong
    if is_x26x:
        context.options[f"{name[3:]}-params"] = ":".join([*hdr, "log-level=error" if codec == "hevc" else "log=0"])
    if codec == was == "prores" and source.profile in PRORES_PROFILES:
        context.options["profile"] = PRORES_PROFILES[source.profile]
    if codec == was and "crf" in options:
        _follow_bit_rate(stream, recording.survey(source.index).bit_rates, float(timing.rate))
    if codec == "hevc" and format.muxer in ("mp4", "mov"):
        context.codec_tag = "hvc1"  # Apple's players take no other
    stream.disposition = source.disposition
    stream.metadata.update(lasting_tags(source.metadata))
    lost = [UNKEPT_SIDE_DATA[kind] for kind in side_data if kind in UNKEPT_SIDE_DATA]
    if lost := lost + ["HDR mastering data"] * bool(hdr and not is_x26x and codec != was):
        log.warning("%s: the picture is encoded again, and so loses its %s", recording.name, ", ".join(lost))
    context.open()
    return stream


def _follow_bit_rate(stream: av.VideoStream, bit_rates: Floats, frame_rate: float) -> None:
    """A camera's high rate is kept. Below that the quality is constant, with no second much above the input's peak."""
    context = stream.codec_context
    if not len(bit_rates):
        return
    if (mean := bit_rates.mean()) >= CAMERA_BITS_PER_PIXEL * stream.width * stream.height * frame_rate:
        del context.options["crf"]
        context.bit_rate = round(mean)
    else:
        limit = round(PEAK_HEADROOM * float(np.max(bit_rates)))
        context.options |= {"maxrate": str(limit), "bufsize": str(2 * limit)}
        context.bit_rate = limit if context.name == "libvpx-vp9" else 0  # with a quality, libvpx takes it as the limit


def _hdr_parameters(side_data: dict[str, bytes], codec: str) -> list[str]:
    """FFmpeg's AVMasteringDisplayMetadata and AVContentLightMetadata, as x264 and x265 want them."""
    parameters = []
    if mastering := side_data.get("MASTERING_DISPLAY_METADATA"):
        numbers = struct.unpack_from("20i", mastering)
        *points, darkest, brightest = (
            top / (bottom or 1) for top, bottom in zip(numbers[::2], numbers[1::2], strict=True)
        )
        red, green, blue, white = (
            f"({round(x * 50000)},{round(y * 50000)})" for x, y in zip(points[::2], points[1::2], strict=True)
        )
        display = f"G{green}B{blue}R{red}WP{white}L({round(brightest * 10000)},{round(darkest * 10000)})"
        parameters.append(f"{'master-display' if codec == 'hevc' else 'mastering-display'}={display}")
    if light := side_data.get("CONTENT_LIGHT_LEVEL"):
        parameters.append("{}={},{}".format("max-cll" if codec == "hevc" else "cll", *struct.unpack_from("2I", light)))
    return parameters
