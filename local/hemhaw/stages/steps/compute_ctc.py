"""Run a CTC model over a data directory, giving the letter probabilities that anchor the alignment."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from hemhaw.audio.utterances import read_utterances
from hemhaw.formats.datadir import DataDir, read_data_dir, write_table
from hemhaw.stages.step import Step

if TYPE_CHECKING:  # PyTorch takes seconds to import, which only the jobs need pay
    from hemhaw.alignment.ctc_model import CtcModel


@dataclass(frozen=True)
class Settings:
    model: str
    precision: Literal["auto", "float32", "bfloat16"]
    longest_pause: float


@functools.cache
def _load(step: Step) -> tuple[DataDir, "CtcModel"]:
    from hemhaw.alignment.ctc_model import CtcModel

    settings = step.settings(Settings)
    return read_data_dir(step.inputs[0]), CtcModel(settings.model, settings.precision)


def encode(step: Step, keys: list[str], output: Path) -> None:
    data, model = _load(step)
    pause = step.settings(Settings).longest_pause
    arrays = [model.log_probabilities(samples, pause) for _, samples in read_utterances(data, keys)]
    with output.open("wb") as file:
        np.savez(file, *arrays, letters=json.dumps(model.letters))


def run(step: Step, data_dir: Path) -> None:
    if step.settings(Settings).model == "none":
        write_table(step.out / "index", [])
        return
    batches = read_data_dir(data_dir).batches()
    for number, path in enumerate(step.map(encode, batches)):
        (step.out / f"{number}.npz").hardlink_to(path)
    with np.load(step.out / "0.npz") as first:
        (step.out / "letters.json").write_text(str(first["letters"]), encoding="utf-8")
    places = (
        (key, f"{number}.npz arr_{place}") for number, keys in enumerate(batches) for place, key in enumerate(keys)
    )
    write_table(step.out / "index", places)
