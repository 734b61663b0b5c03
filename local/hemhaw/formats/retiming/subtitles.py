"""SRT, WebVTT, SubStation Alpha and SBV."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.retiming.mover import Mover, Time
from hemhaw.formats.transcripts.subtitles import read_cues
from hemhaw.formats.transcripts.words import Edit, edited

_TIME = r"\d++:[\d:]*+(?:[.,]\d++)?"
_TIMES = re.compile(rf"({_TIME})\s*-->\s*({_TIME})")
_WORD_TIME = re.compile(rf"<({_TIME})>")
_TAG = re.compile(r"<[^<>]{0,200}>|\{[^{}]{0,200}\}")
_DOTTED = r"\d++:\d++:\d++\.\d++"
# Each matches a whole cue: its start, its end and its text.
_SUBSTATION = re.compile(
    rf"(?m)^(?:Dialogue|Comment):[^,\r\n]*+, *+({_DOTTED}), *+({_DOTTED})(?:,[^,\r\n]*+){{6}},([^\r\n]*+)\r?\n?"
)
_SBV = re.compile(rf"(?m)^({_DOTTED}),({_DOTTED})[ \t]*+((?:\r?\n[^\r\n]++)*+)[\r\n]*+")


def retime(path: Path, text: str, mover: Mover) -> str:
    if path.suffix.lower() in (".srt", ".vtt"):
        return edited(text, _cue_edits(str(path), text, mover))
    is_sbv, edits = path.suffix.lower() == ".sbv", []
    if not (cues := list((_SBV if is_sbv else _SUBSTATION).finditer(text))):
        raise HemhawError(f"{path}: found no subtitles")
    for cue in cues:
        start, end = (Time.read(cue[group], cue.start(group), str(path)) for group in (1, 2))
        if mover.removes(start.seconds, end.seconds, _TAG.sub("", cue[3]), needs_length=True):
            edits.append(Edit(*cue.span(), ""))
        else:
            edits += mover.edits(start, end, decimals=3 if is_sbv else 2)
    return edited(text, edits)


def _cue_edits(name: str, text: str, mover: Mover) -> Iterator[Edit]:
    removed = 0
    for cue in read_cues(text, name):
        said = list(takewhile(lambda line: line[1].strip(), cue.lines))
        if mover.removes(cue.start, cue.end, _TAG.sub("", " ".join(line[1] for line in said)), needs_length=True):
            removed += 1
            yield Edit(cue.heading[0].start(), (cue.heading + cue.lines[: len(said) + 1])[-1].end(), "")
            continue
        if removed and (number := cue.heading[0][1].strip()).isdecimal() and len(number) < 10:
            yield Edit(*cue.heading[0].span(1), str(max(int(number) - removed, 1)))
        if not (times := _TIMES.search(text, *cue.heading[-1].span())):
            raise HemhawError(
                f"{name}: expected times such as 00:00:01,000 --> 00:00:02,500, not {cue.heading[-1][1][:40]!r}"
            )
        inside = [(one, 1) for line in cue.lines for one in _WORD_TIME.finditer(text, *line.span())]
        yield from mover.edits(
            *(Time.read(one[group], one.start(group), name) for one, group in [(times, 1), (times, 2), *inside])
        )
