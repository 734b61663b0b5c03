"""Put detectors in one table: run each pack over a data directory, at its own threshold, and score it.

Packs that don't detect are passed over. The word-level detector is given the alignment's words.
"""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hemhaw.audio.utterances import read_utterances
from hemhaw.detector.frames import FrameScorer
from hemhaw.detector.loading import LOADERS, load_detector
from hemhaw.detector.runtime import detector_pack
from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import UNLABELLED, Alignment, read_alignments
from hemhaw.formats.datadir import DataDir, read_data_dir
from hemhaw.formats.results import Cell, Results, Table
from hemhaw.formats.spans import Span, ctm_lines
from hemhaw.formats.text import write_lines
from hemhaw.packs import Pack
from hemhaw.scoring.events import COLUMNS, EventScorer, Protocol, sounds_between_words
from hemhaw.scoring.frames import ERROR_COLUMNS, FrameScores
from hemhaw.stages.step import Step

SECTION = "Detectors compared"
TITLES = {
    "wu_yan": "Wu and Yan, with smoothing",
    "medeiros": "Medeiros et al., given the transcript",
    "shipped": "Shipped detector",
    "detector": "Shipped detector",
    "large": "Large detector",
    "first": "Detector of 0.1.0",
    "without_croatian": "Large detector that has heard no Croatian",
    "neural": "Neural detector, fine-tuned here",
}
NOTES = {
    "gap": "Lenient: a detection counts if it touches the gap between the words around a transcribed filler, and one "
    "that lies on untranscribed sound counts neither way. The last row shows how much that gives away.",
    "overlap": "A detection is correct if it overlaps a reference filler. Untranscribed fillers count as false alarms.",
    "collar": "As overlap, and the start must lie within 0.2 s, the end within 0.2 s or half the filler's length.",
}


@dataclass(frozen=True)
class Settings:
    also: str
    reference: str
    protocols: tuple[Protocol, ...]
    title: str


@functools.cache
def _load(step: Step) -> tuple[DataDir, dict[str, Alignment], dict[str, Alignment], dict[str, Pack]]:
    settings, (data_dir, alignment_dir, *folders) = step.settings(Settings), step.inputs
    packs = {Path(name).name: detector_pack(name) for name in [*map(str, folders), settings.also] if name}
    data, alignments = read_data_dir(data_dir), read_alignments(alignment_dir)
    references = read_alignments(Path(settings.reference)) if settings.reference else alignments
    if missing := sorted(data.utterances.keys() - (alignments.keys() & references.keys())):
        raise HemhawError(f"{settings.reference or alignment_dir} has no labels for {missing[0]} of {data_dir}")
    references = {key: references[key] for key in data.utterances}
    return data, alignments, references, {name: pack for name, pack in packs.items() if pack.kind in LOADERS}


@functools.cache
def _frame_scorer(step: Step, name: str) -> FrameScorer | None:
    return FrameScorer.load(_load(step)[3][name])


def detect(step: Step, keys: list[str], output: Path) -> None:
    data, alignments, references, packs = _load(step)
    found: dict[str, Any] = {name: {"spans": {}, "filler": [], "fluent": []} for name in packs}
    for utterance, samples in read_utterances(data, keys):
        for name, pack in packs.items():
            spans = None
            if scorer := _frame_scorer(step, name):
                centres, scores, spans = scorer.scores(samples)
                reference = references[utterance.id]
                labels = reference.frame_labels(centres, [span.label for span in reference.spans("filler")])
                found[name]["filler"] += scores[labels >= 0].round(3).tolist()
                found[name]["fluent"] += scores[(labels < 0) & (labels != UNLABELLED)].round(3).tolist()
            if spans is None:
                words = functools.partial(lambda key, _: alignments[key], utterance.id)
                spans = load_detector(pack.folder).detect([samples[None]], words)
            found[name]["spans"][utterance.id] = spans
    output.write_text(json.dumps(found), encoding="utf-8")


def run(step: Step, data_dir: Path, alignment_dir: Path, *packs: Path) -> None:
    settings = step.settings(Settings)
    data, _, references, detectors = _load(step)
    parts = [json.loads(path.read_bytes()) for path in step.map(detect, data.batches())]
    systems, frame_rows = {}, []
    for name in detectors:
        spans = {key: [Span(*span) for span in found] for part in parts for key, found in part[name]["spans"].items()}
        write_lines(step.out / f"{name}.ctm", (line for key, found in spans.items() for line in ctm_lines(key, found)))
        systems[TITLES.get(name, name)] = spans
        filler, fluent = (np.sort([x for part in parts for x in part[name][side]]) for side in ("filler", "fluent"))
        if (scorer := _frame_scorer(step, name)) and len(filler) and len(fluent):
            frame_rows.append(
                _frame_row(
                    TITLES.get(name, name).partition(", with")[0], FrameScores(filler, fluent), scorer.dev_threshold
                )
            )
    recordings = {key: utterance.recording for key, utterance in data.utterances.items()}
    has_words = any(reference.spans("word") for reference in references.values())
    tables = []
    for protocol in (protocol for protocol in settings.protocols if has_words or protocol != "gap"):
        baseline = {key: sounds_between_words(reference) for key, reference in references.items()}
        compared = systems | ({"Every sound between words": baseline} if protocol == "gap" else {})
        rows: list[list[Cell]] = [
            [name, *EventScorer(references, spans, protocol, recordings=recordings).score().cells()]
            for name, spans in compared.items()
        ]
        tables.append(
            Table(
                f"detectors_{protocol}",
                f"{settings.title}: {protocol} protocol",
                ["System", *COLUMNS],
                rows,
                NOTES[protocol],
            )
        )
    if frame_rows:
        columns = ["System", "Detection rate", *ERROR_COLUMNS, "At the best test threshold"]
        note = "Wu and Yan's measure over labelled speech, at dev's threshold. They report 86.8 on other data."
        tables.append(Table("detectors_frames", f"{settings.title}: frames", columns, frame_rows, note))
    Results(SECTION, tables).write(step.out)


def _frame_row(title: str, scores: FrameScores, threshold: float) -> list[Cell]:
    errors = scores.errors(threshold)
    return [title, errors.percent, *errors.cells, scores.best().percent]
