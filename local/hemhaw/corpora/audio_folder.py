"""A user's folder of recordings with label files or transcripts, as one data directory."""

import itertools
from collections import Counter
from dataclasses import replace
from pathlib import Path

from hemhaw.audio.utterances import MAX_OVERSHOOT
from hemhaw.corpora.annotations import Annotation, find_annotations
from hemhaw.corpora.archives import visible_files
from hemhaw.corpora.corpus import Settings
from hemhaw.corpora.recordings import MEDIA_SUFFIXES, media_duration
from hemhaw.corpora.splitting import group_name
from hemhaw.corpora.transcripts import UNTYPED, filler_type, normalise_spans
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import DataDir, Utterance, read_table
from hemhaw.formats.fillers import FillerList, language_fillers, languages
from hemhaw.formats.labels import as_id, unique_names
from hemhaw.formats.spans import Span, excerpts

SENTENCE_PAUSE = 0.5  # seconds between timed words that end a sentence, where they have no punctuation
FEWEST_SPEAKER_FOLDERS = 3


def read_audio_folder(source: Path, settings: Settings, left_out: dict[str, str]) -> DataDir:
    """The recordings that have annotations. Their `words` are still lines of text, as written."""
    files = visible_files(source)
    media = _media(source, files, left_out)
    fillers = settings.fillers
    annotations = find_annotations(source, files, media, settings.tier, fillers, left_out)
    _check_for_fillers(source, list(annotations.values()), fillers)
    marks_fillers = any("fillers" in one.timed for one in annotations.values())
    speakers = _speakers(source, media, settings.group)
    data = DataDir({}, {}, fillers)
    for key, path in media.items():
        annotation = annotations.get(key, Annotation())
        if why := _unusable(path, annotation, marks_fillers):
            left_out[key] = why
        else:
            data.recordings[key] = str(path.absolute())
            _add(data, Utterance(key, speakers[key], key), annotation, left_out)
    if any(one.words is None for one in data.utterances.values()):
        data = _without_words(data, left_out)
    if any(span.label == UNTYPED for spans in data.labels.get("fillers", {}).values() for span in spans):
        widened = FillerList(fillers.roles | {UNTYPED: "filler"}, fillers.spellings | {UNTYPED: UNTYPED})
        return replace(data, fillers=widened)
    return data


def _media(source: Path, files: list[Path], left_out: dict[str, str]) -> dict[str, Path]:
    first: dict[Path, Path] = {}
    for path in (path for path in files if path.suffix.lower() in MEDIA_SUFFIXES):
        name = as_id(str(path.relative_to(source)))
        if not all(char.isprintable() or char == "\u00a0" for char in str(path)):
            left_out[name] = "has a name that wav.scp can't hold"
        elif first.setdefault(path.with_suffix(""), path) != path:
            left_out[name] = f"is taken for a copy of {first[path.with_suffix('')].name}"
    return dict(zip(unique_names(list(first.values())), first.values(), strict=True))


def _check_for_fillers(source: Path, annotations: list[Annotation], fillers: FillerList) -> None:
    """Labels in an unknown language would otherwise pass for the words of a fluent speaker."""
    labels = Counter(span.label for one in annotations for spans in one.timed.values() for span in spans)
    words = {word.label for word in normalise_spans((Span(0, 0, label) for label in labels), fillers)}
    if labels and not words & {*fillers.targets} and not any(filler_type(one, fillers) == UNTYPED for one in labels):
        common = ", ".join(repr(label[:30]) for label, _ in labels.most_common(5))
        [(commonest, _)] = labels.most_common(1)
        lists = {code: language_fillers(code) for code in languages()}
        knowing = [code for code, one in lists.items() if filler_type(commonest, one) in one.targets]
        raise HemhawError(
            f"{source}: no label is a filler ({', '.join(fillers.targets)}); the commonest are {common}. Give run.sh "
            f"--prepare-data.language={' or '.join(knowing) or 'CODE'}, or put a file "
            "filler_list of your own in the folder (docs/data.md). --prepare-data.tier chooses another tier"
        )


def _speakers(source: Path, media: dict[str, Path], pattern: str) -> dict[str, str]:
    """From utt2spk, or --group, or a folder for each speaker. Failing those, each recording is its own speaker."""
    if listed := read_table(source / "utt2spk"):
        if unlisted := [key for key in media if not listed.get(key)]:
            raise HemhawError(f"{source / 'utt2spk'}: no speaker for {', '.join(unlisted[:10])}")
        return {key: as_id(listed[key]) for key in media}
    if pattern:
        return {key: group_name(pattern, key) for key in media}
    folders = {key: path.parent.relative_to(source).parts for key, path in media.items()}
    for depth in range(1, max(map(len, folders.values()), default=0) + 1):
        names = {key: as_id("_".join(parts[:depth]) or key) for key, parts in folders.items()}
        if len({parts[:depth] for parts in folders.values() if parts}) >= FEWEST_SPEAKER_FOLDERS:
            return names
    return {key: key for key in media}


def _unusable(path: Path, annotation: Annotation, marks_fillers: bool) -> str:
    if marks_fillers and "fillers" not in annotation.timed:
        return "has no filler labels, as the other recordings do"
    if not (marks_fillers or annotation.lines or annotation.timed.get("words")):
        return "has no labels or transcript"
    last = max((span.end for spans in annotation.timed.values() for span in spans), default=0.0)
    try:
        duration = media_duration(path, max(last - MAX_OVERSHOOT, 0))
    except HemhawError as error:
        return str(error)
    return f"has labels up to {last:.1f} s but lasts {duration:.1f} s" if last > duration + MAX_OVERSHOOT else ""


def _add(data: DataDir, whole: Utterance, annotation: Annotation, left_out: dict[str, str]) -> None:
    timed = dict(annotation.timed)
    if "fillers" in timed:
        timed["fillers"] = _typed_fillers(whole.id, timed["fillers"], data.fillers, left_out)
    written = timed.pop("words", [])
    words = normalise_spans(written, data.fillers)
    if len(words) > 1.5 * len(written):  # each label is an utterance, not a word
        parts = {kind: list(excerpts(spans, (one[:2] for one in written))) for kind, spans in timed.items()}
        for number, (start, end, text, _) in enumerate(written, 1):
            key = f"{whole.id}-{number:05d}"
            if end <= start:
                left_out[key] = "has no length"
                continue
            data.utterances[key] = replace(whole, id=key, start=start, end=end, words=(text,))
            for kind, part in parts.items():
                data.labels.setdefault(kind, {})[key] = part[number - 1]
        return
    lines = _lines(written) if words else annotation.lines
    data.utterances[whole.id] = replace(whole, words=None if lines is None else tuple(f"{one}\n" for one in lines))
    for kind, spans in (timed | ({"words": words} if words else {})).items():
        data.labels.setdefault(kind, {})[whole.id] = spans


def _typed_fillers(key: str, spans: list[Span], fillers: FillerList, left_out: dict[str, str]) -> list[Span]:
    typed = []
    for span in spans:
        name = filler_type(span.label, fillers)
        if name and span.duration:
            typed.append(span._replace(label=name))
        else:
            cause = "has no length" if name else "is not in the filler list"
            left_out[f"{key}@{span.start:.3f}"] = f"the label {span.label!r} {cause}"
    return typed


def _lines(words: list[Span]) -> list[str]:
    lines = [[words[0].label]]
    for before, word in itertools.pairwise(words):
        if word.start - before.end >= SENTENCE_PAUSE:
            lines.append([])
        lines[-1].append(word.label)
    return [" | ".join(line) for line in lines]  # the bar keeps "uh" and "huh" two words, as they were timed


def _without_words(data: DataDir, left_out: dict[str, str]) -> DataDir:
    """A data directory has words for all its utterances or for none. These all have filler labels, which is enough."""
    left_out |= {f"{key}:words": "other recordings have none" for key, one in data.utterances.items() if one.words}
    utterances = {key: replace(one, words=None) for key, one in data.utterances.items()}
    return replace(data, utterances=utterances, labels={"fillers": data.labels["fillers"]})
