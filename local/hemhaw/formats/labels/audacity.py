"""Audacity's label tracks: start, end and label. There is no room for a confidence."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import PLAYER_CLOCK, LabelFile, Labelled, make_span
from hemhaw.formats.labels.spreadsheets import check_times
from hemhaw.formats.spans import Span
from hemhaw.formats.text import numbered_lines

_STARTS_WITH_TIMES = re.compile(r"""\d[\d.,]*+ *+\t *\d[\d.,]*+(\s|$)|"?\d++[.,]\d++[ ;,"\t]+\d++[.,]\d++([\s;,"]|$)""")
LINES_TRIED = 10


def is_label_track(path: Path) -> bool:
    """Whether a .txt file holds labels rather than a transcript. An empty one is a track without labels.

    So is one that has been given a title or other delimiters, for which an error is better than a reading as words.
    """
    lines = [line for _, line in itertools.islice(numbered_lines(path), LINES_TRIED)]
    return not lines or any(map(_STARTS_WITH_TIMES.match, lines))


def read(path: Path, tier: str) -> LabelFile:
    file = LabelFile({path.stem: []}, has_names=False)
    for number, line in numbered_lines(path):
        if line.startswith("\\"):  # the frequency range of the label above
            continue
        fields = line.split("\t" if "\t" in line else None, 2)
        if len(fields) < 2 or line[0].isalpha():
            raise HemhawError(f"{path}:{number}: expected an Audacity label: start, end and text, between tabs")
        where, label = f"{path}:{number}", "".join(fields[2:])
        if label == PLAYER_CLOCK:
            file.is_on_player_clock = True
            continue
        file.looks_written |= bool(re.search(r"[.,]\d{6}$", fields[0]))
        check_times(where, fields[0], fields[1], label, is_european=False)
        file.add(path.stem, make_span(where, fields[0], label, end=fields[1]), where, {})
    return file


def write(recordings: Sequence[Labelled]) -> str:
    spans = [*[Span(0, 0, PLAYER_CLOCK)] * recordings[0].marks_clock, *recordings[0].spans]
    return "".join(f"{one.start:.6f}\t{one.end:.6f}\t{' '.join(one.label.split())}\n" for one in spans)
