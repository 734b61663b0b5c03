"""Users' label files and folders, as references and as detections."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from hemhaw.corpora.transcripts import UNTYPED, filler_type, normalise_spans
from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment, Kind, Token, read_alignments
from hemhaw.formats.datadir import DataDir, Utterance, read_data_dir, refuse_commands
from hemhaw.formats.fillers import FillerList
from hemhaw.formats.labels import BY_SUFFIX, Labels, as_id, read_labels
from hemhaw.formats.labels.fields import is_silence
from hemhaw.formats.spans import Span

DETECTED_TYPES = {"uh", "um"}  # what hemhaw detect writes, whatever the language
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Vocabulary:
    fillers: FillerList
    extra: frozenset[str]
    """Lower-case labels that mark a filler besides the list's."""

    def marks_filler(self, label: str) -> bool:
        return label.strip().lower() in self.extra or filler_type(label, self.fillers) == UNTYPED

    def tokens(self, spans: Iterable[Span]) -> list[Token]:
        tokens = []
        for span in spans:
            if self.marks_filler(span.label):
                tokens.append(_token(span, "filler"))
            elif not is_silence(span.label):
                words = [_token(word, self.fillers.role(word.label)) for word in normalise_spans([span], self.fillers)]
                tokens += words or [_token(span, "unexplained")]  # such as [laughter]
        return sorted(tokens)


def _token(span: Span, kind: str) -> Token:
    return Token(span.start, span.end, span.label, cast(Kind, kind), span.confidence)


def read_references(
    path: Path, vocabulary: Vocabulary, tier: str, run_commands: bool = False
) -> tuple[dict[str, Alignment], dict[str, str]]:
    """The references, and each one's recording where a data directory says. A label file gives no durations."""
    if (path / "alignments.jsonl").is_file():
        return read_alignments(path), {}
    if (path / "utt2spk").is_file():
        data = read_data_dir(path)
        if not data.labels.keys() & {"words", "fillers"}:
            raise HemhawError(f"{path} has no words.ctm or fillers.ctm; give its alignment, such as exp/ali_test")
        if not run_commands:  # only a recording whose length is needed is read
            unbounded = (one.recording for one in data.utterances.values() if one.recording and one.end is None)
            refuse_commands(path, (data.recordings[name] for name in unbounded))
        references = {key: _from_data_dir(data, utterance) for key, utterance in data.utterances.items()}
        return references, {key: utterance.recording or key for key, utterance in data.utterances.items()}
    return {name: Alignment(0, vocabulary.tokens(spans)) for name, spans in _read_files(path, tier).items()}, {}


def _from_data_dir(data: DataDir, utterance: Utterance) -> Alignment:
    tokens = Vocabulary(data.fillers, frozenset()).tokens(data.labels.get("words", {}).get(utterance.id, []))
    if "fillers" in data.labels:
        marked = data.labels["fillers"].get(utterance.id, [])
        tokens = [token for token in tokens if token.kind != "filler"]
        tokens += [
            _token(span, "neutral" if data.fillers.role(span.label) == "neutral" else "filler") for span in marked
        ]
    end = utterance.end
    if end is None and utterance.recording:
        from hemhaw.audio.decode import seconds_in  # FFmpeg takes longer to load than most scoring takes
        from hemhaw.audio.utterances import recording_blocks

        end = seconds_in(recording_blocks(utterance.recording, data.recordings[utterance.recording]))
    return Alignment((end or 0) - utterance.start, sorted(tokens))


def read_detections(path: Path, vocabulary: Vocabulary, tier: str) -> Labels:
    """A detector's spans, or the fillers among a recogniser's words."""
    if (path / "alignments.jsonl").is_file():
        return {key: alignment.spans("filler") for key, alignment in read_alignments(path).items()}
    try:
        labels = _read_files(path, tier)
    except HemhawError as error:
        raise HemhawError(str(error).replace("with --tier", "with --hyp-tier")) from None
    written = {span.label for spans in labels.values() for span in spans}
    if all(vocabulary.marks_filler(label) or label in DETECTED_TYPES for label in written):
        return labels
    tokens = {name: vocabulary.tokens(spans) for name, spans in labels.items()}
    if others := [token.text for some in tokens.values() for token in some if token.kind != "filler"]:
        log.warning("%s: %s", path, not_fillers(others, "are not fillers, and are left out"))
    return {name: [token.span for token in some if token.kind == "filler"] for name, some in tokens.items()}


def not_fillers(labels: list[str], consequence: str) -> str:
    commonest = ", ".join(repr(label) for label, _ in Counter(labels).most_common(3))
    return f"{len(labels)} labels, such as {commonest}, {consequence} (--language and --filler-labels say what is one)"


def _read_files(path: Path, tier: str) -> Labels:
    if not path.exists():
        raise HemhawError(f"{path} does not exist")
    labels: Labels = {}
    sources: dict[str, Path] = {}
    for file in _label_files(path) if path.is_dir() else [path]:
        for written, spans in read_labels(file, tier).items():
            name = as_id(written)
            if sources.setdefault(name, file) != file:
                raise HemhawError(f"{name} is labelled twice, in {sources[name]} and in {file}")
            labels.setdefault(name, []).extend(spans)
    return labels


def _label_files(folder: Path) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in BY_SUFFIX and path.is_file() and not path.name.startswith(".")
    ]
    if not files:
        raise HemhawError(f"{folder} holds no label files ({', '.join(BY_SUFFIX)})")
    unmistakable = [path for path in files if path.suffix.lower() != ".txt"]
    if 0 < len(unmistakable) < len(files):
        log.warning("%s: .txt files beside other label files are taken for transcripts, and not read", folder)
    return unmistakable or files
