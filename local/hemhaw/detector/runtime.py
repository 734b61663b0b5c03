"""Running a neural detector's pack over audio of any length, in constant memory."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.decode import mix_down
from hemhaw.cores import threads_allowed
from hemhaw.detector.events import Calibration, EventStream
from hemhaw.detector.spectra import STEP_SECONDS, power_spectra
from hemhaw.detector.windows import CHUNK, LIVE_CHUNK, Window, windows
from hemhaw.errors import HemhawError
from hemhaw.formats.spans import Span
from hemhaw.networks.sessions import open_session
from hemhaw.packs import SHIPPED, Pack, open_pack
from hemhaw.threads import MOST_THREADS, map_ahead

KIND = "neural-detector"
LARGE_KIND = "large-detector"
NETWORK_FILE = "network.onnx"
SHIPPED_PACKS = {"shipped": "detector", "large": "large"}
SAME_SOUND = 0.9  # channels that correlate this well are one sound, and are run once
STEADY_SAMPLES, STEADY_RATIO = 2400, 2.0  # noise: its power in each 150 ms stays within 3 dB
DEAD_LOGIT = -100.0


def detector_pack(name: str) -> Pack:
    """The pack in a folder, or one of those in the package: "shipped" or "large"."""
    return open_pack(SHIPPED / SHIPPED_PACKS[name] if name in SHIPPED_PACKS else Path(name))


class Network:
    follows_live_audio = True
    """Whether it is fast enough to hear a whole window for every LIVE_CHUNK."""

    def __init__(self, path: Path) -> None:
        self.session = open_session(path)

    def run(self, power: Floats) -> Floats:
        """(steps, 1 + types) of (frames, BINS)."""
        return np.asarray(self.session.run(None, {"power": power[None]})[0][0])

    def scores(self, blocks: Iterable[Floats], chunk: int = CHUNK) -> Iterator[Floats]:
        """(steps, 1 + types) for each `chunk` frames of 16 kHz blocks (channels, samples) of any size.

        With a speaker on each channel, each is heard alone, and the likelier filler counts.
        """
        for scores in self.channel_scores(blocks, chunk):
            yield scores[scores[..., 0].argmax(axis=0), np.arange(scores.shape[1])]

    def channel_scores(
        self, blocks: Iterable[Floats], chunk: int = CHUNK, threads: int = MOST_THREADS
    ) -> Iterator[Floats]:
        """As `scores`, for each channel: (channels, steps, 1 + types)."""
        # Live audio must not wait for later windows.
        threads = 1 if chunk == LIVE_CHUNK else min(threads_allowed(), threads, MOST_THREADS)
        chunk = chunk if self.follows_live_audio else CHUNK
        return map_ahead(self._window_scores, windows(blocks, chunk), threads, ahead=2)

    def _window_scores(self, window: Window) -> Floats:
        groups = _distinct(window.samples)
        heard = [self.run(power_spectra(mix_down(window.samples[group])))[window.kept] for group in groups]
        scores = np.full((len(window.samples), *heard[0].shape), DEAD_LOGIT, np.float32)
        for group, group_scores in zip(groups, heard, strict=True):
            scores[group] = group_scores
        return scores


def _distinct(samples: Floats) -> list[list[int]]:
    """The live channels, in groups that hold the same sound."""
    if len(samples) == 1:
        return [[0]]
    covariance = np.cov(samples[:, ::8])
    power = covariance.diagonal()
    groups: dict[int, list[int]] = {}
    for channel in np.argsort(-power).tolist():
        # A dead channel holds only hiss and crosstalk, and a microphone that nobody is speaking into only its noise.
        if not groups or (power[channel] >= 1e-5 * power.max() and not _is_steady(samples[channel])):
            alike = (
                first
                for first in groups
                if covariance[first, channel] ** 2 >= SAME_SOUND**2 * power[first] * power[channel]
            )
            groups.setdefault(next(alike, channel), []).append(channel)
    return list(groups.values())


def _is_steady(samples: Floats) -> bool:
    powers = samples[: len(samples) // STEADY_SAMPLES * STEADY_SAMPLES].reshape(-1, STEADY_SAMPLES).var(axis=1)
    return len(powers) > 10 and bool(powers.max() <= STEADY_RATIO * powers.min())


class NeuralDetector:
    def __init__(self, pack: Pack, network: Network) -> None:
        self.network = network
        try:
            self.calibration = Calibration(*(pack.settings[name] for name in ("types", "weights", "bias")))
            self.threshold = float(pack.settings["threshold"])
        except (KeyError, TypeError, ValueError) as error:
            raise HemhawError(f"{pack.folder}: damaged pack ({error!r})") from None

    def candidates(self, blocks: Iterable[Floats], chunk: int = CHUNK) -> Iterator[Span]:
        """Every possible filler, whatever its confidence, as soon as it is known."""
        return self.candidates_in(self.network.scores(blocks, chunk))

    def candidates_in(self, pieces: Iterable[Floats]) -> Iterator[Span]:
        """The same, of the network's scores."""
        events = EventStream(self.calibration)
        for scores in pieces:
            yield from events.push(scores)
        yield from events.push(events.held[:0], last=True)

    def channel_candidates(self, blocks: Iterable[Floats], threads: int) -> Iterator[tuple[list[list[Span]], float]]:
        """Again and again, each channel's new candidates, and the second before which no later one will start."""
        streams: list[EventStream] = []
        for scores in self.network.channel_scores(blocks, threads=threads):
            streams = streams or [EventStream(self.calibration) for _ in scores]
            found = [events.push(own) for events, own in zip(streams, scores, strict=True)]
            yield found, min(events.first_step for events in streams) * STEP_SECONDS
        yield [events.push(events.held[:0], last=True) for events in streams], math.inf
