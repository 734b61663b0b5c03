"""Whisper's JSON, as its many implementations write it.

A file may say the same words several times over: as one text, as segments, and in lists of timed words. The view with
the finest times decides where a filler goes, and it is then added to them all.
"""

import difflib
import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from hemhaw.errors import HemhawError
from hemhaw.formats.limits import LONGEST_TIME
from hemhaw.formats.transcripts.json_nodes import Node, parse
from hemhaw.formats.transcripts.words import (
    UNSPACED,
    Choice,
    Edit,
    Insertion,
    Layout,
    Track,
    Word,
    beside,
    edited,
    in_order,
    words_in,
)

_SEGMENTS = ("segments", "transcription", "chunks")  # Whisper, whisper.cpp, Transformers
_WORD_LISTS = ("words", "word_segments")  # OpenAI's API, WhisperX
_CONFIDENCES = ("probability", "score", "confidence")
WINDOW = 1000  # words; two views that differ for longer than this are not brought back in step
Times = tuple[float, float]


class _View(NamedTuple):
    words: list[Word]
    entries: list[Node | None]
    """For each word, its object in a list of words, or None if it stands in running text."""

    def add(self, words: Sequence[Word], entry: Node | None = None) -> None:
        self.words.extend(words)
        self.entries.extend([entry] * len(words))


def read(text: str, name: str, choice: Choice) -> Layout:
    root = parse(text, name)
    words, views = _views(text, name, root)
    language = root.members.get("result", root).members.get("language", root).value
    return Layout([Track(words, partial(_edits, text, words, views))], language if isinstance(language, str) else "")


def text_removals(text: str, name: str, root: Node, is_gone: Callable[[Word], bool]) -> Iterator[Edit]:
    """Take words out of the running texts, so that those agree with the lists that they are taken out of."""
    words, views = _views(text, name, root)
    gone = [number for number, word in enumerate(words) if is_gone(word)]
    for view in (view for view in views if view.words and gone):
        places = _corresponding(words, view.words)
        for number in gone:
            word = view.words[index := places[number][0]]
            if view.entries[index] is None and _key(word) == _key(words[number]):
                is_spaced = text[word.first - 1] == " "
                yield Edit(word.first - is_spaced, word.last + (not is_spaced and text[word.last] == " "), "")


def _views(text: str, name: str, root: Node) -> tuple[list[Word], list[_View]]:
    """The words with the finest times, and all the views."""
    top = root.members
    lists = [top[key].items for key in _WORD_LISTS if key in top]
    segments = next((top[key] for key in _SEGMENTS if key in top), root).items
    if not (lists or segments or top.keys() & _SEGMENTS):
        raise HemhawError(f"{name}: has no timed segments or words; expected Whisper's JSON (verbose_json from an API)")
    finest, by_segment, listed, whole = (_View([], []) for _ in range(4))
    for number, segment in enumerate(segments, 1):
        times, said = _times(segment, f"{name}: segment {number}"), segment.members.get("text")
        if times is None or said is None or not isinstance(said.value, str):
            raise HemhawError(f"{name}: segment {number} needs a start, an end and a text")
        written = _running(text, said, times)
        if entries := segment.members.get("words", said).items:
            _add_entries(finest, entries, times[0], name)
        else:
            finest.add(written)
        by_segment.add(written)
    for entries in lists[:1]:
        _add_entries(listed, entries, 0.0, name)
    if "text" in top and isinstance(top["text"].value, str):
        whole.add(_running(text, top["text"], (0.0, 0.0)))
    leading = listed if listed.words and not any(finest.entries) else finest
    return leading.words, [finest, by_segment, listed, whole]


def _times(node: Node, where: str) -> Times | None:
    fields, scale = node.members, 1
    if "offsets" in fields:
        pair, scale = [fields["offsets"].members.get(key) for key in ("from", "to")], 1000
    else:
        pair = [*fields["timestamp"].items] if "timestamp" in fields else [fields.get("start"), fields.get("end")]
    values = [one.value for one in pair if one and one.value is not None]
    if not all(isinstance(value, int | float) and 0 <= value <= LONGEST_TIME * scale for value in values):
        raise HemhawError(f"{where}: times should be numbers of seconds, not {values}")
    return (values[0] / scale, max(values) / scale) if values else None


def _running(text: str, string: Node, times: Times) -> list[Word]:
    offsets = string.offsets(text)
    return [one._replace(first=offsets[one.first], last=offsets[one.last]) for one in words_in(string.value, *times)]


def _spelling(entry: Node) -> Node | None:
    node = entry.members.get("word") or entry.members.get("text")
    return node if node and isinstance(node.value, str) else None


def _add_entries(view: _View, entries: list[Node], time: float, name: str) -> None:
    spellings = [_spelling(entry) for entry in entries]
    spaced = any(node and node.value.startswith(" ") for node in spellings)
    for number, (entry, node) in enumerate(zip(entries, spellings, strict=True)):
        if node is None:
            raise HemhawError(f"{name}: a word near {time:.0f} s has no `word` or `text`")
        start, time = _times(entry, f"{name}: the word {node.value!r}") or (time, time)
        piece = node.value.strip()
        # Whisper splits "follow-up" and "38.5", and marks the first part alone with a space.
        continues = spaced and not re.match(rf"\s|[{UNSPACED}]", node.value) and number
        if (continues or (number and not any(map(str.isalnum, piece)))) and view.words and view.entries[-1]:
            view.words[-1] = view.words[-1]._replace(text=view.words[-1].text + piece, end=time, last=entry.last)
        else:
            view.add([Word(piece, start, time, entry.first, entry.last)], entry)


def _edits(text: str, leading: list[Word], views: list[_View], insertions: Sequence[Insertion]) -> list[Edit]:
    edits: dict[tuple[int, Edit], None] = {}  # the finest view is the segments' own text where they list no words
    for view in (view for view in views if view.words):
        places = _corresponding(leading, view.words)
        for number, insertion in enumerate(insertions):
            index = places[insertion.word][insertion.after]
            word, entry = view.words[index], view.entries[index]
            if entry is None:
                edit = beside(word, insertion.filler.label, insertion.after)
                edits[number, edit._replace(text=_string(text, edit.text)[1:-1])] = None
            else:
                edits[number, _new_entry(text, word, entry, insertion, in_order(leading, insertion))] = None
    return [edit for _, edit in edits]


def _key(word: Word) -> str:
    return re.sub(r"\W", "", word.text.lower())


def _corresponding(words: list[Word], others: list[Word]) -> list[tuple[int, int]]:
    """For each word, the others that it starts and ends in. Views differ where someone has corrected only one."""
    keys = [list(map(_key, side)) for side in (words, others)]
    if keys[0] == keys[1]:
        return [(index, index) for index in range(len(words))]
    places = []
    for low, high, other_low, other_high in _matched_runs(*keys):
        share = (other_high - other_low) / max(high - low, 1)
        for step in range(high - low):
            first, last = other_low + int(step * share), other_low + math.ceil((step + 1) * share) - 1
            places.append((min(first, len(others) - 1), max(min(last, len(others) - 1), 0)))
    return places


def _matched_runs(first: list[str], second: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """difflib's runs, a window at a time: on a whole transcript its time grows faster than the square."""
    low = other_low = 0
    while low < len(first):
        one, other = first[low : low + WINDOW], second[other_low : other_low + WINDOW]
        runs = difflib.SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
        if low + WINDOW < len(first):  # what follows the last long match may belong with the next window's words
            sure = [n for n, (tag, start, stop, _, _) in enumerate(runs) if tag == "equal" and stop - start > 2]
            runs = runs[: sure[-1] + 1] if sure else runs
        for _, start, stop, other_start, other_stop in runs:
            yield low + start, low + stop, other_low + other_start, other_low + other_stop
        low, other_low = low + runs[-1][2], other_low + runs[-1][4]


def _string(text: str, value: str) -> str:
    return json.dumps(value, ensure_ascii=text.isascii())


def _new_entry(text: str, word: Word, neighbour: Node, insertion: Insertion, times: Times) -> Edit:
    """A copy of the neighbour's object, so that its layout and other keys, such as the speaker, carry over."""
    spelling = _spelling(neighbour)
    assert spelling
    label = _string(text, " " * spelling.value.startswith(" ") + insertion.filler.label)
    numbers = {"start": times[0], "end": times[1], **dict.fromkeys(_CONFIDENCES, insertion.filler.confidence)}
    values = {"word": label, "text": label, "tokens": "[]", **{key: repr(round(n, 4)) for key, n in numbers.items()}}
    entry = edited(text[neighbour.first : neighbour.last], _replacements(neighbour, values))
    if "start" not in neighbour.members:  # WhisperX leaves numerals untimed
        entry = f'{{"word": {label}, "start": {values["start"]}, "end": {values["end"]}}}'
    indent = re.search(r"[\r\n]+[ \t]*\Z", text[max(neighbour.first - 200, 0) : neighbour.first])
    comma = "," + (indent[0] if indent else " " * ('": ' in entry))
    return Edit(word.last, word.last, comma + entry) if insertion.after else Edit(word.first, word.first, entry + comma)


def _replacements(node: Node, values: dict[str, str]) -> Iterator[Edit]:
    for key, member in node.members.items():
        if key in values:
            yield Edit(member.first - node.first, member.last - node.first, values[key])
