"""A CMX 3600 edit decision list: one picture and four channels of sound, in fixed columns."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from hemhaw.cutting.timelines.model import Clip, Timeline
from hemhaw.cutting.timelines.sources import Source
from hemhaw.cutting.timelines.timecode import FrameRate
from hemhaw.errors import HemhawError

MAX_EVENTS, MAX_AUDIO_CHANNELS, MAX_REEL_CHARS, MAX_TITLE_CHARS = 999, 4, 8, 70
MAX_FPS = 100  # a timecode has two digits for its frames
RESERVED_REELS = ("AX", "AUX", "BL", "BLK", "BLACK", "BARS")
VIDEO = 0  # among the channels, of which the others are A1 to A4
# For the picture, A1 and A2. A3 and A4 follow on a line of their own.
CHANNEL_CODES: dict[tuple[int, ...], str] = {
    (): "NONE",
    (VIDEO,): "V",
    (1,): "A",
    (2,): "A2",
    (1, 2): "AA",
    (VIDEO, 1): "B",
    (VIDEO, 2): "A2/V",
    (VIDEO, 1, 2): "AA/V",
}
log = logging.getLogger(__name__)


class Event(NamedTuple):
    source: Source
    source_in: int
    """In frames after midnight."""
    record_in: int
    length: int
    channels: list[int]


def edl_text(timeline: Timeline) -> str:
    rate = timeline.rate
    if not rate.has_timecode or rate.nominal > MAX_FPS:
        raise HemhawError(f"an EDL has no timecode for {rate} frames a second; choose another --frame-rate")
    if timeline.length >= rate.frames_per_day:
        raise HemhawError("an EDL's timecode ends after 24 hours; write another kind of timeline")
    channels = _channels_by_clip(timeline)
    rates = {source: _source_rate(source, rate) for source in dict.fromkeys(source for source, _ in channels)}
    events = sorted(_events(channels, rates), key=lambda event: event.record_in)
    if not events:
        raise HemhawError("all of the sound is muted, which leaves an EDL without events")
    if len(events) > MAX_EVENTS:
        log.warning("an EDL numbers only %d events, so the numbers of these %d start again", MAX_EVENTS, len(events))
    reels, mode = _reel_names(timeline.sources), rate
    lines = [f"TITLE: {timeline.name[:MAX_TITLE_CHARS]}", _mode_line(mode)]
    for index, event in enumerate(events):
        lines.append("")
        if rates[event.source] != mode:
            mode = rates[event.source]
            lines.append(_mode_line(mode))
        code = CHANNEL_CODES[tuple(channel for channel in event.channels if channel <= 2)]
        times = f"{_in_and_out(mode, event.source_in, event.length)} {_in_and_out(rate, event.record_in, event.length)}"
        lines.append(f"{index % MAX_EVENTS + 1:03}  {reels[event.source]:<8} {code:<5} C        {times}")
        if further := [str(channel) for channel in event.channels if channel > 2]:
            lines.append(f"AUD  {'    '.join(further)}")
        lines.append(f"* FROM CLIP NAME: {event.source.name}")
    return "".join(f"{line}\n" for line in lines)


def _channels_by_clip(timeline: Timeline) -> dict[tuple[Source, Clip], list[int]]:
    """Clips of one source that start and end together share an event. A muted clip has none."""
    channels: dict[tuple[Source, Clip], list[int]] = defaultdict(list)
    free_video, free_audio = [VIDEO], list(range(1, MAX_AUDIO_CHANNELS + 1))
    left_out = []
    for track in timeline.tracks:
        free = free_audio if track.sound else free_video
        for part in [f"channel {number}" for number in track.source_channels] or ["the picture"]:
            if not free:
                left_out.append(f"{part} of {track.source.name}")
                continue
            channel = free.pop(0)
            for clip in track.clips:
                if not clip.is_muted:
                    channels[track.source, clip].append(channel)
    if left_out:
        log.warning(
            "an EDL holds one picture and four channels of sound, so it leaves out %s; .xml and .fcpxml hold all",
            ", ".join(left_out),
        )
    return channels


def _source_rate(source: Source, rate: FrameRate) -> FrameRate:
    """A source may differ from the list in whether it drops frames, but not in its rate."""
    if source.rate.fps == rate.fps:
        return source.rate
    if source.timecode_seconds:
        log.warning("%s: an EDL has one frame rate, so its timecode is at %s, not %s", source.name, rate, source.rate)
    return rate


def _events(channels: dict[tuple[Source, Clip], list[int]], rates: dict[Source, FrameRate]) -> Iterator[Event]:
    """An event that passes midnight is parted there, since its source would seem to end before it starts."""
    first_frames = {source: rate.whole_frames(source.timecode_seconds) for source, rate in rates.items()}
    for (source, clip), own in channels.items():
        day = rates[source].frames_per_day
        source_in = (first_frames[source] + clip.source_start) % day
        before_midnight = min(clip.length, day - source_in)
        yield Event(source, source_in, clip.position, before_midnight, own)
        if before_midnight < clip.length:
            yield Event(source, 0, clip.position + before_midnight, clip.length - before_midnight, own)


def _in_and_out(rate: FrameRate, first: int, length: int) -> str:
    out = rate.timecode(first + length)
    return f"{rate.timecode(first)} {'24' + out[2:] if first + length == rate.frames_per_day else out}"


def _mode_line(rate: FrameRate) -> str:
    return f"FCM: {'' if rate.is_drop_frame else 'NON-'}DROP FRAME"


def _reel_names(sources: Sequence[Source]) -> dict[Source, str]:
    """The first letters and digits of each file's name, with a number where they are taken."""
    reels: dict[Source, str] = {}
    for source in sources:
        letters = re.sub("[^A-Z0-9]", "", unicodedata.normalize("NFKD", source.recording.path.stem).upper()) or "REEL"
        names = (letters[: MAX_REEL_CHARS - len(number)] + number for number in chain([""], map(str, count(2))))
        reels[source] = next(name for name in names if name not in (*RESERVED_REELS, *reels.values()))
    return reels
