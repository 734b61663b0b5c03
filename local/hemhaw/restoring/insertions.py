"""Which fillers a transcript lacks, whose they are, and how to spell them there."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.corpora.transcripts import normalise
from hemhaw.formats.fillers import FillerList
from hemhaw.formats.spans import Span
from hemhaw.formats.transcripts.words import UNSPACED, Insertion, Word
from hemhaw.restoring.places import find_places
from hemhaw.scoring.intervals import as_intervals, in_order

REACH = 5.0  # seconds; a filler further than this from every word is in a stretch that was not transcribed
LEAD_IN = 1.0  # seconds before a cue within which a filler opens it, however near the last one is
TWIN_WORDS, TWIN_SECONDS = 8, 1.0  # how near a written filler is, if it is the detected one


class Plan(NamedTuple):
    insertions: list[list[Insertion]]
    """For each track."""
    present: list[Span]
    """Fillers that the transcript has already."""
    left_out: list[Span]


def plan_insertions(
    tracks: Sequence[Sequence[Word]],
    fillers: Sequence[Span],
    speech: Floats,
    language: FillerList,
) -> Plan:
    written = [np.array([_is_filler(word.text, language) for word in words], bool) for words in tracks]
    plan = Plan([], [], [])
    owned: list[list[Span]] = [[] for _ in tracks]
    fillers = sorted(fillers)
    # It is the nearest word's speaker's, unless another speaker has a filler written there.
    distances = [
        np.where(_distances(fillers, itertools.compress(words, marks)) < 0, -np.inf, _distances(fillers, words))
        for words, marks in zip(tracks, written, strict=True)
    ]
    for filler, *nearest in zip(fillers, *distances, strict=True):
        (owned[np.argmin(nearest)] if min(nearest, default=np.inf) <= REACH else plan.left_out).append(filler)
    for words, marks, own in zip(tracks, written, owned, strict=True):
        plan.insertions.append([])
        if not own:
            continue
        places, style = find_places(words, marks, own, speech), _Style.of(words)
        unheard = set(np.flatnonzero(marks).tolist()) - {place for place, is_written in places if is_written}
        for filler, (place, is_written) in zip(own, places, strict=True):
            if is_written or _claim_twin(words, unheard, filler, place):
                plan.present.append(filler)
                continue
            after = _closes_cue(words, place, filler)
            text = style.write(_spelling(filler.label, language, style.unspaced), words, place, after)
            plan.insertions[-1].append(Insertion(filler._replace(label=text), place - after, after))
    return plan


def _distances(fillers: Sequence[Span], words: Iterable[Word]) -> Floats:
    """The seconds from each filler to the nearest word; below 0 where they overlap."""
    starts, ends = in_order(np.array([(word.start, word.end) for word in words]).reshape(-1, 2)).T
    first, last = as_intervals(fillers).T
    # A word's distance is the larger of its start after the filler and its end before it. In order of start the one
    # rises and the least of the other falls, so the nearest word is where they cross.
    reach = np.maximum.accumulate(ends)
    crossing = np.searchsorted(starts + reach, first + last)
    return np.asarray(np.minimum(first - np.r_[-np.inf, reach][crossing], np.r_[starts, np.inf][crossing] - last))


def _is_filler(text: str, language: FillerList) -> bool:
    """Recognisers also write "uh" as "er", "ah" or "hmm", so neutral sounds count."""
    return any(language.role(word) != "word" for word in normalise(text, language))


def _claim_twin(words: Sequence[Word], unheard: set[int], filler: Span, place: int) -> bool:
    """Whether a written filler that no detection accounts for is close enough to be this one."""
    for index in sorted(range(place - TWIN_WORDS - 1, place + TWIN_WORDS + 1), key=lambda n: abs(n + 0.5 - place)):
        if index in unheard and max(words[index].start - filler.end, filler.start - words[index].end) <= TWIN_SECONDS:
            unheard.remove(index)
            return True
    return False


def _closes_cue(words: Sequence[Word], place: int, filler: Span) -> bool:
    """Whether a filler belongs with the word before it, rather than with the next."""
    if place in (0, len(words)):
        return place > 0
    previous, following = words[place - 1], words[place]
    if (previous.start, previous.end) == (following.start, following.end):
        return False
    wait = following.start - filler.end
    return (filler.start + filler.end) / 2 < previous.end or wait > max(LEAD_IN, filler.start - previous.end)


def _spelling(kind: str, language: FillerList, unspaced: bool) -> str:
    """The language's filler that is most like the detector's type: with closed lips, or without."""
    alike = [name for name in language.targets if name.endswith(("m", "ng")) == kind.endswith("m")]
    name = kind if kind in language.targets else (alike or language.targets)[0]
    native = [text for text, type in language.spellings.items() if type == name and re.match(f"[{UNSPACED}]", text)]
    return native[0] if native and unspaced else name


class _Style(NamedTuple):
    capitals: bool
    all_capitals: bool
    punctuated: bool
    unspaced: bool

    @classmethod
    def of(cls, words: Sequence[Word]) -> "_Style":
        text = " ".join(word.text for word in words if word.text[:1] not in "<[")
        punctuated = bool(re.search(r"\w\w[,.?!](\s|$)", text))
        unspaced = 2 * len(re.findall(f"[{UNSPACED}]", text)) > len(words)
        return cls(text != text.lower(), text.isupper(), punctuated, unspaced)

    def write(self, filler: str, words: Sequence[Word], place: int, after: bool) -> str:
        """The neighbours may not change, so a filler gets a comma behind it only if there is a mark before it."""
        mark = words[place - 1].text.rstrip("\"'”’)")[-1:] if place else "."
        opens_sentence = mark in (".", "?", "!")
        if self.all_capitals:
            filler = filler.upper()
        elif self.capitals and self.punctuated and opens_sentence:
            filler = filler.capitalize()
        if not self.punctuated or self.unspaced or mark.isalnum():
            return filler
        # The next word keeps its capital, which would be wrong after a comma unless the word is "I".
        stands_alone = after or (filler.istitle() and not re.match(r"I\b", words[place].text))
        return filler + ("." if opens_sentence and stands_alone else ",")
