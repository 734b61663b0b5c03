"""Feature archives for a data directory, written in parallel: the part that feature steps share."""

import dataclasses
import json
import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from hemhaw.arrays import Floats
from hemhaw.audio.utterances import read_utterances
from hemhaw.formats.datadir import DataDir, write_data_dir, write_table
from hemhaw.formats.kaldi import scp_entry, write_ark
from hemhaw.stages.step import Step

log = logging.getLogger(__name__)


def write_archive(data: DataDir, keys: list[str], extract: Callable[[Floats], Floats], output: Path) -> None:
    """One task's work: `extract` turns each utterance's samples into its matrix."""
    counts = {}

    def matrices() -> Iterator[tuple[str, Floats]]:
        for utterance, samples in read_utterances(data, keys):
            features = extract(samples)
            counts[utterance.id] = len(features)
            yield utterance.id, features

    archive = output.with_suffix(".ark")
    offsets = write_ark(archive, matrices())
    output.write_text(json.dumps([archive.name, offsets, counts]), encoding="utf-8")


def make_archives(step: Step, data: DataDir, task: Callable[[Step, list[str], Path], None]) -> None:
    """Run `task`, which calls `write_archive`, and leave a copy of `data` with feats.scp in the step's folder."""
    entries: dict[str, str] = {}
    frames: dict[str, int] = {}
    for number, path in enumerate(step.map(task, data.batches()), 1):
        written, offsets, counts = json.loads(path.read_bytes())
        name = f"feats.{number}.ark"
        (step.out / name).hardlink_to(path.with_name(written))
        entries |= {key: scp_entry(step.final / name, offset) for key, offset in offsets.items()}
        frames |= counts
    write_data_dir(step.out, dataclasses.replace(data, feats=entries))
    write_table(step.out / "utt2num_frames", ((key, str(count)) for key, count in frames.items()))
    if empty := [key for key, count in frames.items() if not count]:
        log.warning("%d utterances are shorter than a frame, and have empty matrices: %s", len(empty), " ".join(empty))
