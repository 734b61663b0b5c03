"""hemhaw.insert and hemhaw.insert_details"""

import functools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict, Unpack

from hemhaw.arrays import Ints
from hemhaw.errors import HemhawError
from hemhaw.formats.limits import MAX_INSERT_CHARACTERS
from hemhaw.insertion.inserter import LIST_SIZE, Rule, decide
from hemhaw.insertion.models import Model, load_model, open_insertion_pack
from hemhaw.insertion.prose import ProseSentence, read_prose
from hemhaw.insertion.transcripts import hesitations
from hemhaw.packs import MANIFEST, SHIPPED


class Options(TypedDict, total=False):
    """As the options of `hemhaw insert`."""

    dp: float | None
    count: int | None
    rate: float | None
    threshold: float | None
    assume_filler: bool
    seed: int
    fillers: str | Sequence[str] | None
    template: str | None
    model: str | os.PathLike[str] | None


@dataclass(frozen=True)
class Insertion:
    filler: str
    offset: int
    """The characters of the input before it."""
    inserted: str
    """What was put there, with its space."""
    sentence: int
    position: int
    """The words of its sentence before it. Sentences count from 0 too."""
    probability: float
    """That a speaker would use a filler there."""
    type_probability: float
    """That it would be this one, if so."""


@dataclass(frozen=True)
class Alternative:
    sentence: int
    rank: int
    probability: float
    text: str


@dataclass(frozen=True)
class Inserted:
    text: str
    fillers: list[Insertion]
    alternatives: list[Alternative]


def insert(text: str, **options: Unpack[Options]) -> str:
    """`text` with fillers between its words. Bad input raises HemhawError.

    Give at most one of `dp`, `count`, `threshold` and `rate`. With none, fillers come at a conversational rate.
    """
    return insert_details(text, **options).text


def insert_details(text: str, *, nbest: int = 0, **options: Unpack[Options]) -> Inserted:
    """As `insert`, with each filler's position and probability, and the `nbest` likeliest versions of each sentence."""
    return _insert(text, nbest, **options)


def _insert(
    text: str,
    nbest: int,
    *,
    dp: float | None = None,
    count: int | None = None,
    rate: float | None = None,
    threshold: float | None = None,
    assume_filler: bool = False,
    seed: int = 0,
    fillers: str | Sequence[str] | None = None,
    template: str | None = None,
    model: str | os.PathLike[str] | None = None,
) -> Inserted:
    rule = Rule(dp, count, threshold, assume_filler, rate, seed, nbest)
    _check(text, rule, template)
    folder = Path(model or SHIPPED / "inserter")
    known = open_insertion_pack(folder).settings["fillers"]
    names = _chosen(fillers, known)
    sentences = read_prose(text, known)
    decisions = decide(sentences, _loaded(folder.resolve(), (folder / MANIFEST).stat().st_mtime_ns), names, rule)

    def edits(sentence: ProseSentence, path: Ints) -> Iterator[tuple[int, int, str]]:
        for position in path.nonzero()[0].tolist():
            if (offset := sentence.offsets[position]) is not None:
                yield position, offset, _written(names[path[position] - 1], text, sentence, position, template)

    found, alternatives = [], []
    for number, (sentence, decision) in enumerate(zip(sentences, decisions, strict=True)):
        for position, offset, written in edits(sentence, decision.path):
            types, choice = decision.probabilities[position, 1:], decision.path[position] - 1
            chances = round(float(types.sum()), 4), round(float(types[choice] / types.sum()), 4)
            found.append(Insertion(names[choice], offset, written, number, position, *chances))
        for rank, (path, probability) in enumerate(decision.alternatives, 1):
            version = _spliced(text, sentence.start, sentence.end, [edit[1:] for edit in edits(sentence, path)])
            alternatives.append(Alternative(number, rank, float(f"{probability:.4g}"), version))
    return Inserted(_spliced(text, 0, len(text), [(one.offset, one.inserted) for one in found]), found, alternatives)


@functools.lru_cache(2)
def _loaded(folder: Path, _written_at: int) -> Model:
    return load_model(open_insertion_pack(folder))


def _check(text: str, rule: Rule, template: str | None) -> None:
    if not isinstance(text, str):
        raise HemhawError(f"the text must be a str, not {type(text).__name__}")
    if len(text) > MAX_INSERT_CHARACTERS:
        raise HemhawError(f"the text is longer than the limit of {MAX_INSERT_CHARACTERS:,} characters; split it")
    if sum(value is not None for value in (rule.dp, rule.count, rule.threshold, rule.rate)) > 1:
        raise HemhawError("give only one of --dp, --count, --threshold and --rate")
    for name, highest in {"dp": 1, "threshold": 1, "rate": 100, "nbest": LIST_SIZE}.items():
        if not 0 <= (getattr(rule, name) or 0) <= highest:
            raise HemhawError(f"--{name} must lie between 0 and {highest}")
    for name in ("count", "seed", "nbest"):
        if (value := getattr(rule, name) or 0) < 0 or not hasattr(value, "__index__"):
            raise HemhawError(f"--{name} must be a whole number, 0 or more")
    if rule.assume_filler and rule.threshold is None:
        raise HemhawError("--assume-filler goes with --threshold")
    if template is not None and "{}" not in template:
        raise HemhawError("--template needs {} where the filler goes, as in '{}...'")


def _chosen(fillers: str | Sequence[str] | None, known: list[str]) -> list[str]:
    if fillers is None:
        return hesitations(known)
    names = (fillers if isinstance(fillers, str) else " ".join(fillers)).lower().replace(",", " ").split()
    if names == ["all"]:
        return known
    if not names or not set(names) <= set(known):
        raise HemhawError(f"--fillers {','.join(names)}: this model knows {', '.join(known)}")
    return [name for name in known if name in names]


def _written(filler: str, text: str, sentence: ProseSentence, position: int, template: str | None) -> str:
    """A filler in the style of its sentence: bare among bare words, and otherwise with a comma or dots."""
    source, at_end = text[sentence.start : sentence.end], position == len(sentence.words)
    if template is None:
        bare = source[-1].isalnum() and (source.isupper() or not source[0].isupper())
        template = "{}" if at_end or bare else "{},"
        if source.isupper():
            filler = filler.upper()
        elif not position and source.lstrip("\"'“‘(*_")[:1].isupper():
            filler = filler.capitalize()
            if not bare and sentence.words[0].partition("'")[0] != "i":
                template = "{}..."  # the next word keeps its capital, which would be wrong after a comma
    written = template.replace("{}", filler)
    return f" {written}" if at_end else f"{written} "


def _spliced(text: str, start: int, end: int, edits: Sequence[tuple[int, str]]) -> str:
    parts = []
    for offset, written in edits:
        parts += [text[start:offset], written]
        start = offset
    return "".join([*parts, text[start:end]])
