"""Ordinary text as sentences of bare words, with the places where a filler may go."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hemhaw.corpora.transcripts import normalise
from hemhaw.formats.fillers import language_fillers
from hemhaw.insertion.markup import SEALED, TAG, hide_markup
from hemhaw.insertion.transcripts import Words

MAX_SENTENCE = 100  # words; a longer one is cut, which keeps the search linear in the text
MAX_TOKEN_WORDS = 8
MIN_RUNNING_WORDS = 4

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_TOKEN = re.compile(r"(?:[$€£¥§±]\s(?=\d))?\S+")
_LINE_LABEL = re.compile(r"\s*+(?:\(?(?:\d{1,3}|[a-z])[.)]|(?:[A-Z][\w-]{0,30}+ ?){1,2}:)\s")  # "2. ", "Anna: "
_NOT_RUNNING = re.compile(r"\s*+(?:[#|]|(?:subject|from|to|cc|bcc|date|sent):)", re.IGNORECASE)
_ADDRESS = re.compile(r"://|www\.|\w@\w|\w\.(?:com|org|net|edu|gov|io)\b")
_FINAL_MARK = re.compile(r"""[.?!…。？！]["'”’»)\]*_]{0,9}$""")
_ABBREVIATION = re.compile(
    r"""["'“‘(\[]?(?:(?i:mr|mrs|ms|dr|prof|st|mt|rev|gen|sen|rep|gov|lt|col|capt|sgt|vs|cf|approx|ca|fig|eq|vol|pp)\.
    |[A-HJ-Zb-z]\.|(?i:e\.g|i\.e)\.)""",
    re.VERBOSE,
)
# These may also end a sentence, so the next word decides.
_FINAL_ABBREVIATION = re.compile(
    r"""["'“‘(\[]?(?:(?:[^\W\d]{1,2}\.){2,}|(?:etc|inc|ltd|co|corp|jr|sr|al|dept|ave|rd|jan|feb|mar|apr|jun|jul|aug|sept?
    |oct|nov|dec|min|sec|hrs?|ft|lbs?|oz)\.)""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER_WORD = re.compile(
    r"""zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh
    |nine)ty(?:-\w+)?|hundred|thousand|[mb]illion|trillion|point|percent|o'clock""",
    re.VERBOSE,
)
_BEFORE_NUMBER = re.compile(r"[#+=×/–-]|no\.", re.IGNORECASE)


@dataclass(frozen=True)
class ProseSentence:
    words: list[str]
    offsets: list[int | None]
    """Where in the text a filler at each boundary would go, or None if none may."""
    start: int
    end: int
    size: int
    """Its words as a reader would count them."""
    running: bool
    """Whether it is running speech, unlike a greeting, a heading or a row of a table."""


class _Token(NamedTuple):
    start: int
    end: int
    text: str
    words: tuple[str, ...]
    """Empty for punctuation and symbols."""


def read_prose(text: str, fillers: Words) -> list[ProseSentence]:
    """Any of `fillers` that the text already has is hidden from the model, and gets no other beside it."""
    masked = hide_markup(text)
    sentences: list[ProseSentence] = []
    for line in _LINE.finditer(masked):
        label = _LINE_LABEL.match(masked, *line.span())
        tokens = [
            _token(match) for match in _TOKEN.finditer(masked, label.end() if label else line.start(), line.end())
        ]
        running = not _NOT_RUNNING.match(line[0])
        for sentence in _split(tokens, fillers):
            sentences += _pieces(sentence, fillers, running)
    return sentences


def _token(match: re.Match[str]) -> _Token:
    start = match.end() - len(match[0].lstrip(TAG))
    text = match[0].replace(TAG, "")
    return _Token(start, match.end(), text, _bare_words(text[:200]))


_english = functools.cache(lambda: language_fillers("en"))


@functools.lru_cache(2**16)
def _bare_words(token: str) -> tuple[str, ...]:
    if SEALED in token or _ADDRESS.search(token):
        return ("something",)  # a noun phrase that the model knows
    readable = token.encode("utf-8", "replace").decode()
    return normalise(re.sub(r"[][<>{}%]", " ", readable), _english())[:MAX_TOKEN_WORDS]


def _split(tokens: list[_Token], fillers: Words) -> Iterator[list[_Token]]:
    start = 0
    for place, (token, following) in enumerate(itertools.pairwise(tokens), 1):
        if _FINAL_MARK.search(token.text[-10:]) and not _goes_on(token.text, following.text):
            if place == start + 1 and len(token.words) == 1 and token.words[0] in fillers:
                continue  # "Um... The" is one sentence, which has its opening filler
            yield tokens[start:place]
            start = place
    yield tokens[start:]


def _goes_on(token: str, following: str) -> bool:
    """Whether a token's final mark is not the end of a sentence."""
    if _FINAL_ABBREVIATION.fullmatch(token):
        return not following[:1].isupper() or token.isupper() or bool(_ABBREVIATION.fullmatch(token))
    if token[-1] in "\"”'’" and following[:1].islower():  # "Why?" she asked.
        return True
    return bool(_ABBREVIATION.fullmatch(token) or (_BEFORE_NUMBER.fullmatch(token) and following[:1].isdigit()))


def _joined(left: _Token, right: _Token) -> bool:
    """Whether two tokens are parts of one number, abbreviation or name."""
    if not left.words:
        return bool(_BEFORE_NUMBER.fullmatch(left.text)) and right.text[0].isdigit()
    last, first = left.words[-1], right.words[0]
    if left.text.endswith("."):  # within a sentence, so an abbreviation
        return True
    if first[0].isdigit() and (last[0].isdigit() or left.text[0].isupper()):
        return True
    if left.text[-1] in ",;:":
        return False
    return (
        last[0].isdigit()
        or bool(_NUMBER_WORD.fullmatch(last) and _NUMBER_WORD.fullmatch(first))
        or (last in ("hundred", "thousand") and first == "and")
        or (_is_name(left.text) and _is_name(right.text))
        or (len(last) == len(first) == 1 and first not in "ai")
    )


def _is_name(token: str) -> bool:
    return token[0].isupper() and not token.startswith(("I'", "I’")) and (not token.isupper() or token[1:] == ".")


def _pieces(tokens: list[_Token], fillers: Words, running: bool) -> Iterator[ProseSentence]:
    """A sentence, in pieces if it is very long."""
    words: list[str] = []
    offsets: list[int | None] = []
    start, size, after_filler = 0, 0, False
    for place, token in enumerate(tokens):
        spoken = [word for word in token.words if word not in fillers]
        if spoken:
            cut = len(words) + len(spoken) > MAX_SENTENCE
            if cut:
                yield ProseSentence(words, [*offsets, None], tokens[start].start, tokens[place - 1].end, size, running)
                words, offsets, start, size = [], [], place, 0
            beside_filler = after_filler or token.words[0] in fillers
            closed = cut or beside_filler or (bool(words) and _joined(tokens[place - 1], token))
            offsets += [None if closed else token.start, *[None] * (len(spoken) - 1)]
            words += spoken
            size += 1
        after_filler = token.words[-1] in fillers if token.words else after_filler
    if words:
        last = tokens[-1]
        trails_off = last.text[-1:].isalnum() and not after_filler
        offsets.append(last.end if trails_off else None)
        running &= bool(start) or size >= MIN_RUNNING_WORDS
        yield ProseSentence(words, offsets, tokens[start].start, last.end, size, running)
