"""Fine-tune a Whisper encoder on aligned speech, and let it label the unexplained spans and unlabelled recordings.

<folders> are pairs: a data directory and its alignment directory. The output has a model-labelled alignment directory
for each pair, named as the given one. Use them for training only.
"""

import logging
from dataclasses import dataclass
from pathlib import Path

import torch

from hemhaw.detector.training.loop import Schedule, train
from hemhaw.detector.training.relabel import opinions, relabel, with_guessed_phones
from hemhaw.detector.training.whisper import from_whisper
from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment, write_alignments
from hemhaw.stages.detector_data import BankSettings, in_pairs, load_bank
from hemhaw.stages.step import Step


@dataclass(frozen=True)
class Settings(Schedule, BankSettings):
    whisper: str


def run(step: Step, *folders: Path) -> None:
    settings = step.settings(Settings)
    names = [folder.name for _, folder in in_pairs(folders)]
    if len(set(names)) < len(names):
        raise HemhawError("the alignment directories need different names")
    bank, utterances = load_bank(step, folders, settings)
    torch.manual_seed(settings.seed)
    teacher = from_whisper(settings.whisper, len(bank.types), len(bank.phones))
    train(teacher, bank, settings, step.scratch / "checkpoint")
    probability, types, phones = opinions(teacher, bank)
    labelled: list[dict[str, Alignment]] = [{} for _ in names]
    for (corpus, key, alignment), span in zip(utterances, bank.utterances, strict=True):
        frames = slice(*span)
        guessed = with_guessed_phones(alignment, phones[frames], bank)
        labelled[corpus][key] = relabel(guessed, probability[frames], types[frames], bank.pitch[frames] > 0, bank.types)
    for corpus, (name, alignments) in enumerate(zip(names, labelled, strict=True)):
        (step.out / name).mkdir()
        write_alignments(step.out / name, alignments)
        before = sum(len(alignment.spans("filler")) for number, _, alignment in utterances if number == corpus)
        after = sum(len(alignment.spans("filler")) for alignment in alignments.values())
        logging.getLogger(__name__).info("%s: %d fillers given, %d model-labelled", name, before, after - before)
