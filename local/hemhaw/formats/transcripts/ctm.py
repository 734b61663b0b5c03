"""NIST CTM. Each filler gets a line in the style of its neighbour's."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath

from hemhaw.errors import HemhawError
from hemhaw.formats.labels import as_id
from hemhaw.formats.labels.ctm import parse_record
from hemhaw.formats.labels.fields import is_silence
from hemhaw.formats.transcripts.words import LINE, Choice, Edit, Insertion, Layout, Track, Word, in_order


def read(text: str, name: str, choice: Choice) -> Layout:
    recordings: dict[str, dict[str, list[Word]]] = {}
    for number, line in enumerate(LINE.finditer(text), 1):
        fields = line[1].split()
        if fields and not fields[0].startswith((";;", "#")):
            span = parse_record(f"{name}:{number}", fields)
            words = recordings.setdefault(as_id(fields[0]), {}).setdefault(fields[1].upper(), [])
            if not is_silence(span.label):
                words.append(Word(span.label, span.start, span.end, *line.span(1)))
    channels = _recording(recordings, name, choice.recording)
    if choice.channel is not None and len(channels) > 1:
        names = sorted(channels)
        if not 1 <= choice.channel <= len(names):
            raise HemhawError(f"{name}: has no channel {choice.channel} (its channels: {', '.join(names)})")
        channels = {"": channels[names[choice.channel - 1]]}
    line_end = next(LINE.finditer(text))[2] or "\n"
    ordered = [sorted(words, key=lambda word: word.start) for words in channels.values()]
    return Layout([Track(words, partial(_edits, text, line_end, words)) for words in ordered])


def _recording(recordings: dict[str, dict[str, list[Word]]], name: str, wanted: str) -> dict[str, list[Word]]:
    if len(recordings) < 2:
        return next(iter(recordings.values()), {})
    matches = [key for key in recordings if key == wanted] or [k for k in recordings if PurePath(k).stem == wanted]
    if len(matches) != 1:
        raise HemhawError(f"{name}: has no recording {wanted} (it has {', '.join(sorted(recordings)[:5])})")
    return recordings[matches[0]]


def _edits(text: str, line_end: str, words: list[Word], insertions: Sequence[Insertion]) -> Iterator[Edit]:
    for insertion in insertions:
        word, (start, end) = words[insertion.word], in_order(words, insertion)
        values = {2: start, 3: end - start, 5: insertion.filler.confidence}
        pieces = re.findall(r"(\s*)(\S+)", text[word.first : word.last])
        line = ""
        for column, (space, field) in enumerate(pieces):
            if column in values and not field.strip("<>").isalpha():
                field = _like(field, values[column])
            line += space + (insertion.filler.label if column == 4 else field)
        yield (
            Edit(word.last, word.last, line_end + line)
            if insertion.after
            else Edit(word.first, word.first, line + line_end)
        )


def _like(model: str, value: float) -> str:
    decimals = re.search(r"([.,])(\d*)", model)
    mark, digits = (decimals[1], len(decimals[2])) if decimals else (".", 0)
    return f"{value:.{digits if round(value, digits) == round(value, 3) and digits > 1 else 3}f}".replace(".", mark)
