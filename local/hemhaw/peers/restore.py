"""Score the fillers in a recogniser's transcripts, before and after `hemhaw restore`.

Usage: python -m hemhaw.peers.restore DATA ALIGNMENTS TRANSCRIPTS, where TRANSCRIPTS is the output of
hemhaw.peers.whisper. docs/restore.md defines the scores. It fails if restoring changes a word, if a second pass adds
anything, or if F1 does not rise.
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from hemhaw.api.listening import Heard, listen
from hemhaw.arrays import Ints, Mask
from hemhaw.audio.utterances import recording_blocks
from hemhaw.corpora.numbers import spell_numbers
from hemhaw.corpora.transcripts import normalise
from hemhaw.detector.loading import load_detector
from hemhaw.detector.sources import Source
from hemhaw.formats.alignment import Alignment, read_alignments
from hemhaw.formats.datadir import read_data_dir
from hemhaw.formats.fillers import language_fillers
from hemhaw.formats.transcripts import read_transcript
from hemhaw.formats.transcripts.words import Choice, Word
from hemhaw.restoring.insertions import plan_insertions
from hemhaw.restoring.speech import speech_amounts
from hemhaw.scoring.events import judge
from hemhaw.scoring.intervals import match_one_to_one
from hemhaw.scoring.rates import Counts

ENGLISH = language_fillers("en")


def slots(tokens: Sequence[str]) -> tuple[list[str], list[int]]:
    """The words apart from fillers and neutral sounds, and for each filler how many of them come before it."""
    words: list[str] = []
    places = []
    for token in tokens:
        if ENGLISH.role(token) == "filler":
            places.append(len(words))
        elif ENGLISH.role(token) == "word":
            words += token.replace("okay", "ok").split("-")
    return words, places


def _distances(words: Sequence[str], others: Sequence[str]) -> Ints:
    """The edit distance between each beginning of `words` and each of `others`."""
    steps, other = np.arange(len(others) + 1), np.array(others)
    rows = [steps]
    for word in words:
        best = np.append(rows[-1][0] + 1, np.minimum(rows[-1][1:] + 1, rows[-1][:-1] + (other != word)))
        rows.append(np.minimum.accumulate(best - steps) + steps)
    return np.array(rows)


@lru_cache(maxsize=1)
def facing(words: tuple[str, ...], others: tuple[str, ...]) -> Mask:
    """Which gaps between words face each other in an alignment with the fewest edits. Repeats allow several."""
    through = _distances(words, others) + _distances(words[::-1], others[::-1])[::-1, ::-1]
    return np.asarray(through == through[0, 0])


def hits(reference: Sequence[str], hypothesis: Sequence[str], slack: int = 0) -> list[bool]:
    """For each filler of the hypothesis, whether the reference has one between the same words, give or take `slack`."""
    (true_words, true_places), (words, places) = slots(reference), slots(hypothesis)
    faces = facing(tuple(words), tuple(true_words))[:, true_places]
    candidates = [np.flatnonzero(faces[max(at - slack, 0) : at + slack + 1].any(axis=0)).tolist() for at in places]
    return [bool(hit) for hit in match_one_to_one(candidates, list(range(len(places))))]


def spoken(words: Sequence[Word]) -> list[tuple[str, ...]]:
    return [normalise(spell_numbers(word.text), ENGLISH) for word in words]


def tally(reference: Sequence[str], alignment: Alignment, path: Path, heard: Heard) -> Counter[tuple[str, str]]:
    """Hits, fillers written and fillers in the reference, for each row of the table."""
    transcript = read_transcript(path, Choice())
    words = transcript.layout.tracks[0].words
    speech = speech_amounts(heard.levels, heard.sound, heard.voiced)
    insertions = plan_insertions([words], heard.fillers, speech, ENGLISH).insertions[0]
    with tempfile.TemporaryDirectory() as folder:
        (output := Path(folder, path.name)).write_bytes(transcript.encode(transcript.text_with([insertions])))
        restored = read_transcript(output, Choice()).layout.tracks[0].words
    added = {one.word + one.after + number: one.filler for number, one in enumerate(insertions)}
    if [word[:3] for number, word in enumerate(restored) if number not in added] != [word[:3] for word in words]:
        sys.exit(f"{path}: a word has changed")

    counts: Counter[tuple[str, str]] = Counter()
    counts["again", "written"] = len(plan_insertions([restored], heard.fillers, speech, ENGLISH).insertions[0])
    verdicts = judge(alignment, list(added.values()), "gap")
    untranscribed = {number for number, hit, alarm in zip(added, *verdicts[:2], strict=True) if not hit and not alarm}
    tokens = [(number, token) for number, parts in enumerate(spoken(restored)) for token in parts]
    before, after = [token for number, token in tokens if number not in added], [token for _, token in tokens]
    excused = [number in untranscribed for number, token in tokens if ENGLISH.role(token) == "filler"]
    rows = {
        "before": hits(reference, before),
        "after": hits(reference, after),
        "after, excusing": [hit for hit, free in zip(hits(reference, after), excused, strict=True) if hit or not free],
        "after, excusing, one word off": [
            hit for hit, free in zip(hits(reference, after, slack=1), excused, strict=True) if hit or not free
        ],
    }
    for row, marks in rows.items():
        counts.update(
            {(row, "hits"): sum(marks), (row, "written"): len(marks), (row, "true"): len(slots(reference)[1])}
        )
    return counts


def scores(counts: Counter[tuple[str, str]], row: str) -> Counts:
    found = counts[row, "hits"]
    return Counts(found, counts[row, "written"] - found, counts[row, "true"] - found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "alignments", "transcripts"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--model", help="a pack (default: the shipped detector)")
    args = parser.parse_args()
    data, alignments, detector = read_data_dir(args.data), read_alignments(args.alignments), load_detector(args.model)
    totals: dict[str, Counter[tuple[str, str]]] = {}
    for key, utterance in data.utterances.items():
        heard = listen(Source(key, partial(recording_blocks, key, data.recordings[key])), detector, None, voicing=True)
        known = heard._replace(fillers=alignments[key].spans("filler"))
        for path in sorted(args.transcripts.glob(f"{key}.*")):
            for name, source in ((path.suffix, heard), (f"{path.suffix}, given the reference's times", known)):
                totals.setdefault(name, Counter()).update(tally(utterance.words or (), alignments[key], path, source))
    passed = bool(totals)
    for name, counts in totals.items():
        print(f"{name}: a second pass adds {counts['again', 'written']}")
        for row in (row for row, column in counts if column == "hits"):
            one = scores(counts, row)
            rates = f"precision {one.precision or 0:.3f}, recall {one.recall or 0:.3f}, F1 {one.f1 or 0:.3f}"
            print(f"  {row:30} {one.hits} hits, {one.false_alarms} false, {one.misses} missed: {rates}")
        passed &= not counts["again", "written"] and (scores(counts, "after").f1 or 0) > (
            scores(counts, "before").f1 or 0
        )
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
