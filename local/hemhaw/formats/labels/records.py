"""The lines of NIST's formats: fields between spaces, and comments after `;;`."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from hemhaw.formats.labels.fields import PLAYER_CLOCK, LabelFile, Labelled, as_id
from hemhaw.formats.text import numbered_lines

# A comment, so other tools skip it, but without it a recording with no labels would look as if it had been missed.
_EMPTY = ";; nothing found in"
_CLOCK = f";; {PLAYER_CLOCK}"


def read_records(path: Path, file: LabelFile) -> Iterator[tuple[str, list[str]]]:
    """Each line's place and fields. Recordings that the file declares empty go into `file`."""
    for number, line in numbered_lines(path):
        fields = line.split()
        if fields[:-1] == _EMPTY.split():
            file.labels.setdefault(fields[-1], [])
        elif line == _CLOCK:
            file.is_on_player_clock = True
        elif not line.startswith((";;", "#")):
            file.looks_written |= len(fields) > 5  # it has a confidence
            yield f"{path}:{number}", fields


def records_text(recordings: Sequence[Labelled], lines: Callable[[Labelled], list[str]]) -> str:
    """In order of name, as NIST's scorers need them."""
    one_word = [
        Labelled(as_id(one.name), [span._replace(label=as_id(span.label)) for span in one.spans]) for one in recordings
    ]
    one_word.sort(key=lambda one: one.name)
    clock = f"{_CLOCK}\n" * any(one.marks_clock for one in recordings)
    return clock + "".join(f"{line}\n" for one in one_word for line in lines(one) or [f"{_EMPTY} {one.name}"])
