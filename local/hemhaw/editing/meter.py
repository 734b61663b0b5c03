"""The level of every channel in each 10 ms, which is all that planning needs of a recording."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.activity import HOP, levels
from hemhaw.audio.containers import open_media
from hemhaw.audio.decode import RATE
from hemhaw.editing.media import sound_tracks, track_blocks
from hemhaw.errors import HemhawError


class LevelMeter:
    """Notes the levels of 16 kHz blocks as they pass on to the detector, which saves decoding them again."""

    def __init__(self) -> None:
        self._levels: list[Floats] = []
        self.duration = 0.0

    def passing(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        rest, count = None, 0
        for block in blocks:
            samples = block if rest is None or not rest.size else np.concatenate([rest, block], axis=1)
            self._levels.append(np.array([levels(channel) for channel in samples], np.float16))
            rest = samples[:, samples.shape[1] // HOP * HOP :]
            count += block.shape[1]
            self.duration = count / RATE
            yield block

    def measure(self, blocks: Iterable[Floats]) -> None:
        deque(self.passing(blocks), maxlen=0)

    def levels(self) -> Floats:
        """(channels, frames), in dB."""
        return np.concatenate(self._levels, axis=1)


def all_levels(media: Path, first_track: LevelMeter) -> Floats:
    """The first track's channels, then those of any other: someone else may be speaking there."""
    with open_media(media) as container:
        others = {track.index: LevelMeter() for track in sound_tracks(container)[1:]}
    for index, meter in others.items():
        try:
            meter.measure(block.T for block in track_blocks(media, index, RATE, first_track.duration))
        except av.FFmpegError as error:
            raise HemhawError(f"{media}: its track {index + 1} is damaged ({error.strerror})") from None
    return np.concatenate([meter.levels() for meter in (first_track, *others.values())])
