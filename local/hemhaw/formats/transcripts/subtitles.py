"""SRT and WebVTT. Fillers join the cues that are there, so no number or time changes."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import make_span
from hemhaw.formats.transcripts.words import LINE, Choice, Layout, Track, Word, beside, words_in

_TIMES = re.compile(r"\s*(\d+:[\d:.,]+)\s*-->\s*(\d+:[\d:.,]+)(\s.*)?")
_LIKE_TIMES = re.compile(r"\s*+\d+:\d+:\d\S{0,20}\W{1,20}\d+:\d|.*-->")
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
FEWEST_REPEATS = 3


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[re.Match[str]]
    heading: list[re.Match[str]]
    """Its number or name if it has one, and then the line with its times."""


def read(text: str, name: str, choice: Choice) -> Layout:
    cues = sorted(read_cues(text, name), key=lambda cue: cue.start)
    lines = [[list(words_in(line[1], cue.start, cue.end, line.start())) for line in cue.lines] for cue in cues]
    _refuse_repeats(lines, name)
    words = [word for cue in lines for line in cue for word in line]
    return Layout([Track(words, lambda added: (beside(words[one.word], one.filler.label, one.after) for one in added))])


def read_cues(text: str, name: str) -> list[Cue]:
    cues = list(_cues(text, name))
    if not cues and text.strip() and not text.lstrip().startswith("WEBVTT"):
        raise HemhawError(f"{name}: found no subtitles, with times such as 00:00:01,000 --> 00:00:02,500")
    return cues


def _cues(text: str, name: str) -> Iterator[Cue]:
    cue, in_comment = Cue(0, 0, [], []), False
    for number, line in enumerate(LINE.finditer(text), 1):
        if times := _TIMES.fullmatch(line[1]):
            span = make_span(f"{name}:{number}", times[1], "", end=times[2])
            before, heading = cue.lines, [line]
            # The line above is this cue's number or name, unless the file has none.
            if before and (before[-1][1].strip().isdigit() or (len(before) > 1 and not before[-2][1].strip())):
                heading.insert(0, before.pop())
            cue, in_comment = Cue(span.start, span.end, [], heading), False
            yield cue
        elif _NOT_A_CUE.match(line[1]) and not (cue.lines and cue.lines[-1][1].strip()) and cue.lines:
            in_comment = True
        elif not in_comment and _LIKE_TIMES.match(line[1]):
            raise HemhawError(f"{name}:{number}: expected times such as 00:00:01,000 --> 00:00:02,500")
        elif not in_comment:
            cue.lines.append(line)


def _refuse_repeats(cues: list[list[list[Word]]], name: str) -> None:
    """Rolling and word-by-word captions show each word several times, which hides when it was said."""
    said = [{tuple(word.text for word in line) for line in cue if len(line) > 2} for cue in cues]
    repeats = sum(bool(one & following) for one, following in itertools.pairwise(said))
    if repeats >= FEWEST_REPEATS and 2 * repeats > len(cues):
        raise HemhawError(f"{name}: most cues repeat a line of the cue before; give subtitles that show each word once")
