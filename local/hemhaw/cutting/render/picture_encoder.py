"""Setting up a video encoder so that its picture is as like the input's as the output's format allows."""

import logging
import struct
from fractions import Fraction
from typing import cast

import av
import numpy as np
from av.codec.context import Flags
from av.container import OutputContainer

from hemhaw.arrays import Floats
from hemhaw.audio.recording import Recording
from hemhaw.cutting.render.formats import Format, lasting_tags
from hemhaw.cutting.render.frames import Timing

Size = tuple[int, int]
ENCODERS: dict[str, tuple[str, dict[str, str]]] = {
    "h264": ("libx264", {"crf": "18", "preset": "veryfast"}),
    "hevc": ("libx265", {"crf": "20", "preset": "veryfast"}),
    "vp9": ("libvpx-vp9", {"crf": "24", "cpu-used": "5", "row-mt": "1"}),
    "prores": ("prores_ks", {}),
    "ffv1": ("ffv1", {}),
}
X26X = ("h264", "hevc")
PRORES_PROFILES = {"Proxy": "proxy", "LT": "lt", "Standard": "standard", "HQ": "hq", "4444": "4444", "XQ": "4444xq"}
CAMERA_BITS_PER_PIXEL = 0.15  # about 9 Mbit/s for 1080p30; the constant qualities above would give less than this
PEAK_HEADROOM = 1.25
COLOUR = ("color_range", "color_primaries", "color_trc", "colorspace")
TOP_FIELD_FIRST, BOTTOM_FIELD_FIRST = (2, 4), (3, 5)  # FFmpeg's field orders
UNKEPT_SIDE_DATA = {
    "DYNAMIC_HDR_PLUS": "HDR10+ data",
    "DOVI_METADATA": "Dolby Vision data",
    "DYNAMIC_HDR_VIVID": "HDR Vivid data",
    "AMBIENT_VIEWING_ENVIRONMENT": "note of the ambient light",
    "SPHERICAL": "mark as 360-degree video",
    "STEREO3D": "mark as stereoscopic video",
}
log = logging.getLogger(__name__)


def add_picture(
    output: OutputContainer,
    format: Format,
    source: av.VideoStream,
    first: av.VideoFrame,
    size: Size,
    timing: Timing,
    recording: Recording,
) -> av.VideoStream:
    """`first` is the source's first frame, which knows things that its header may not."""
    was, codec = source.codec.canonical_name, _codec(source, first, format)
    side_data = {kind.name: bytes(first.side_data[kind]) for kind in first.side_data}
    parameters = _hdr_parameters(side_data, codec)
    lost = [UNKEPT_SIDE_DATA[kind] for kind in side_data if kind in UNKEPT_SIDE_DATA]
    if parameters and codec == was and codec not in X26X:
        # These codecs leave HDR data to the container, and PyAV hands that on only from a template.
        stream = output.add_stream_from_template(source, opaque=False)
        stream.codec_context.extradata, stream.codec_context.flags = None, Flags.global_header
    else:
        stream = cast(av.VideoStream, output.add_stream(ENCODERS[codec][0]))
        lost += ["HDR mastering data"] * bool(parameters and codec not in X26X)
    context = stream.codec_context
    context.framerate, context.time_base, stream.time_base = timing.rate, timing.time_base, timing.time_base
    context.thread_type, context.options = "AUTO", dict(ENCODERS[codec][1])
    lost += _set_pixels(stream, codec, format, source, first, size)
    if matrix := side_data.get("DISPLAYMATRIX"):
        stream.set_display_matrix(struct.unpack("9i", matrix))
    if first.interlaced_frame:
        order = source.codec_context.field_order
        context.field_order = order if order in (*TOP_FIELD_FIRST, *BOTTOM_FIELD_FIRST) else TOP_FIELD_FIRST[0]
        context.flags |= Flags.interlaced_dct | Flags.interlaced_me
        parameters += ["bff=1"] * (codec == "h264" and order in BOTTOM_FIELD_FIRST)
    if not timing.is_steady:
        context.max_b_frames = 0  # with them, MP4 would get the length of a picture with long holds wrong
    if codec == "h264" and parameters:
        context.options["x264-params"] = ":".join(parameters)
    if codec == "hevc":
        context.options["x265-params"] = ":".join([*parameters, "log-level=error"])
        if format.muxer in ("mp4", "mov"):
            context.codec_tag = "hvc1"  # Apple's players take no other
    if codec == was == "prores" and source.profile in PRORES_PROFILES:
        context.options["profile"] = PRORES_PROFILES[source.profile]
    if codec == was and "crf" in context.options:
        _follow_bit_rate(stream, recording.survey(source.index).bit_rates, float(timing.rate))
    stream.disposition = source.disposition
    stream.metadata.update(lasting_tags(source.metadata))
    if lost:
        log.warning("%s: the picture is encoded again, and so loses its %s", recording.name, ", ".join(lost))
    context.open()
    return stream


def _codec(source: av.VideoStream, first: av.VideoFrame, format: Format) -> str:
    was = source.codec.canonical_name
    # PyAV's VP9 encoder has only 8 bits, and few players take H.264 with more. Only H.264 can be interlaced.
    if _bits(first.format) > 8 and was not in ("h264", "prores", "ffv1") and not first.interlaced_frame:
        was = "hevc"
    return was if was in format.picture else format.picture[0]


def _bits(pixels: av.VideoFormat) -> int:
    return max(component.bits for component in pixels.components)


def _set_pixels(
    stream: av.VideoStream, codec: str, format: Format, source: av.VideoStream, first: av.VideoFrame, size: Size
) -> list[str]:
    """Their number, shape and colours. Names what is lost."""
    (width, height), shape, lost = size, source.sample_aspect_ratio or Fraction(1), []
    if format.is_matroska and codec not in X26X and shape != 1:  # PyAV can't give Matroska itself an aspect ratio
        width, height, shape = max(round(width * shape), width), max(round(height / shape), height), Fraction(1)
        lost.append(f"oblong pixels (it is stretched to {width}x{height} square ones)")
    stream.width, stream.height, stream.codec_context.sample_aspect_ratio = width, height, shape
    usable, pixels = [one.name for one in stream.codec.video_formats or []], first.format.name
    deep = "p10le" if _bits(first.format) > 8 else "p"
    is_odd = codec in X26X and (width % 2 or height % 2)  # which they take only with colour at full resolution
    choices = [f"yuv444{deep}"] if is_odd else [pixels, pixels.replace("p12", "p10"), f"yuv420{deep}", "yuv420p"]
    stream.pix_fmt = next(one for one in (*choices, usable[0]) if one in usable)
    if _bits(stream.format) < min(_bits(first.format), 10):
        lost.append(f"{_bits(first.format)}-bit colour (.mkv and .mp4 keep 10 bits)")
    for setting in COLOUR:
        setattr(stream.codec_context, setting, getattr(in_colours_of(stream, first), setting))
    return lost


def in_colours_of(stream: av.VideoStream, frame: av.VideoFrame) -> av.VideoFrame:
    """Screen recordings may be RGB. Left to the encoder, the conversion would go untagged, and players would guess."""
    if frame.format.name == stream.pix_fmt or not (frame.format.is_rgb or frame.format.has_palette):
        return frame
    return frame.reformat(format=stream.pix_fmt, dst_colorspace="ITU709", dst_color_range="MPEG")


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
