"""Each kind of detector's scores for single frames, which Wu and Yan's detection rate is computed on."""

from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.detector.loading import load_neural
from hemhaw.detector.runtime import KIND, LARGE_KIND, NeuralDetector
from hemhaw.detector.spectra import FRAMES_PER_STEP
from hemhaw.formats.spans import Span
from hemhaw.gmm import detector as wu_yan
from hemhaw.gmm.model import filler_likelihood
from hemhaw.packs import Pack


class Scored(NamedTuple):
    centres: Floats
    """Of each frame, in seconds."""
    scores: Floats
    """The network's logit, or the verification score."""
    fillers: list[Span] | None = None
    """What a neural detector finds. It comes with the scores, since the large one is too slow to run twice."""


class FrameScorer(NamedTuple):
    model: NeuralDetector | wu_yan.FrameScorer
    dev_threshold: float

    @staticmethod
    def load(pack: Pack) -> "FrameScorer | None":
        """None for a detector that does not score frames."""
        if pack.kind in (KIND, LARGE_KIND):
            return FrameScorer(load_neural(pack.folder), pack.settings["frame_threshold"])
        if pack.kind == wu_yan.KIND:
            return FrameScorer(wu_yan.GmmDetector.load(pack).scorer, pack.settings["system"]["dev_threshold"])
        return None

    def scores(self, samples: Floats) -> Scored:
        if isinstance(self.model, NeuralDetector):
            pieces = list(self.model.network.scores([samples[None]]))
            logits = np.repeat(np.concatenate([*(scores[:, 0] for scores in pieces), []]), FRAMES_PER_STEP)
            fillers = [span for span in self.model.candidates_in(pieces) if span.confidence >= self.model.threshold]
            return Scored((np.arange(len(logits)) + 0.5) / 100, logits, fillers)
        logs = self.model.model.log_likelihoods(self.model.extractor.extract(samples))
        return Scored(self.model.framing.centres(logs.shape[1]), filler_likelihood(logs) - logs[-1])
