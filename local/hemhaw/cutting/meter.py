"""What planning needs of the sound that has just passed: the level in each 10 ms, and where there is music."""

from collections.abc import Iterable, Iterator

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.activity import HOP, levels
from hemhaw.audio.decode import BLOCK, RATE
from hemhaw.audio.music import MusicMeter

FRAMES_PER_BLOCK = BLOCK // HOP


class Meter:
    def __init__(self, channels: int) -> None:
        self.music = MusicMeter(channels)
        self.heard_seconds = 0.0
        self._levels: list[Floats] = []
        self._forgotten_blocks = 0

    def passing(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        for block in blocks:
            self._levels.append(np.array([levels(channel) for channel in block], np.float16))
            self.music.add(block)
            self.heard_seconds += block.shape[1] / RATE
            yield block

    def forget(self, before_seconds: float) -> None:
        count = min(int(before_seconds * RATE / BLOCK) - self._forgotten_blocks, len(self._levels) - 1)
        if count > 0:
            del self._levels[:count]
            self._forgotten_blocks += count
            self.music.forget(before_seconds)

    def levels(self, first: int, stop: int) -> Floats:
        """(channels, frames) in dB, from frame `first` to frame `stop` or the last that has been heard."""
        first, stop = (frame - self._forgotten_blocks * FRAMES_PER_BLOCK for frame in (first, stop))
        skipped = min(first // FRAMES_PER_BLOCK, len(self._levels) - 1)
        held = np.concatenate(self._levels[skipped : stop // FRAMES_PER_BLOCK + 1], axis=1, dtype=np.float32)
        return held[:, first - skipped * FRAMES_PER_BLOCK : stop - skipped * FRAMES_PER_BLOCK]
