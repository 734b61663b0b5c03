"""Each command, from the shell and from a fresh Python."""

import contextlib
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from hemhaw.benchmarks.cost import cost_of
from hemhaw.benchmarks.inputs import SHORT_FILES, Inputs, Recording, write_joined, write_set
from hemhaw.benchmarks.records import Timing
from hemhaw.formats.alignment import read_alignments
from hemhaw.formats.spans import ctm_lines
from hemhaw.formats.text import write_lines
from hemhaw.insertion.transcripts import PAPER_FILLERS, spoken_sentences

TINY_SECONDS, TINY_WORDS, LONG_WORDS = 10, 12, 100_000
# The shell's arguments and the same in Python. Both run in a folder that `_prepare` has filled.
ON_ONE_FILE = {
    "detect": ("detect ../joined.wav", "hemhaw.detect('../joined.wav')"),
    "cut": ("cut ../joined.wav -o cut.wav", "hemhaw.cut('../joined.wav', 'cut.wav')"),
    "report": ("report ../joined.wav -o page.html", "hemhaw.report('../joined.wav', 'page.html')"),
    "restore": ("restore ../joined.wav ../joined.ctm", "hemhaw.restore('../joined.wav', '../joined.ctm')"),
    "score": ("score ../ali ../ali/fillers.ctm", "hemhaw.score('../ali', '../ali/fillers.ctm')"),
    "insert": ("insert ../prose.txt", "hemhaw.insert(Path('../prose.txt').read_text())"),
    "insert --dp": ("insert --dp 0.5 ../prose.txt", "hemhaw.insert(Path('../prose.txt').read_text(), dp=0.5)"),
}
INIT = {"init": ("init recipe", "hemhaw.init('recipe')")}
# Some commands take one file, so the shell would only multiply their start-up.
ON_SHORT_FILES = {
    "detect": ("detect ..", "list(hemhaw.detect_all('..'))"),
    "cut": ("", "for path in Path('..').glob('*.wav'): hemhaw.cut(path, path.name)"),
    "report": ("report .. -o page.html", "hemhaw.report('..', 'page.html')"),
    "restore": ("", "for path in Path('..').glob('*.ctm'): hemhaw.restore(path.with_suffix('.wav'), path)"),
    "score": ON_ONE_FILE["score"],
    "insert": ("", "for line in Path('../prose.txt').read_text().splitlines(): hemhaw.insert(line)"),
}


def _time(folder: Path, column: str, calls: dict[str, tuple[str, str]]) -> Iterator[Timing]:
    for name, (arguments, code) in calls.items():
        commands = {"shell": ["hemhaw", *arguments.split()]} if arguments else {}
        commands["Python"] = [sys.executable, "-c", f"import hemhaw\nfrom pathlib import Path\n{code}"]
        for way, command in commands.items():
            with tempfile.TemporaryDirectory(dir=folder) as outputs, contextlib.chdir(outputs):
                cost = cost_of(*command)
            yield Timing("Commands", name, f"{column}, {way}", cost)


def _prepare(folder: Path, lines: Iterable[str]) -> None:
    """Beside each recording its words without the fillers, for restore; and the text for insert."""
    for name, alignment in read_alignments(folder / "ali").items():
        if words := alignment.spans("word"):
            write_lines(folder / f"{name}.ctm", ctm_lines(name, words))
    write_lines(folder / "prose.txt", lines)


def _sentences(inputs: Inputs) -> list[list[str]]:
    spoken = spoken_sentences(inputs.ami / "data/train_text")
    return [words for sentence in spoken if (words := [word for word in sentence if word not in PAPER_FILLERS])]


def on_one_file(inputs: Inputs) -> Iterator[Timing]:
    words = [word for sentence in _sentences(inputs) for word in sentence]
    first = next(inputs.recordings("test"))
    start = first.alignment.spans("filler")[0].start
    sizes: dict[str, tuple[Iterable[Recording], int]] = {
        "Tiny": ([first.part("tiny", start, start + TINY_SECONDS)], TINY_WORDS),
        "Long": (inputs.recordings("test"), LONG_WORDS),
    }
    for column, (recordings, length) in sizes.items():
        write_joined(folder := Path(column).resolve(), recordings, folder / "ali")
        _prepare(folder, [" ".join(words[:length])])
        yield from _time(folder, column, ON_ONE_FILE | (INIT if column == "Tiny" else {}))


def on_short_files(inputs: Inputs) -> Iterator[Timing]:
    write_set(folder := Path("short").resolve(), inputs.short_recordings(), folder / "ali")
    _prepare(folder, map(" ".join, _sentences(inputs)[:SHORT_FILES]))
    yield from _time(folder, f"{SHORT_FILES:,} files", ON_SHORT_FILES)
