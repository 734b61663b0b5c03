"""Turn a corpus into the data directories train, dev and test (with audio) and train_text, dev_text and test_text."""

import logging
from pathlib import Path

from hemhaw.corpora.corpus import Prepared, Settings, load_corpus
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import DataDir, write_data_dir, write_table
from hemhaw.formats.results import Cell, Results, Table
from hemhaw.stages.step import Step

log = logging.getLogger(__name__)
REASONS_SHOWN = 5


def run(step: Step, corpus_dir: Path) -> None:
    settings = step.settings(Settings)
    prepared = load_corpus(settings.corpus).prepare(corpus_dir, settings)
    if empty := [name for name, data in prepared.sets.items() if not data.utterances]:
        raise HemhawError(f"{corpus_dir} gives nothing for {', '.join(empty)}. {_left_out(prepared)}".strip())
    rows: list[list[Cell]] = []
    notes = []
    for name, data in prepared.sets.items():
        write_data_dir(step.out / name, data)
        words, fillers = sum(len(one.words or ()) for one in data.utterances.values()), _count_fillers(data)
        rows.append([name, len(data.utterances), words, fillers])
        log.info("%s: %d utterances, %d words, %d fillers", *rows[-1])
        if not fillers:
            notes.append(f"{name} has no fillers ({', '.join(data.fillers.targets)}); is --language right?")
    write_table(step.out / "left_out", ((key, " ".join(why.split())) for key, why in prepared.left_out.items()))
    if prepared.left_out:
        notes.append(f"{_left_out(prepared)} All are listed in {step.final / 'left_out'}.")
    for note in notes:
        log.warning(note)
    table = Table("data", "The prepared data", ["Set", "Utterances", "Words", "Fillers"], rows)
    Results("Data", [table], notes=notes).write(step.out)


def _count_fillers(data: DataDir) -> int:
    if "fillers" in data.labels:
        tokens = [span.label for spans in data.labels["fillers"].values() for span in spans]
    else:
        tokens = [word for utterance in data.utterances.values() for word in utterance.words or ()]
    targets = set(data.fillers.targets)
    return sum(token in targets for token in tokens)


def _left_out(prepared: Prepared) -> str:
    first = "; ".join(f"{key}: {why}" for key, why in sorted(prepared.left_out.items())[:REASONS_SHOWN])
    return f"Left out {len(prepared.left_out)} ({first})." if first else ""
