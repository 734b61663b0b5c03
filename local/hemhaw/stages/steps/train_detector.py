"""Train the neural detector, or fine-tune one, on a GPU if there is one.

<folders> are pairs: a data directory and its alignment directory. pack_detector.sh makes the result usable.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import torch

from hemhaw.detector.runtime import NETWORK_FILE, detector_pack
from hemhaw.detector.training.loop import Schedule, train
from hemhaw.detector.training.weights import TYPES_FILE, load_network, save_network
from hemhaw.stages.detector_data import BankSettings, load_bank
from hemhaw.stages.step import Step


@dataclass(frozen=True)
class Settings(Schedule, BankSettings):
    start_from: str
    whisper: str
    types: tuple[str, ...]


def run(step: Step, *folders: Path) -> None:
    settings = step.settings(Settings)
    start = None if settings.whisper else detector_pack(settings.start_from)
    bank, _ = load_bank(step, folders, settings, settings.types)
    types = list(settings.types or bank.types)
    torch.manual_seed(settings.seed)
    heads = len(types), len(bank.phones)
    if start:
        network = load_network(start.file(NETWORK_FILE), *heads, same_types=start.settings["types"] == types)
    else:
        from hemhaw.detector.training.whisper import from_whisper  # transformers is slow to import

        network = from_whisper(settings.whisper, *heads)
    train(network, bank, settings, step.scratch / "checkpoint")
    save_network(network, step.out / NETWORK_FILE)
    (step.out / TYPES_FILE).write_text(json.dumps(types), encoding="utf-8")
