"""One interface to the kinds of detector that a pack may hold."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.decode import mix_down
from hemhaw.detector.runtime import KIND, LARGE_KIND, NETWORK_FILE, Network, NeuralDetector, detector_pack
from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment
from hemhaw.formats.spans import Span
from hemhaw.packs import MANIFEST, Pack

WordTimes = Callable[[Floats], Alignment]
"""Gives the words of the mono samples that it is called with."""


@dataclass(frozen=True)
class Detector:
    kind: str
    threshold: float
    candidates: Callable[[Iterable[Floats], WordTimes | None], list[Span]]
    """Every possible filler in 16 kHz blocks (channels, samples), whatever its confidence."""
    neural: NeuralDetector | None = None

    @property
    def needs_words(self) -> bool:
        return self.kind == "medeiros"

    def detect(self, blocks: Iterable[Floats], words: WordTimes | None = None) -> list[Span]:
        return [span for span in self.candidates(blocks, words) if span.confidence >= self.threshold]


def open_network(pack: Pack) -> Network:
    """The network of a neural pack, small or large."""
    if pack.kind != LARGE_KIND:
        return Network(pack.file(NETWORK_FILE))
    try:
        from hemhaw.detector.large.network import LargeNetwork
    except ModuleNotFoundError as error:
        raise HemhawError(f"the large detector needs {error.name}, which comes with hemhaw's `large` extra") from None
    return LargeNetwork(pack)


def _neural(pack: Pack) -> Detector:
    model = NeuralDetector(pack, open_network(pack))
    return Detector(pack.kind, model.threshold, lambda blocks, _: list(model.candidates(blocks)), model)


def _wu_yan(pack: Pack) -> Detector:
    from hemhaw.gmm.detector import GmmDetector

    model = GmmDetector.load(pack)
    unfiltered = replace(model, rule=replace(model.rule, threshold=0.0))
    return Detector(pack.kind, model.rule.threshold, lambda blocks, _: unfiltered.detect(map(mix_down, blocks)))


def _medeiros(pack: Pack) -> Detector:
    from hemhaw.prosody.detector import THRESHOLD, ProsodyDetector

    model = ProsodyDetector.load(pack)

    def candidates(blocks: Iterable[Floats], words: WordTimes | None) -> list[Span]:
        if not words:
            raise HemhawError(f"{pack.folder} classifies words, so it needs --transcript: a CTM, a TextGrid or text")
        samples = np.concatenate([mix_down(block) for block in blocks])
        return model.detect(samples, words(samples), threshold=0.0)

    return Detector(pack.kind, THRESHOLD + 1e-9, candidates)  # a tie is not a filler


LOADERS = {KIND: _neural, LARGE_KIND: _neural, "wu-yan": _wu_yan, "medeiros": _medeiros}


def load_detector(model: str | Path | None = None, threshold: float | None = None) -> Detector:
    """The detector in a pack, the "large" one, or by default the shipped one. Loading it again costs nothing."""
    if threshold is not None and not 0 <= threshold <= 1:
        raise HemhawError(f"the threshold is a confidence between 0 and 1, not {threshold}")
    pack = detector_pack(str(model or "shipped"))
    if pack.kind not in LOADERS:
        raise HemhawError(f"{pack.folder}: a pack of kind {pack.kind!r} does not detect fillers")
    detector = _load(pack.folder.resolve(), (pack.folder / MANIFEST).stat().st_mtime_ns)
    return detector if threshold is None else replace(detector, threshold=threshold)


@functools.lru_cache(maxsize=4)
def _load(folder: Path, written_at: int) -> Detector:
    pack = detector_pack(str(folder))
    return LOADERS[pack.kind](pack)


def load_neural(model: str | Path) -> NeuralDetector:
    """As `load_detector`, for those who need a network's scores."""
    detector = load_detector(model)
    if not detector.neural:
        raise HemhawError(f"{model} is a {detector.kind} pack, and a neural detector is needed")
    return detector.neural
