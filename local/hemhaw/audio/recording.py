"""A media file: its tracks, picture and metadata. Every time here is on the clock that a player shows."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from hemhaw.arrays import Floats
from hemhaw.audio.clock import is_cover, origin_seconds, packets_on_clock
from hemhaw.audio.containers import open_media
from hemhaw.errors import HemhawError
from hemhaw.formats.limits import MAX_CHANNELS


class SoundTrack(NamedTuple):
    stream: int
    """Its index among the file's streams."""
    rate: int
    channels: int
    first_channel: int
    """The recording's channels are counted through its tracks, from 0."""


class Picture(NamedTuple):
    stream: int
    width: int
    height: int
    """Of its first frames as they are stored, before any rotation."""


class Survey(NamedTuple):
    """What a track's packets tell without being decoded."""

    bit_rates: Floats
    """For each second that has any packets."""
    frame_times: Floats
    """In order. Empty for sound."""
    end: float


@dataclass(frozen=True)
class Recording:
    path: Path
    name: str
    """For messages."""
    format: str
    """FFmpeg's name for the container."""
    sound: tuple[SoundTrack, ...]
    """The tracks that can be decoded. Only a picture that is cut together with others may have none."""
    pictures: tuple[Picture, ...]
    """The video tracks, without cover art."""
    tags: dict[str, str]
    timecode: str
    """Of its first frame, from whichever track has one."""
    stated_seconds: float
    """The length that its header gives or FFmpeg guesses, and 0 if there is none."""
    _surveys: dict[int, Survey] = field(default_factory=dict, compare=False, repr=False)

    @property
    def channels(self) -> int:
        return sum(track.channels for track in self.sound)

    @property
    def time_reference_seconds(self) -> float | None:
        """A broadcast WAV's start, in seconds after midnight."""
        samples = next((value for key, value in self.tags.items() if key.lower() == "time_reference"), "")
        return int(samples) / self.sound[0].rate if self.sound and samples.isdecimal() and len(samples) < 21 else None

    @contextmanager
    def open(self) -> Iterator[InputContainer]:
        """Each track is read through a container of its own, so that none waits in memory for another."""
        with open_media(self.path) as container:
            yield container

    def survey(self, stream: int) -> Survey:
        if stream not in self._surveys:
            self._surveys[stream] = self._survey(stream)
        return self._surveys[stream]

    def _survey(self, stream: int) -> Survey:
        times, bits, end = [], dict[int, int](), 0.0
        with self.open() as container, suppress(av.FFmpegError):  # decoding names the damage
            track = container.streams[stream]
            unit, is_picture = float(track.time_base or 0), track.type == "video"
            for packet in packets_on_clock(container, [track]):
                if (stamp := packet.dts if packet.pts is None else packet.pts) is not None and not packet.is_discard:
                    time = stamp * unit
                    bits[int(time)] = bits.get(int(time), 0) + 8 * packet.size
                    end = max(end, time + (packet.duration or 0) * unit)
                    if is_picture:
                        times.append(time)
        seconds = np.clip(end - np.array(list(bits), float), 0.1, 1)  # the last is not whole
        return Survey(np.array(list(bits.values())) / seconds, np.sort(times), end)


def probe(path: Path, needs_sound: bool = True) -> Recording:
    with open_media(path) as container:
        return describe(container, path, str(path), needs_sound)


def describe(container: InputContainer, path: Path, name: str, needs_sound: bool = True) -> Recording:
    sound, channels = [], 0
    usable = [one for one in container.streams.audio if one.codec_context]
    # A broadcast may announce a track that it never sends, and a live stream may not have shown its own yet.
    for track in [one for one in usable if one.rate and one.channels] or usable[:1]:
        sound.append(SoundTrack(track.index, track.rate, track.channels, channels))
        channels += track.channels
    moving = [one for one in container.streams.video if one.codec_context and not is_cover(one)]
    if not sound and (needs_sound or not moving):
        raise HemhawError(f"{name}: has no audio track{' that can be decoded' * bool(container.streams.audio)}")
    if channels > MAX_CHANNELS:
        raise HemhawError(f"{name}: has {channels} channels; the limits are {MAX_CHANNELS} for all tracks together")
    every_tag = (tag for owner in (container, *container.streams) for tag in owner.metadata.items())
    is_ogg = container.format.name == "ogg" and sound  # which keeps the file's tags in its track
    late = origin_seconds(container) if "matroska" in container.format.name else 0.0
    return Recording(
        path=path,
        name=name,
        format=container.format.name,
        sound=tuple(sound),
        pictures=tuple(Picture(one.index, one.width, one.height) for one in moving),
        tags=container.metadata | (container.streams[sound[0].stream].metadata if is_ogg else {}),
        timecode=next((value for key, value in every_tag if key.lower() == "timecode"), ""),
        stated_seconds=max((container.duration or 0) / av.time_base - late, 0.0),
    )
