"""What an editor has to be told about a file: its picture, frame rate and start timecode."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import av

from hemhaw.audio.recording import Recording
from hemhaw.cutting.production import Member
from hemhaw.cutting.timelines.timecode import (
    DEFAULT_FPS,
    STANDARD_FPS,
    FrameRate,
    constant_fps,
    counted_rate,
    is_drop_frame,
    standard_fps,
    typical_fps,
)
from hemhaw.errors import HemhawError

Field = Literal["upper", "lower"]
FIRST_FIELDS: dict[int, Field] = {2: "upper", 3: "lower", 4: "upper", 5: "lower"}  # by FFmpeg's AVFieldOrder
MAX_INTERLACED_FPS = 31
# Line breaks, control characters, bytes that are not UTF-8, and what else XML forbids.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
log = logging.getLogger(__name__)


class Raster(NamedTuple):
    """A picture's shape as it is shown, after any rotation."""

    width: int = 1920
    height: int = 1080
    pixel_aspect: Fraction = Fraction(1)
    first_field: Field | None = None
    """None if it is progressive."""


class Video(NamedTuple):
    raster: Raster
    fps: Fraction
    """If it is not constant, the nearest standard one."""
    is_constant: bool
    start_seconds: float
    end_seconds: float


@dataclass(frozen=True, eq=False)
class Source:
    member: Member
    video: Video | None
    rate: FrameRate
    """That of its own timecode. Sound takes the sequence's."""

    @property
    def recording(self) -> Recording:
        return self.member.recording

    @property
    def name(self) -> str:
        return one_line(self.recording.path.name)

    @property
    def url(self) -> str:
        return self.recording.path.resolve().as_uri()

    @property
    def timecode_seconds(self) -> Fraction:
        """The time of its first frame or sample, after midnight. A broadcast WAV's need not lie on a frame."""
        if (seconds := self.recording.time_reference_seconds) and not self.video:
            sample_rate = self.recording.sound[0].rate
            return Fraction(round(seconds * sample_rate), sample_rate)
        return self.rate.seconds_at(self.recording.timecode)


def one_line(text: str) -> str:
    return _NOT_TEXT.sub("_", text)


def describe_sources(members: Sequence[Member], chosen_fps: Fraction | None) -> tuple[list[Source], FrameRate]:
    """The sources, and the rate of their sequence."""
    videos = [_first_video(member.recording) for member in members]
    sequence_rate = _sequence_rate(members, videos, chosen_fps)
    sources = []
    for member, video in zip(members, videos, strict=True):
        timecode = member.recording.timecode
        fps = video.fps if video and (video.is_constant or timecode) else sequence_rate.fps
        drops_frames = is_drop_frame(timecode) if video or timecode else sequence_rate.is_drop_frame
        sources.append(Source(member, video, counted_rate(fps, drops_frames)))
    return sources, sequence_rate


def _sequence_rate(members: Sequence[Member], videos: Sequence[Video | None], chosen_fps: Fraction | None) -> FrameRate:
    cameras = [(member.recording, video) for member, video in zip(members, videos, strict=True) if video]
    if not cameras:
        return counted_rate(chosen_fps or DEFAULT_FPS, any(is_drop_frame(one.recording.timecode) for one in members))
    # A camera with a standard rate of its own has the first say, since its cuts must fall between its frames.
    steady = [(recording, video) for recording, video in cameras if video.is_constant and video.fps in STANDARD_FPS]
    for recording, video in steady or cameras:
        drops_frames = is_drop_frame(recording.timecode)
        rate = counted_rate(chosen_fps or standard_fps(video.fps), drops_frames)
        if not steady or rate == counted_rate(video.fps, drops_frames):
            return rate
    recording, video = steady[0]
    raise HemhawError(
        f"{recording.name}: has a frame rate of its own, {FrameRate(video.fps)}; "
        "--frame-rate is for sound alone, and for video whose rate varies or is not a standard one"
    )


def _first_video(recording: Recording) -> Video | None:
    if not recording.pictures:
        return None
    if recording.pictures[1:]:
        log.warning("%s: the timeline has only the first of its %d pictures", recording.name, len(recording.pictures))
    stream = recording.pictures[0].stream
    survey = recording.survey(stream)
    if not len(times := survey.frame_times):
        return None
    raster = _raster(recording, stream)
    if raster.first_field and typical_fps(times) > MAX_INTERLACED_FPS:  # each field has a packet of its own
        times = times[::2]
    constant = constant_fps(times)
    fps = constant or standard_fps(typical_fps(times))
    # The last frame may have no duration.
    return Video(raster, fps, bool(constant), float(times[0]), max(survey.end, float(times[-1]) + 1 / fps))


def _raster(recording: Recording, stream: int) -> Raster:
    with recording.open() as container:
        track, degrees = container.streams[stream], 0
        assert isinstance(track, av.VideoStream)
        width, height, aspect = track.width, track.height, Fraction(track.sample_aspect_ratio or 1)
        first_field = FIRST_FIELDS.get(track.codec_context.field_order)
        with suppress(av.FFmpegError, StopIteration):  # the editor may still be able to decode it
            frame = next(container.decode(track))
            degrees = frame.rotation
            if frame.interlaced_frame and not first_field:  # of the usual formats, only SD DV starts with the lower
                first_field = "lower" if track.codec_context.name == "dvvideo" and height < 720 else "upper"
    if round(degrees / 90) % 2:
        return Raster(height, width, 1 / aspect, first_field)
    return Raster(width, height, aspect, first_field)
