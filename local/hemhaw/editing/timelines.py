"""The cuts as a timeline for a video or sound editor: CMX 3600 EDL, or FCPXML.

OpenTimelineIO's adapters can't write these: its EDL has no sound, its FCPXML truncates NTSC rates, and both need video.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from hemhaw.audio.containers import open_media, start_time
from hemhaw.editing.edits import Edit, stretches
from hemhaw.editing.media import frame_rate, moving_picture, sound_clock
from hemhaw.errors import HemhawError

SOUND_FRAME_RATE = Fraction(30)
SLACK = 0.01  # of a frame


@dataclass(frozen=True)
class Timeline:
    media: Path
    rate: Fraction
    frames: int
    clips: list[tuple[int, int]]
    """The first frame of each, and the one after its last, counted from the start of the media."""
    first_frame: int
    """The media's own timecode at its start."""
    drop_frame: bool
    size: tuple[int, int] | None
    """None without a picture."""
    channels: int
    sample_rate: int

    @property
    def name(self) -> str:
        return "".join(letter if letter.isprintable() else "_" for letter in self.media.name)


def make_timeline(media: Path, edits: Sequence[Edit], duration: float, sound_rate: Fraction | None) -> Timeline:
    """Editors cut on frames, so each cut shrinks to the whole frames inside it, and never reaches further."""
    if len(stretches(edits, "mute")):
        raise HemhawError("a timeline can hold cuts, but not room tone; write a recording, or don't mute")
    cuts = stretches(edits, "cut")
    with open_media(media) as container:
        sound, picture = container.streams.audio[0], moving_picture(container)
        rate = frame_rate(picture) if picture else sound_rate or SOUND_FRAME_RATE
        if sound_rate and sound_rate != rate:
            raise HemhawError(f"{media}: has a frame rate of its own, {rate}; --frame-rate is for sound alone")
        if picture:
            clock = sound_clock(media)
            cuts = clock.to_stamped(cuts) - start_time(picture)
            duration = float(clock.to_stamped(np.array([duration]))[0]) - start_time(picture)
            if picture.duration and picture.time_base:
                duration = float(picture.duration * picture.time_base)
        tags = [container.metadata, *(stream.metadata for stream in container.streams)]
        stamp = next((value for one in tags for key, value in one.items() if key.lower() == "timecode"), "")
        size, channels, sample_rate = (picture.width, picture.height) if picture else None, sound.channels, sound.rate
    frames = int(duration * rate + SLACK)
    inside = np.column_stack([np.ceil(cuts[:, 0] * float(rate) - SLACK), np.floor(cuts[:, 1] * float(rate) + SLACK)])
    edges = np.r_[0, inside[inside[:, 0] < inside[:, 1]].ravel(), frames].clip(0, frames).astype(int).reshape(-1, 2)
    clips = [(start, stop) for start, stop in edges.tolist() if start < stop]
    return Timeline(media, rate, frames, clips, _frame_number(stamp, rate), ";" in stamp, size, channels, sample_rate)


def _frame_number(timecode: str, rate: Fraction) -> int:
    if not (match := re.fullmatch(r"(\d+):(\d+):(\d+)[:;](\d+)", timecode)):
        return 0
    hours, minutes, seconds, frames = map(int, match.groups())
    minutes += 60 * hours
    skipped = round(rate) // 15 * (minutes - minutes // 10) if ";" in timecode else 0
    return (60 * minutes + seconds) * round(rate) + frames - skipped


def _timecode(frame: int, timeline: Timeline) -> str:
    fps = round(timeline.rate)
    if timeline.drop_frame:  # the first numbers of each minute are skipped, except in every tenth
        skipped = fps // 15
        tens, rest = divmod(frame, 600 * fps - 9 * skipped)
        frame += skipped * (9 * tens + max(0, rest - skipped) // (60 * fps - skipped))
    seconds, frames = divmod(frame, fps)
    clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{clock}{';' if timeline.drop_frame else ':'}{frames:02}"


def edl_text(timeline: Timeline) -> str:
    is_mono = timeline.channels == 1
    tracks = ("B" if is_mono else "AA/V") if timeline.size else ("A" if is_mono else "AA")
    lines = [f"TITLE: {timeline.name}", f"FCM: {'' if timeline.drop_frame else 'NON-'}DROP FRAME"]
    at = 0
    for number, (start, stop) in enumerate(timeline.clips, 1):
        frames = timeline.first_frame + start, timeline.first_frame + stop, at, at + stop - start
        times = " ".join(_timecode(frame, timeline) for frame in frames)
        lines += ["", f"{number:03}  AX       {tracks:<5} C        {times}", f"* FROM CLIP NAME: {timeline.name}"]
        at += stop - start
    return "".join(f"{line}\n" for line in lines)


def fcpxml_text(timeline: Timeline) -> str:
    def time(frames: int) -> str:
        return f"{frames * timeline.rate.denominator}/{timeline.rate.numerator}s"

    def add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
        return ElementTree.SubElement(parent, tag, {key: str(value) for key, value in attributes.items()})

    name, first, (width, height) = timeline.name, timeline.first_frame, timeline.size or (1920, 1080)
    counting = "DF" if timeline.drop_frame else "NDF"
    root = ElementTree.Element("fcpxml", version="1.8")
    resources = add(root, "resources")
    add(resources, "format", id="r1", frameDuration=time(1), width=width, height=height)
    asset = add(resources, "asset", id="r2", name=name, src=timeline.media.resolve().as_uri(), format="r1")
    asset.attrib |= {"start": time(first), "duration": time(timeline.frames), "hasVideo": "1" if timeline.size else "0"}
    asset.attrib |= {"hasAudio": "1", "audioChannels": str(timeline.channels), "audioRate": str(timeline.sample_rate)}
    project = add(add(add(root, "library"), "event", name="hemhaw"), "project", name=name)
    length = time(sum(stop - start for start, stop in timeline.clips))
    spine = add(add(project, "sequence", format="r1", duration=length, tcStart="0s", tcFormat=counting), "spine")
    at = 0
    for start, stop in timeline.clips:
        times = {"offset": time(at), "start": time(first + start), "duration": time(stop - start)}
        add(spine, "asset-clip", ref="r2", name=name, tcFormat=counting, **times)
        at += stop - start
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n{ElementTree.tostring(root, "unicode")}\n'


WRITERS: dict[str, Callable[[Timeline], str]] = {".edl": edl_text, ".fcpxml": fcpxml_text}
