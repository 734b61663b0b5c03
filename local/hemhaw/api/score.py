"""hemhaw.score"""

import logging
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment
from hemhaw.formats.fillers import language_fillers
from hemhaw.formats.labels import ONE_RECORDING, Labels, format_of
from hemhaw.scoring.events import EventScore, EventScorer, Protocol, sounds_between_words
from hemhaw.scoring.label_sets import Vocabulary, not_fillers, read_detections, read_references

Unlisted = Literal["error", "fluent", "skip"]
COLLARS = (0.1, 0.2)
GAP_BASELINE = "gap baseline"
log = logging.getLogger(__name__)


def score(
    reference: str | os.PathLike[str],
    hypothesis: str | os.PathLike[str],
    *,
    threshold: float | None = None,
    collars: Sequence[float] = COLLARS,
    language: str = "en",
    filler_labels: Sequence[str] = (),
    tier: str = "",
    hypothesis_tier: str = "",
    hours: float | None = None,
    unlisted: Unlisted = "error",
    run_commands: bool = False,
) -> dict[str, EventScore]:
    """Score detections by each protocol: "overlap", "collar 0.1", "collar 0.2" and, given word times, "gap".

    Beside "gap" comes "gap baseline": what firing on every sound between the reference's words would score.

    Both paths are label files or folders of them, and `reference` may be a data or alignment directory. The options
    are those of `hemhaw score`, which docs/scoring.md describes.
    """
    if not all(0 <= collar < math.inf for collar in collars) or not (hours is None or 0 < hours < math.inf):
        raise HemhawError("--collar must be 0 or more, and --hours above 0")
    if threshold is not None and math.isnan(threshold):
        raise HemhawError("--threshold must be a number")
    if unlisted not in get_args(Unlisted):
        raise HemhawError(f"--unlisted must be one of {', '.join(get_args(Unlisted))}")
    reference, hypothesis = Path(reference), Path(hypothesis)
    vocabulary = Vocabulary(language_fillers(language), frozenset(label.strip().lower() for label in filler_labels))
    references, recordings = read_references(reference, vocabulary, tier, run_commands)
    detections = read_detections(hypothesis, vocabulary, hypothesis_tier)
    if len(references) == len(detections) == 1 and any(map(_is_named_after_its_file, (reference, hypothesis))):
        detections = dict(zip(references, detections.values(), strict=True))
    references, detections = _paired(references, detections, unlisted, reference)
    recordings = {key: recordings.get(key, key) for key in references}
    words = [span.label for alignment in references.values() for span in alignment.spans("word")]
    if not any(alignment.spans("filler") for alignment in references.values()):
        detail = f": {not_fillers(words, 'are taken for words')}" if words else ""
        log.warning("%s has no fillers, so recall is undefined%s", reference, detail)

    def by(protocol: Protocol, collar: float = 0, spans: Labels | None = None) -> EventScore:
        scorer = EventScorer(references, spans or detections, protocol, collar, recordings)
        result = scorer.score(-math.inf if threshold is None or spans else threshold)
        return replace(result, false_alarms_per_hour=result.false_alarms / hours) if hours else result

    scores = {"overlap": by("overlap")} | {f"collar {collar:g}": by("collar", collar) for collar in collars}
    if words:
        scores["gap"] = by("gap")
        scores[GAP_BASELINE] = by("gap", spans={key: sounds_between_words(item) for key, item in references.items()})
    return scores


def _is_named_after_its_file(path: Path) -> bool:
    return path.is_file() and format_of(path) in (*ONE_RECORDING, "csv")


def _paired(
    references: dict[str, Alignment], detections: Labels, unlisted: Unlisted, source: Path
) -> tuple[dict[str, Alignment], Labels]:
    """Both sides under the same names. Whatever only one side has is reported."""
    unknown = sorted(detections.keys() - references.keys())
    if unknown and unlisted == "error":
        raise HemhawError(
            f"{source} lacks {len(unknown)} of the hypothesis's recordings, such as {unknown[0]} "
            f"(it has {', '.join(sorted(references)[:3]) or 'none'}{', ...' * (len(references) > 3)}); "
            "pass --unlisted fluent if they hold no fillers, or --unlisted skip to leave them out"
        )
    if absent := sorted(references.keys() - detections.keys()):
        log.warning(
            "%d recordings, such as %s, are not in the hypothesis: their fillers count as missed",
            len(absent),
            absent[0],
        )
    if unlisted == "skip":
        return references, {key: spans for key, spans in detections.items() if key in references}
    if unknown:  # their length is unknown, and so the total is
        references = {key: replace(alignment, duration=0) for key, alignment in references.items()}
    return references | dict.fromkeys(unknown, Alignment(0, [])), detections
