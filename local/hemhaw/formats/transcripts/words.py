"""What the transcript formats share: words that know their place in the file, and edits to it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from hemhaw.formats.spans import Span

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, where each character counts as a word
LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
# Styles, sounds such as [music], and a speaker's name in capitals.
_MARKUP = r"<(?!\s)[^<>\r\n]{1,200}>|\{[^{}\r\n]{0,200}\}|&(?:nbsp|[lg]t|lrm|rlm);|\b[A-Z][A-Z_\d]{0,20}:(?=\s)"
_SOUND = r"\[[^\[\]]{1,80}\]|\([A-Za-z ]{1,20}\)"
_TOKEN = re.compile(rf"{_MARKUP}|({_SOUND})|([「“（]?[{UNSPACED}][^\w\s「“（<]*|(?:(?!{_MARKUP})[^\s{UNSPACED}])+)")
_LONGEST_MARKED_FILLER = len("[uhm]")


class Word(NamedTuple):
    text: str
    """As written, with its punctuation."""
    start: float
    end: float
    """Its own times in seconds, or those of the cue that it shares with its neighbours."""
    first: int
    last: int
    """Where it stands in the file's text."""


class Insertion(NamedTuple):
    filler: Span
    """Its label is the text to write."""
    word: int
    after: bool
    """Whether it follows that word of the track, instead of leading it."""


class Edit(NamedTuple):
    first: int
    last: int
    text: str


class Track(NamedTuple):
    """One run of words in order of time. A file has several if it keeps speakers apart."""

    words: list[Word]
    edits: Callable[[Sequence[Insertion]], Iterable[Edit]]


class Layout(NamedTuple):
    tracks: list[Track]
    language: str = ""


class Choice(NamedTuple):
    """Which part of a file belongs to the audio."""

    recording: str = ""
    channel: int | None = None
    tier: str = ""


def words_in(text: str, start: float, end: float, offset: int = 0) -> Iterator[Word]:
    """The spoken words of a cue whose text stands at `offset` in its file."""
    for match in _TOKEN.finditer(text):
        spoken = match[2] or (match[1] and len(match[1]) <= _LONGEST_MARKED_FILLER)
        if spoken and any(map(str.isalnum, match[0])):
            yield Word(match[0], start, end, offset + match.start(), offset + match.end())


def beside(word: Word, text: str, after: bool) -> Edit:
    """Put `text` into running text, next to a word."""
    space = "" if re.search(f"[{UNSPACED}]", word.text) else " "
    return Edit(word.last, word.last, space + text) if after else Edit(word.first, word.first, text + space)


def in_order(words: Sequence[Word], insertion: Insertion) -> tuple[float, float]:
    """A filler's times, with its start moved if need be so that the words still begin one after another."""
    place = insertion.word + insertion.after
    start = min(insertion.filler.start, words[place].start) if place < len(words) else insertion.filler.start
    start = max(start, words[place - 1].start) if place else start
    return start, insertion.filler.end if insertion.filler.end > start else start + insertion.filler.duration


def edited(text: str, edits: Iterable[Edit]) -> str:
    """An edit inside a stretch that another removes is dropped."""
    pieces, done = [], 0
    for first, last, replacement in sorted(edits, key=lambda edit: (edit.first, bool(edit.text))):
        pieces += [text[done:first], replacement] if first >= done else []
        done = max(done, last)
    return "".join([*pieces, text[done:]])
