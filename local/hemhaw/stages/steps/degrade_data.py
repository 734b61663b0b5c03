"""Copy the utterances of a data directory through rooms and noise, or with some turns far quieter, for testing.

Nothing moves in time, so the directory's alignments serve for the copy too.
"""

import functools
import wave
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.decode import RATE
from hemhaw.audio.utterances import read_utterances
from hemhaw.detector.training.degrade import in_rooms, with_noise, with_quiet_turns
from hemhaw.formats.datadir import read_data_dir, write_data_dir
from hemhaw.stages.detector_data import read_sounds
from hemhaw.stages.step import Step

_data_dir, _sounds = functools.cache(read_data_dir), functools.cache(read_sounds)


@dataclass(frozen=True)
class Settings:
    rooms_dir: str
    noise_dir: str
    snr_db: float
    quieter_db: float


def _write_wav(path: Path, samples: Floats) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * (30000 / (np.abs(samples).max() + 1e-9))).round().astype("<i2").tobytes())


def _file_name(step: Step, key: str) -> str:
    return f"{_numbers(step.inputs[0])[key]}.wav"


@functools.cache
def _numbers(data_dir: Path) -> dict[str, int]:
    return {key: number for number, key in enumerate(sorted(_data_dir(data_dir).utterances))}


def degrade(step: Step, keys: list[str], output: Path) -> None:
    settings = step.settings(Settings)
    for utterance, samples in read_utterances(_data_dir(step.inputs[0]), keys):
        random = np.random.default_rng(zlib.crc32(utterance.id.encode()))
        if settings.quieter_db:
            samples = with_quiet_turns(samples, settings.quieter_db, random)
        if settings.rooms_dir:
            samples = in_rooms(samples, _sounds(settings.rooms_dir), random)
        if settings.noise_dir:
            samples = with_noise(samples, _sounds(settings.noise_dir), settings.snr_db, random)
        _write_wav(output.with_name(f"copy-{_file_name(step, utterance.id)}"), samples)
    output.touch()


def run(step: Step, data_dir: Path) -> None:
    data = _data_dir(data_dir)
    made = step.map(degrade, data.batches())[0].parent
    names = {key: _file_name(step, key) for key in data.utterances}
    for name in names.values():
        (step.out / name).unlink(missing_ok=True)
        (step.out / name).hardlink_to(made / f"copy-{name}")
    utterances = {key: replace(one, recording=key, start=0.0, end=None) for key, one in data.utterances.items()}
    recordings = {key: str(step.final.absolute() / name) for key, name in names.items()}
    write_data_dir(step.out, replace(data, utterances=utterances, recordings=recordings, feats={}))
