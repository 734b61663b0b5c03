"""Let a neural detector label the unexplained sound of an alignment directory, or whole unlabelled recordings.

Where it is sure, the sound becomes a filler or fluent speech; elsewhere it stays unlabelled. The output is a
model-labelled alignment directory. Use it for training only.
"""

import functools
import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from hemhaw.audio.activity import voiced_mask
from hemhaw.audio.utterances import read_utterances
from hemhaw.detector.loading import load_neural
from hemhaw.detector.spectra import FRAMES_PER_STEP
from hemhaw.detector.training.relabel import relabel
from hemhaw.formats.alignment import Alignment, AlignmentFolder, alignment_line, read_alignment_lines, write_alignments
from hemhaw.formats.datadir import read_data_dir
from hemhaw.formats.text import write_lines
from hemhaw.stages.step import Step

_data_dir, _alignments = functools.cache(read_data_dir), functools.cache(AlignmentFolder)


@dataclass(frozen=True)
class Settings:
    model: str


def label(step: Step, keys: list[str], output: Path) -> None:
    detector, (data_dir, alignment_dir) = load_neural(step.settings(Settings).model), step.inputs
    lines = []
    for utterance, samples in read_utterances(_data_dir(data_dir), keys):
        alignment = _alignments(alignment_dir)[utterance.id]
        if steps := list(detector.network.scores([samples[None]])):
            scores = np.repeat(np.concatenate(steps), FRAMES_PER_STEP, axis=0)
            probability, types = expit(scores[:, 0]), scores[:, 1:].argmax(axis=1)
            alignment = relabel(alignment, probability, types, voiced_mask(samples), detector.calibration.types)
        lines.append(alignment_line(utterance.id, alignment))
    write_lines(output, lines)


def run(step: Step, data_dir: Path, alignment_dir: Path) -> None:
    labelled: dict[str, Alignment] = {}
    for path in step.map(label, _data_dir(data_dir).batches()):
        labelled |= read_alignment_lines(path)
    write_alignments(step.out, labelled)
    given = _alignments(alignment_dir)
    before, after = (sum(len(some[key].spans("filler")) for key in labelled) for some in (given, labelled))
    logging.getLogger(__name__).info("%d fillers given, %d model-labelled", before, after - before)
