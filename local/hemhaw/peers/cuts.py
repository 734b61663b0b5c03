"""Measure hemhaw cut, and erm's cuts if given, against aligned transcripts. docs/cut.md defines the measures.

Usage: python -m hemhaw.peers.cuts [--erm DIR] [--whisper MODEL --python PYTHON --uncut DIR] DATA LABELS OUT

DIR of --erm is from hemhaw.peers.erm. The recogniser is hemhaw.peers.whisper, which PYTHON must be able to run;
--uncut holds its output for DATA, and is filled if need be. Its output in OUT is kept, so after a change
to the detector or the cuts, remove OUT/heard_hemhaw.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from hemhaw.api.cut import cut
from hemhaw.api.detect import Filler, detect
from hemhaw.arrays import Floats
from hemhaw.audio.decode import read_mono
from hemhaw.corpora.numbers import spell_numbers
from hemhaw.corpora.transcripts import normalise
from hemhaw.cutting.edits import Edit, pieces, stretches
from hemhaw.formats.alignment import Alignment, read_alignments
from hemhaw.formats.datadir import DataDir, read_data_dir
from hemhaw.formats.spans import Span
from hemhaw.formats.text import write_lines
from hemhaw.peers.clicks import hard_splice, join_clicks
from hemhaw.peers.erm import read_cuts
from hemhaw.peers.wav import write_recording
from hemhaw.scoring.events import judge
from hemhaw.scoring.intervals import as_intervals, seconds_on, union

LEAST_REMOVED, MOST_DAMAGE = 0.9, 0.01
CONTROL, ORACLE = "hard cuts at hemhaw's detections", "hemhaw, given the true fillers"


def count_cuts(reference: Alignment, edits: list[Edit], source: Floats, output: Floats) -> dict[str, float]:
    removed = stretches(edits, "cut")
    verdicts = judge(reference, [Span(start, end, "cut") for start, end in removed.tolist()], "gap")
    fillers, words = (as_intervals(reference.spans(kind)) for kind in ("filler", "word"))
    clicks = join_clicks(source, output, pieces(edits, reference.duration))
    return {
        "seconds": reference.duration,
        "kept": sum(edit.action == "keep" for edit in edits),
        "fillers": len(fillers),
        "fillers hit": int(verdicts.hit.sum()),
        "filler seconds": float(np.diff(union(fillers)).sum()),
        "filler seconds removed": float(seconds_on(union(fillers), removed).sum()),
        "seconds removed": float(verdicts.seconds.sum()),
        "word seconds removed": float(verdicts.seconds_on_words.sum()),
        "words mostly gone": mostly_gone(words, removed),
        "joins": len(clicks),
        "clicks": sum(clicks),
    }


def without_fillers(words: Iterable[str], data: DataDir) -> list[str]:
    return [part for word in words if not data.fillers.type_of(word) for part in word.split("-")]


def heard_words(data: DataDir, recognised: Path, name: str) -> list[str]:
    text = json.loads((recognised / f"{name}.json").read_text(encoding="utf-8"))["text"]
    return without_fillers(normalise(spell_numbers(text), data.fillers), data)


def word_errors(data: DataDir, recognised: Path) -> dict[str, float]:
    errors = count = 0
    for name, utterance in data.utterances.items():
        said = without_fillers(utterance.words or (), data)
        errors, count = errors + Levenshtein.distance(said, heard_words(data, recognised, name)), count + len(said)
    return {"word errors": errors, "words": count}


def words_unheard(reference: Alignment, edits: list[Edit], before: list[str], after: list[str]) -> int:
    """Words mostly under a cut that the recogniser heard before it, and not after. The rest may be misaligned."""
    words = reference.spans("word")

    def matched(heard: list[str]) -> set[int]:
        blocks = Levenshtein.opcodes([word.label for word in words], heard).as_matching_blocks()
        return {index for block in blocks for index in range(block.a, block.a + block.size)}

    lost = as_intervals(words[index] for index in matched(before) - matched(after))
    return mostly_gone(lost, stretches(edits, "cut"))


def mostly_gone(words: Floats, removed: Floats) -> int:
    return int((seconds_on(words, removed) > np.diff(words)[:, 0] / 2).sum())


def recognise_all(args: argparse.Namespace, data: DataDir, folders: dict[str, Path]) -> dict[str, Path]:
    """The folder of recognised words for the uncut audio, and for each system's."""
    jobs = {"uncut": (args.data, args.uncut or args.out / "heard_uncut")}
    for system, folder in folders.items():
        (listing := args.out / f"data_{system}").mkdir(exist_ok=True)
        write_lines(listing / "wav.scp", (f"{name} {folder.resolve() / name}.wav" for name in data.recordings))
        jobs[system] = listing, args.out / f"heard_{system}"
    for job in jobs.values():
        subprocess.run([args.python, "-m", "hemhaw.peers.whisper", args.whisper, *job], check=True, stdout=sys.stderr)
    return {system: out for system, (_, out) in jobs.items()}


def cells(row: Counter[str]) -> dict[str, str]:
    def share(part: str, whole: str, form: str = ".0f") -> str:
        return f"{100 * row[part] / row[whole]:.1f}% ({row[part]:{form}} of {row[whole]:{form}})" if row[whole] else ""

    return {
        "Fillers removed": share("fillers hit", "fillers"),
        "Filler time removed, s": share("filler seconds removed", "filler seconds"),
        "Word damage, s": share("word seconds removed", "seconds removed", ".1f"),
        "Words mostly under a cut": str(row.get("words mostly gone", "")),
        "Of those, no longer recognised": str(row.get("words unheard", "")),
        "Fillers kept and listed": str(row.get("kept", "")),
        "Joins that click": share("clicks", "joins"),
        "Word error rate": share("word errors", "words"),
    }


def print_table(rows: dict[str, Counter[str]]) -> None:
    columns = [cells(row) for row in rows.values()]
    body = ([measure, *(column[measure] for column in columns)] for measure in columns[0])
    for line in (["", *rows], ["---"] * (len(rows) + 1), *body):
        print(f"| {' | '.join(line)} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--erm", "--whisper", "--uncut", "data", "labels", "out"):
        parser.add_argument(option, type=Path)
    parser.add_argument("--python", default=sys.executable)
    args = parser.parse_args()
    data, references = read_data_dir(args.data), read_alignments(args.labels)
    (ours := args.out / "hemhaw").mkdir(parents=True, exist_ok=True)
    folders = {"hemhaw": ours} | ({"erm": args.erm} if args.erm else {})
    rows: dict[str, Counter[str]] = {system: Counter() for system in (*folders, CONTROL, ORACLE)}
    for name, entry in data.recordings.items():
        write_recording(name, entry, audio := args.out / f"{name}.wav")
        cut(audio, ours / audio.name, force=True)
    heard = recognise_all(args, data, folders) if args.whisper else {}
    for name in data.recordings:
        audio = args.out / f"{name}.wav"
        source, reference, fillers = read_mono(audio), references[name], detect(audio)
        systems = {"hemhaw": cut(audio, cuts=fillers).edits}
        if args.erm:
            systems["erm"] = [Edit(span.start, span.end, "cut") for span in read_cuts(args.erm, name).spans]
        for system, edits in systems.items():
            rows[system].update(count_cuts(reference, edits, source, read_mono(folders[system] / audio.name)))
            if heard:
                before, after = (heard_words(data, heard[one], name) for one in ("uncut", system))
                rows[system]["words unheard"] += words_unheard(reference, edits, before, after)
        edits = [Edit(filler.start, filler.end, "cut") for filler in fillers]
        spliced = hard_splice(source, pieces(edits, reference.duration))
        rows[CONTROL].update(count_cuts(reference, edits, source, spliced))
        known = [Filler(*span) for span in reference.spans("filler") if span.duration]
        edits = cut(audio, given := args.out / "given.wav", cuts=known, force=True).edits
        rows[ORACLE].update(count_cuts(reference, edits, source, read_mono(given)))
    for system, folder in heard.items():
        rows.setdefault(system, Counter()).update(word_errors(data, folder))
    print_table(rows)
    row, uncut = rows["hemhaw"], rows.get("uncut", rows["hemhaw"])
    return int(
        row["fillers hit"] < LEAST_REMOVED * row["fillers"]
        or row["word seconds removed"] > MOST_DAMAGE * row["seconds removed"]
        or row["word errors"] > uncut["word errors"]
        or row["clicks"] > 0
    )


if __name__ == "__main__":
    sys.exit(main())
