"""Transcripts as people write them, turned into bare lower-case words with each filler spelled as its type."""

import functools
import re
import unicodedata
from collections.abc import Iterable

from hemhaw.formats.fillers import UNTYPED_LABEL, FillerList
from hemhaw.formats.spans import Span

_PLAIN_MARKS = str.maketrans({"’": "'", "ʼ": "'", "‐": "-", "\u00ad": None, "\u200b": " ", "\ufeff": None})
# [laughter], <noise>, {cough}, CHAT's &=laughs and NIST's %hesitation
_MARKUP = re.compile(r"\[[^\[\]\n]*\]|<(?!\s)[^<>\n]*>|\{[^{}\n]*\}|&=\S+|(?<!\S)%[^\W\d]+")
_SPLIT_MARKS = re.compile(r"(?<!\d)[.,]|[.,](?!\d)|-{2,}")
_INITIALS = re.compile(r"(?<![\w.])(?:[^\W\d]\.)+[^\W\d](?!\w)")
_SENTENCE_END = re.compile(r"""(?<=[.?!])(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)["”')]*\s+|(?<=[。？！])""")
_BREAK = "|"
UNTYPED = "fp"
"""The type of a filler that is marked without saying which it is."""


def sentences(text: str) -> list[str]:
    """`text` cut after each full stop, question mark and exclamation mark."""
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def normalise(text: str, fillers: FillerList, *, join: bool = True) -> tuple[str, ...]:
    """The spoken words of `text`. Hyphens and apostrophes inside a word stay, so "uh-huh" never becomes "uh".

    With `join`, "uh huh" is taken for "uh-huh", though "uh, huh" is not.
    """
    text = unicodedata.normalize("NFKC", text).lower().translate(_PLAIN_MARKS)
    text = _MARKUP.sub(lambda match: f" {_BREAK} {_marked_filler(match[0], fillers)} {_BREAK} ", text)
    if not text.isascii():
        text = _unspaced_spellings(fillers).sub(r" \g<0> ", text)
    words: list[str] = []
    previous = _BREAK
    for piece in (piece for token in text.split() for piece in _pieces(token)):
        if join and (two_part := fillers.spellings.get(f"{previous}-{piece}")):
            words[-1], piece = two_part, _BREAK
        elif piece != _BREAK:
            words.append(fillers.type_of(piece) or piece)
        previous = piece
    return tuple(words)


def normalise_spans(spans: Iterable[Span], fillers: FillerList) -> list[Span]:
    """Timed words, normalised. Where one label holds several words, they share its time equally."""
    timed = []
    for start, end, label, confidence in spans:
        words = normalise(label, fillers)
        step = (end - start) / max(len(words), 1)
        timed += [Span(start + n * step, start + (n + 1) * step, word, confidence) for n, word in enumerate(words)]
    return timed


def filler_type(label: str, fillers: FillerList) -> str | None:
    """The type that a whole label names, if it is a filler or a neutral sound."""
    words = normalise(label, fillers)
    if len(words) == 1 and fillers.role(words[0]) != "word":
        return words[0]
    return UNTYPED if UNTYPED_LABEL.fullmatch(label) else None


def _marked_filler(markup: str, fillers: FillerList) -> str:
    """The filler in markup such as [UH] or %uh. Other markup names a sound that is not a word."""
    if markup.startswith("&"):
        return ""
    name = fillers.type_of(markup) or fillers.type_of(markup.strip("[]<>{}% .,"))
    return name or (markup[1:] if markup.startswith("%") else "")


def _unspaced_spellings(fillers: FillerList) -> re.Pattern[str]:
    """Matches the fillers of scripts that are written without spaces."""
    wide = [spelling for spelling in fillers.spellings if unicodedata.east_asian_width(spelling[0]) == "W"]
    return re.compile("|".join(map(re.escape, sorted(wide, key=len, reverse=True))) or "(?!)")


@functools.lru_cache(2**16)
def _pieces(token: str) -> tuple[str, ...]:
    """The words in one run of non-space characters, with a break wherever punctuation stood."""
    token = _INITIALS.sub(lambda match: match[0].replace(".", ""), token)
    # By category, since \w leaves out the vowel signs of Indian scripts.
    bare = "".join(
        f" {_BREAK} " if unicodedata.category(char)[0] in "PS" and char not in "'-.," else char
        for char in _SPLIT_MARKS.sub(_BREAK, token)
    )
    return tuple(piece.strip("'-") if any(map(str.isalnum, piece)) else _BREAK for piece in bare.split())
