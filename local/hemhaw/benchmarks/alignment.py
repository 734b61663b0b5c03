"""Stage 2, against wav2vec2 in float32 over the whole recording: with the same search after it, and alone."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from hemhaw.benchmarks.cost import Cost, cost_of
from hemhaw.benchmarks.inputs import Inputs
from hemhaw.benchmarks.records import Comparison
from hemhaw.formats.alignment import Kind, read_alignments
from hemhaw.formats.datadir import read_data_dir, write_data_dir

COLLAR = 0.05  # seconds, at both ends
LEAST_SAME = 0.9


def _same(kind: Kind) -> tuple[int, int]:
    """How many of the labels made from float32 we have too, and how many there are."""
    ours, theirs = (next(iter(read_alignments(Path(name)).values())).spans(kind) for name in ("ali", "their_ali"))
    close = {
        other
        for one, other in itertools.product(ours, theirs)
        if one.label == other.label and max(abs(one.start - other.start), abs(one.end - other.end)) <= COLLAR
    }
    return len(close), len(theirs)


def compare(inputs: Inputs) -> Iterator[Comparison]:
    test = read_data_dir(inputs.osce / "data/test")
    write_data_dir(Path("data"), test.subset([min(test.utterances)]))
    ours = [cost_of("hemhaw-step", "compute_ctc", "data", "ctc"), cost_of("hemhaw-step", "align", "data", "ctc", "ali")]
    plain = ["--precision", "float32", "--longest-pause", 0]
    encoding = cost_of("hemhaw-step", "compute_ctc", *plain, "data", "their_ctc")
    search = cost_of("hemhaw-step", "align", "data", "their_ctc", "their_ali")
    (words, all_words), (fillers, all_fillers) = _same("word"), _same("filler")
    minutes = sum(one.duration for one in read_alignments(Path("ali")).values()) / 60
    peers = {"wav2vec2 in float32, then our search": Cost.total([encoding, search]), "Its encoding alone": encoding}
    for peer, theirs in peers.items():
        yield Comparison(
            f"Alignment, {minutes:.0f} min",
            peer,
            Cost.total(ours),
            theirs,
            2,
            f"{words:,} of {all_words:,} words and {fillers} of {all_fillers} fillers within 50 ms",
            words >= LEAST_SAME * all_words and fillers >= LEAST_SAME * all_fillers,
        )
