"""How well a set was aligned, and which utterances a user should look at."""

from collections.abc import Mapping

import numpy as np

from hemhaw.formats.alignment import Alignment, Kind
from hemhaw.formats.datadir import DataDir
from hemhaw.formats.results import Cell, Results, Table

SQUEEZED = 0.15  # seconds; few real fillers are this short
SUSPECT_SHARE = 0.35
SUSPECT_SECONDS = 3.0
PROBLEMS_NAMED = 10
SPOKEN: tuple[Kind, ...] = ("word", "filler", "neutral")


def _seconds(alignment: Alignment, *kinds: Kind) -> float:
    return sum(span.duration for span in alignment.spans(*kinds))


def _problem(alignment: Alignment, transcribed: int, mismatch: str | None) -> str:
    unexplained, explained = _seconds(alignment, "unexplained"), _seconds(alignment, *SPOKEN, "speech")
    if not explained:
        return f"left out: {mismatch or 'none of it is transcribed or labelled'}"
    if (missing := transcribed - len(alignment.spans(*SPOKEN))) > max(3, SUSPECT_SHARE * transcribed):
        return f"{missing} of its {transcribed} words were not found in the audio"
    if unexplained > max(SUSPECT_SECONDS, SUSPECT_SHARE * (explained + unexplained)):
        return f"{unexplained:.0f} s of its {explained + unexplained:.0f} s of sound are unexplained and unused"
    return ""


def summarise(
    name: str, data: DataDir, alignments: Mapping[str, Alignment], mismatches: Mapping[str, str]
) -> tuple[Results, dict[str, str]]:
    """A table row for the set, and what is wrong with each utterance that needs a look.

    `mismatches` says why the aligner refused an utterance.
    """
    transcripts = {key: utterance.words or () for key, utterance in data.utterances.items()}
    problems = {
        key: text
        for key, item in alignments.items()
        if (text := _problem(item, len(transcripts[key]), mismatches.get(key)))
    }
    roles = [data.fillers.role(word) for words in transcripts.values() for word in words]
    lengths = np.array([span.duration for item in alignments.values() for span in item.spans("filler")])
    row: dict[str, Cell] = {
        "Set": name,
        "Utterances": len(alignments),
        "Left out": sum(text.startswith("left out") for text in problems.values()),
        "Minutes": round(sum(item.duration for item in alignments.values()) / 60, 1),
        "Unexplained minutes": round(sum(_seconds(item, "unexplained") for item in alignments.values()) / 60, 1),
        "Words transcribed": roles.count("word"),
        "Words timed": sum(len(item.spans("word")) for item in alignments.values()),
        "Fillers transcribed": roles.count("filler"),
        "Fillers timed": len(lengths),
        "Median filler (s)": round(float(np.median(lengths)), 2) if len(lengths) else None,
        "Fillers of 150 ms or less": int((lengths < SQUEEZED + 1e-6).sum()),
    }
    notes = [f"{name}: {key}: {text}." for key, text in sorted(problems.items())[:PROBLEMS_NAMED]]
    if len(problems) > PROBLEMS_NAMED:
        notes.append(f"{name}: {len(problems) - PROBLEMS_NAMED} more are listed in the alignment folder's `problems`.")
    return Results(
        "Alignment and labels", [Table("alignment", "What was aligned", list(row), [list(row.values())])], notes=notes
    ), problems
