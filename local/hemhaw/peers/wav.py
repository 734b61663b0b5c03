"""WAV files, so that every program gets the same samples, whatever its decoder does with an MP3's padding."""

import wave
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.decode import RATE, mix_down
from hemhaw.audio.utterances import recording_blocks


def write_wav(path: Path, blocks: Iterable[Floats]) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for block in blocks:
            file.writeframes(np.clip(np.round(block * 32768), -32768, 32767).astype("<i2").tobytes())


def write_recording(name: str, source: str, path: Path) -> None:
    """From an entry of wav.scp."""
    write_wav(path, map(mix_down, recording_blocks(name, source)))
