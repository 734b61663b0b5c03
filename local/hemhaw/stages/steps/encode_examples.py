"""Run the frozen encoder of a large Whisper over training examples, and keep its states for train_large_head.sh.

<folders> are pairs: a data directory and its alignment directory. The examples are their windows as recorded, and
edited and degraded ones. Each takes most of a second on a core, and 0.5 MB.
"""

import functools
import itertools
import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hemhaw.arrays import Floats, Ints
from hemhaw.audio.utterances import read_utterances
from hemhaw.detector.large.frozen import FrozenEncoder, Whisper
from hemhaw.detector.large.training import EXAMPLES_FILE, write_examples
from hemhaw.detector.loading import load_neural
from hemhaw.detector.spectra import FRAMES_PER_STEP, power_spectra
from hemhaw.detector.training.bank import Bank
from hemhaw.detector.training.loop import examples
from hemhaw.detector.windows import CHUNK, windows
from hemhaw.formats.alignment import UNLABELLED
from hemhaw.formats.datadir import read_data_dir
from hemhaw.stages.detector_data import BankSettings, in_pairs, load_bank
from hemhaw.stages.step import Step

BATCH = 16
_encoder = functools.cache(FrozenEncoder)


@dataclass(frozen=True)
class Settings(BankSettings):
    recorded: bool
    edited: int
    seed: int
    small: str
    gate_logit: float


def _recorded(bank: Bank, names: Sequence[tuple[int, str]], data_dirs: Sequence[Path]) -> Iterator[tuple[Floats, Ints]]:
    """The windows that the detector would hear, each with the labels of its own steps."""
    spans = dict(zip(names, bank.utterances.tolist(), strict=True))
    for corpus, folder in enumerate(data_dirs):
        for utterance, samples in read_utterances(read_data_dir(folder), [key for n, key in names if n == corpus]):
            start, stop = spans[corpus, utterance.id]
            remaining = bank.labels[start + 1 : stop : FRAMES_PER_STEP]
            for window in windows([samples[None]], CHUNK):
                power = power_spectra(window.samples[0])
                labels = np.full(len(power) // FRAMES_PER_STEP, UNLABELLED)
                labels[window.kept], remaining = np.split(remaining, [len(labels[window.kept])])
                yield power, labels


def _edited(bank: Bank, count: int, seed: int) -> Iterator[tuple[Floats, Ints]]:
    for power, labels, _ in examples(bank, range(-(-count // BATCH)), BATCH, seed):
        yield from zip(power.cpu().numpy(), labels.cpu().numpy(), strict=True)


def encode(step: Step, path: str, output: Path) -> None:
    encoder = _encoder(step.settings(Whisper))
    with np.load(path) as archive:
        arrays = list(archive.values())
    write_examples(output, [encoder.states(power) for power in arrays[::2]], arrays[1::2])


def run(step: Step, *folders: Path) -> None:
    settings, small = step.settings(Settings), load_neural(step.settings(Settings).small)
    bank, utterances = load_bank(step, folders, settings, small.calibration.types)
    names, data_dirs = [utterance[:2] for utterance in utterances], [folder for folder, _ in in_pairs(folders)]
    candidates = itertools.chain(
        _recorded(bank, names, data_dirs) if settings.recorded else (), _edited(bank, settings.edited, settings.seed)
    )
    wanted = (
        (power, labels)
        for power, labels in candidates
        if (labels >= 0).any() or small.network.run(power)[:, 0].max() >= settings.gate_logit
    )
    paths: list[str] = []
    while batch := list(itertools.islice(wanted, BATCH)):
        paths.append(str(step.scratch / f"spectra{len(paths)}.npz"))
        np.savez(paths[-1], *itertools.chain(*batch))
    logging.getLogger(__name__).info("encoding %d batches of %d examples", len(paths), BATCH)
    for number, path in enumerate(step.map(encode, paths)):
        (step.out / f"{number}.npz").unlink(missing_ok=True)
        (step.out / f"{number}.npz").hardlink_to(path)
    described = vars(step.settings(Whisper)) | {"types": small.calibration.types}
    (step.out / EXAMPLES_FILE).write_text(json.dumps(described), encoding="utf-8")
