"""Fitting the detector's confidence and threshold on dev: half as recorded, half through random rooms and edits.

Clean dev speech alone would give a threshold that suits only recordings as easy as it is.
"""

import logging
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from hemhaw.arrays import Floats, Ints
from hemhaw.audio.activity import runs
from hemhaw.detector.events import Calibration, Candidate, find_candidates
from hemhaw.detector.runtime import Network
from hemhaw.detector.spectra import FRAMES_PER_STEP, HOP, STEP_SECONDS
from hemhaw.detector.training.bank import SILENCE, Bank
from hemhaw.detector.training.loop import examples
from hemhaw.formats.alignment import UNLABELLED, Alignment, Kind, Token
from hemhaw.scoring.events import EventScore, EventScorer
from hemhaw.scoring.frames import FrameScores

RECORDED = "as recorded"
# Edited examples hold far more fillers than speech does, so an equal say would pull the threshold too low.
RECORDED_WEIGHT = 3
BATCH = 16
FEWEST_OF_A_KIND = 5
THRESHOLDS = np.round(np.arange(0.2, 0.81, 0.05), 2)


class Trial(NamedTuple):
    reference: Alignment
    candidates: list[Candidate]
    logits: Floats
    labels: Ints


def _trial(scores: Floats, labels: Ints) -> Trial:
    """Unlabelled sound becomes `neutral`, so that a detection on it counts neither way."""
    masks: dict[Kind, np.ndarray] = {"filler": labels >= 0, "neutral": labels == UNLABELLED}
    tokens = [
        Token(start, end, "", kind)
        for kind, mask in masks.items()
        for start, end in (runs(mask) * STEP_SECONDS).tolist()
    ]
    return Trial(
        Alignment(len(labels) * STEP_SECONDS, sorted(tokens)),
        find_candidates(scores),
        scores[:, 0],
        labels[: len(scores)],
    )


def dev_trials(network: Network, bank: Bank, count: int) -> dict[str, list[Trial]]:
    recorded = []
    for start, stop in bank.utterances:
        scores = list(network.scores([bank.samples[None, start * HOP : stop * HOP].astype(np.float32)]))
        recorded.append(_trial(np.concatenate(scores or [np.empty((0, 1))]), bank.labels[start:stop:FRAMES_PER_STEP]))
    degraded = [
        _trial(network.run(example), example_labels)
        for power, labels, _ in examples(bank, range(-(-count // BATCH)), BATCH, seed=1)
        for example, example_labels in zip(power.cpu().numpy(), labels.cpu().numpy(), strict=True)
    ]
    return {RECORDED: recorded, "edited and degraded": degraded}


def _scorer(trials: list[Trial], calibration: Calibration) -> EventScorer:
    names = [f"{number:09d}" for number in range(len(trials))]  # the scorer sorts them
    return EventScorer(
        {name: trial.reference for name, trial in zip(names, trials, strict=True)},
        {name: list(map(calibration.span, trial.candidates)) for name, trial in zip(names, trials, strict=True)},
    )


def calibrate(sets: dict[str, list[Trial]], types: list[str]) -> tuple[Calibration, float, dict[str, EventScore]]:
    """The calibration, the threshold with the best weighted F1 over the sets, and each set's score with both."""
    calibration = Calibration(types, [1.0, 0.0], 0.0)
    cues, hits, weights = [], [], []
    for trials in sets.values():
        verdicts = _scorer(trials, calibration).verdicts
        judged = verdicts.hit | verdicts.false_alarm
        cues.append(np.array([one.cues for trial in trials for one in trial.candidates]).reshape(-1, 2)[judged])
        hits.append(verdicts.hit[judged])
        weights.append(np.full(judged.sum(), 1 / max(1, judged.sum())))
    is_hit = np.concatenate(hits)
    if min(is_hit.sum(), (~is_hit).sum()) >= FEWEST_OF_A_KIND:
        weight = np.concatenate(weights)
        model = LogisticRegression().fit(np.concatenate(cues), is_hit, weight / weight.mean())
        calibration = Calibration(types, model.coef_[0].round(4).tolist(), round(float(model.intercept_[0]), 4))
    else:
        logging.getLogger(__name__).warning("dev gives too few hits or false alarms: confidences stay uncalibrated")
    scorers = {name: _scorer(trials, calibration) for name, trials in sets.items()}
    f1 = sum(
        (RECORDED_WEIGHT if name == RECORDED else 1)
        * np.array([scorer.score(value, bootstrap=False).f1 or 0 for value in THRESHOLDS])
        for name, scorer in scorers.items()
    )
    threshold = float(THRESHOLDS[np.argmax(f1)])
    return calibration, threshold, {name: scorer.score(threshold, bootstrap=False) for name, scorer in scorers.items()}


def frame_threshold(recorded: list[Trial], bank: Bank) -> float:
    """The logit that gives the best detection rate of Wu and Yan, over the labelled speech of dev."""
    logits = np.concatenate([trial.logits for trial in recorded])
    labels = np.concatenate([trial.labels for trial in recorded])
    steps = [
        bank.phone_labels[start:stop:FRAMES_PER_STEP][: len(trial.logits)]
        for (start, stop), trial in zip(bank.utterances, recorded, strict=True)
    ]
    speech = (np.concatenate(steps) != SILENCE) & (labels != UNLABELLED)
    return round(FrameScores.of(logits[speech], labels[speech] >= 0, "dev").best().threshold, 3)


def fit_on_dev(network: Network, bank: Bank, count: int, types: list[str]) -> dict[str, Any]:
    """A pack's settings for confidence and thresholds, from the bank as recorded and `count` examples made of it."""
    trials = dev_trials(network, bank, count)
    calibration, threshold, scores = calibrate(trials, types)
    for name, score in scores.items():
        logging.getLogger(__name__).info(
            "dev %s, threshold %.2f: %d hits, %d false alarms, %d misses",
            *(name, threshold, score.hits, score.false_alarms, score.misses),
        )
    return asdict(calibration) | {"threshold": threshold, "frame_threshold": frame_threshold(trials[RECORDED], bank)}
