"""hemhaw detect and cut against erm, on one whole recording."""

from collections.abc import Iterator
from pathlib import Path

from hemhaw.benchmarks.cost import cost_of
from hemhaw.benchmarks.inputs import Inputs
from hemhaw.benchmarks.records import Comparison
from hemhaw.formats.labels import read_labels
from hemhaw.peers.erm import erm_command, read_cuts
from hemhaw.peers.wav import write_wav
from hemhaw.scoring.events import EventScorer


def compare(inputs: Inputs) -> Iterator[Comparison]:
    name, samples, reference = next(inputs.recordings("test"))
    write_wav(audio := Path(f"{name}.wav"), [samples])
    erm = erm_command("erm", inputs.whisper, audio, Path(f"{name}.json"))
    costs = {
        ("detect", 50): (cost_of("hemhaw", "detect", audio, "-o", "found.ctm"), cost_of(*erm, "--dry-run")),
        ("cut", 25): (cost_of("hemhaw", "cut", audio, "-o", "ours.wav"), cost_of(*erm, "-o", "theirs.wav")),
    }
    our_f1, their_f1 = (
        EventScorer({name: reference}, {name: spans}, "gap").score(bootstrap=False).f1 or 0
        for spans in (read_labels(Path("found.ctm"))[name], read_cuts(Path(), name).spans)
    )
    for (command, target), (ours, theirs) in costs.items():
        work, agreement = (
            f"hemhaw {command}, {reference.duration / 60:.0f} min",
            f"gap F1 {our_f1:.2f} against {their_f1:.2f}",
        )
        yield Comparison(work, "erm with whisper-small", ours, theirs, target, agreement, our_f1 >= their_f1)
