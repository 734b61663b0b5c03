"""Table 3 of Medeiros et al., and their future work: the classifier on recognised words, and both systems combined.

For dev and then for test, give the outputs of make_pitch.sh, of align.sh on the transcripts, of recognise.sh, and of
align.sh on what was recognised. The combinations are tuned on dev.
"""

import logging
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment, read_alignments
from hemhaw.formats.datadir import read_data_dir
from hemhaw.formats.labels import read_labels
from hemhaw.formats.results import Cell, Results, Table
from hemhaw.formats.spans import Span
from hemhaw.prosody import tables
from hemhaw.prosody.combination import Detections, on_labelled_sound, tune_combination
from hemhaw.prosody.detector import THRESHOLD, ProsodyDetector
from hemhaw.prosody.folders import PitchFolder, read_detector, read_trained
from hemhaw.prosody.word_features import spoken_words
from hemhaw.scoring import events
from hemhaw.scoring.slots import SLOT_COLUMNS, slot_cells
from hemhaw.stages.step import Step


@dataclass(frozen=True)
class Settings:
    classifier: str


@dataclass(frozen=True)
class Set:
    references: dict[str, Alignment]
    recordings: dict[str, str]
    recognised_fillers: Detections
    words: dict[str, Detections]
    """The "forced" and the "recognised" ones, with the classifier's probability as their confidence."""
    word_error_rate: float


def _read_set(detector: ProsodyDetector, pitch: PitchFolder, forced_dir: Path, asr_dir: Path, asr_ali_dir: Path) -> Set:
    data, heard = read_data_dir(asr_dir), read_labels(asr_dir / "recognised.ctm")
    # Where a transcript could not be aligned there is nothing to judge a detection by.
    references = {key: item for key, item in read_alignments(forced_dir).items() if spoken_words(item)}
    if not references:
        raise HemhawError(f"{forced_dir} has no timed words")
    recognised = read_alignments(asr_ali_dir)
    if missing := sorted(references.keys() - (data.utterances.keys() & recognised.keys())):
        raise HemhawError(f"{asr_dir} or {asr_ali_dir} lacks utterance {missing[0]} of {forced_dir}")

    def classify(key: str, alignment: Alignment) -> list[Span]:
        words = spoken_words(alignment)
        scores = detector.probabilities(words, pitch[key]).tolist() if words else []
        return [word.span._replace(confidence=score) for word, score in zip(words, scores, strict=True)]

    spoken = {key: [word.text for word in spoken_words(item)] for key, item in references.items()}
    word_errors = sum(Levenshtein.distance(text, data.utterances[key].words or ()) for key, text in spoken.items())
    return Set(
        references,
        {key: data.utterances[key].recording for key in references},
        {key: [span for span in heard.get(key, []) if data.fillers.role(span.label) == "filler"] for key in references},
        {
            kind: {key: classify(key, alignments[key]) for key in references}
            for kind, alignments in (("forced", references), ("recognised", recognised))
        },
        word_errors / sum(map(len, spoken.values())),
    )


def run(
    step: Step,
    model_dir: Path,
    dev_pitch: Path,
    dev_alignment: Path,
    dev_recognised: Path,
    dev_recognised_alignment: Path,
    test_pitch: Path,
    test_alignment: Path,
    test_recognised: Path,
    test_recognised_alignment: Path,
) -> None:
    name = step.settings(Settings).classifier
    detector, expected = read_detector(model_dir, name), read_trained(model_dir).settings["pitch"]
    dev = _read_set(detector, PitchFolder(dev_pitch, expected), dev_alignment, dev_recognised, dev_recognised_alignment)
    test = _read_set(
        detector, PitchFolder(test_pitch, expected), test_alignment, test_recognised, test_recognised_alignment
    )
    title = detector.classifier.TITLE
    systems: dict[str, Detections] = {"Recogniser": test.recognised_fillers}
    for kind, words in test.words.items():
        systems[f"{title}, {kind} words"] = {
            key: [span for span in spans if span.confidence > THRESHOLD] for key, spans in words.items()
        }
    notes, remarks = [], [f"The recogniser's word error rate is {test.word_error_rate:.1%}."]
    if _has_fillers(dev):
        for kind, words in test.words.items():
            # Without this row, what a better threshold gains would pass for the recogniser's doing.
            alone = tune_combination(dev.references, dev.words[kind], {}, weights=[0])
            systems[f"{title}, {kind} words, dev threshold"] = alone.apply(words, {})
            chosen = tune_combination(dev.references, dev.words[kind], dev.recognised_fillers)
            systems[f"Combined, {kind} words"] = chosen.apply(words, test.recognised_fillers)
            remarks.append(
                f"On {kind} words dev gave its vote weight {chosen.weight}, at threshold {chosen.threshold:.2f}."
            )
    else:
        notes.append(f"{dev_alignment} has no fillers to tune on, so the combined systems are left out.")
    if not _has_fillers(test):
        notes.append(f"{test_alignment} has no fillers, so recall and SER are undefined.")
    for note in notes:
        logging.getLogger(__name__).warning(note)
    paper = {"Recogniser": "recogniser", f"{title}, forced words": name}
    found = [_table_3(test, systems, paper, " ".join(remarks)), _gap_table(test, systems)]
    Results(tables.SECTION, found, notes=notes).write(step.out)


def _has_fillers(data: Set) -> bool:
    return any(alignment.spans("filler") for alignment in data.references.values())


def _table_3(test: Set, systems: dict[str, Detections], paper: dict[str, str], remarks: str) -> Table:
    rows: list[list[Cell]] = []
    for title, spans in systems.items():
        judged = on_labelled_sound(test.references, spans)
        counts = events.EventScorer(test.references, judged).score(bootstrap=False)
        unjudged = sum(map(len, spans.values())) - counts.hits - counts.false_alarms
        rows.append([title, *slot_cells(counts), unjudged, *tables.paper_cells(paper.get(title, ""))])
    return Table(
        "medeiros_3",
        "Table 3: the recogniser, the classifier, and both",
        ["System", *SLOT_COLUMNS, "Not judged", *tables.PAPER_COLUMNS],
        rows,
        "Test set, overlap protocol. Detections on neutral sounds, or mostly on sound that the transcript doesn't "
        f"explain, are not judged. Only the rows on forced words use the transcript. {remarks} {tables.DATA_DIFFER}",
    )


def _gap_table(test: Set, systems: dict[str, Detections]) -> Table:
    baseline = {key: events.sounds_between_words(item) for key, item in test.references.items()}
    rows: list[list[Cell]] = [
        [title, *events.EventScorer(test.references, spans, "gap", recordings=test.recordings).score().cells()]
        for title, spans in {**systems, "Every sound between the reference's words": baseline}.items()
    ]
    return Table("medeiros_3_gap", "The same systems by the lenient gap protocol", ["System", *events.COLUMNS], rows)
