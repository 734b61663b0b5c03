"""Time the words and fillers of a data directory, and mark the sound that its transcripts don't explain.

Times in the directory's words.ctm, phones.ctm and fillers.ctm are used as they are. <ctc-dir> is from compute_ctc.sh.
"""

import functools
import json
import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hemhaw.alignment.aligner import Aligner, Emissions, MismatchError
from hemhaw.alignment.given import timed_tokens, with_marked_fillers, with_remaining_sound
from hemhaw.alignment.setup import AlignerSettings, load_aligner
from hemhaw.alignment.summary import summarise
from hemhaw.arrays import Floats
from hemhaw.audio.activity import sound_mask
from hemhaw.audio.decode import RATE
from hemhaw.audio.utterances import read_utterances
from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment, Token, alignment_line, read_alignment_lines, write_alignments
from hemhaw.formats.datadir import DataDir, Utterance, read_data_dir, read_table, write_table
from hemhaw.formats.spans import Span
from hemhaw.formats.text import write_lines
from hemhaw.stages.step import Step


@dataclass(frozen=True)
class Settings(AlignerSettings):
    use_given_times: bool


@functools.cache
def _load(step: Step) -> tuple[DataDir, Aligner, dict[str, str]]:
    data, settings = read_data_dir(step.inputs[0]), step.settings(Settings)
    if not settings.use_given_times:
        data = replace(data, labels={})
    return data, load_aligner(settings, data.fillers), read_table(step.inputs[1] / "index")


def _emissions(ctc_dir: Path, place: str) -> Emissions:
    file, name = place.split()
    with np.load(ctc_dir / file) as archive:
        return Emissions(archive[name], json.loads((ctc_dir / "letters.json").read_bytes()))


def _align(step: Step, utterance: Utterance, samples: Floats) -> Alignment:
    data, aligner, places = _load(step)
    given = data.labels
    duration, sound = len(samples) / RATE, sound_mask(samples)
    tokens: list[Token] = []
    phones: list[Span] = given.get("phones", {}).get(utterance.id, [])
    if words := given.get("words", {}).get(utterance.id):
        tokens = timed_tokens(words, phones, data.fillers, aligner.lexicon)
    elif utterance.words:
        emissions = _emissions(step.inputs[1], places[utterance.id]) if places else None
        tokens, phones = aligner.align(samples, sound, utterance.words, emissions)
    only_fillers_marked = "fillers" in given and not tokens
    if "fillers" in given:
        tokens = with_marked_fillers(tokens, given["fillers"].get(utterance.id, []), data.fillers, aligner.lexicon)
    return Alignment(
        duration, with_remaining_sound(tokens, sound, "speech" if only_fillers_marked else "unexplained"), phones
    )


def align(step: Step, keys: list[str], output: Path) -> None:
    """Writes the name of a file of alignments, and why each utterance that was left out was."""
    lines, mismatches = [], {}
    for utterance, samples in read_utterances(_load(step)[0], keys):
        try:
            alignment = _align(step, utterance, samples)
        except MismatchError as error:
            duration, mismatches[utterance.id] = len(samples) / RATE, str(error)
            alignment = Alignment(duration, [Token(0.0, duration, "<unexplained>", "unexplained")])
        lines.append(alignment_line(utterance.id, alignment))
    write_lines(written := output.with_suffix(".jsonl"), lines)
    output.write_text(json.dumps([written.name, mismatches]), encoding="utf-8")


def run(step: Step, data_dir: Path, ctc_dir: Path) -> None:
    step.settings(Settings)  # so that a bad setting fails here, and not in every job
    data = read_data_dir(data_dir)
    alignments: dict[str, Alignment] = {}
    mismatches: dict[str, str] = {}
    for path in step.map(align, data.batches()):
        written, reasons = json.loads(path.read_bytes())
        alignments |= read_alignment_lines(path.with_name(written))
        mismatches |= reasons
    write_alignments(step.out, alignments)
    data.fillers.write(step.out / "filler_list")
    results, problems = summarise(data_dir.name, data, alignments, mismatches)
    results.write(step.out)
    write_table(step.out / "problems", problems.items())
    for note in results.notes:
        logging.getLogger(__name__).warning(note)
    has_words = any(utterance.words for utterance in data.utterances.values())
    if has_words and not any(item.spans("word", "filler") for item in alignments.values()):
        raise HemhawError(f"{data_dir}: no transcript fits its audio")
