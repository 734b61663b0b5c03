"""Putting fillers into ordinary text, by any of the rules that `hemhaw insert` offers."""

import logging
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hemhaw.arrays import Floats, Ints
from hemhaw.insertion import search, selection
from hemhaw.insertion.lattice import Lattice
from hemhaw.insertion.models import Model
from hemhaw.insertion.prose import ProseSentence
from hemhaw.insertion.transcripts import Words

NATURAL_RATE = 3.0  # per 100 words
LIST_SIZE = 10_000  # the paper's n-best list, which sets the top of the DP scale
LAST_RESORT = 1e-6  # the weight of greetings, headings and implausible places: sampled only if nothing else is left
IMPLAUSIBLE = 0.005  # below this probability lie places such as "read uh it" and "a uh bit"
START_WEIGHT = 0.5  # written sentences are long, and a filler before most of them sounds like a tic

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rule:
    """At most one of `dp`, `count`, `threshold` and `rate` is set."""

    dp: float | None = None
    count: int | None = None
    threshold: float | None = None
    assume_filler: bool = False
    rate: float | None = None
    seed: int = 0
    nbest: int = 0

    @property
    def samples(self) -> bool:
        return self.dp is None and self.count is None and self.threshold is None


@dataclass
class Decision:
    """One sentence's path, the probabilities of its choices, and its alternative paths with theirs."""

    path: Ints
    probabilities: Floats
    alternatives: list[tuple[Ints, float]]


def decide(sentences: Sequence[ProseSentence], model: Model, fillers: Words, rule: Rule) -> list[Decision]:
    decisions = []
    for sentence, lattice in zip(sentences, model.lattices([[s.words for s in sentences]], fillers), strict=True):
        lattice = lattice.closed_at(np.array([offset is None for offset in sentence.offsets]))
        probabilities, any_filler = search.posteriors(lattice)
        path = _path(lattice, probabilities, any_filler, rule)
        decisions.append(Decision(path, probabilities, list(_alternatives(lattice, path, rule))))
    if rule.samples and decisions:
        for decision, path in zip(decisions, _sample(sentences, decisions, rule), strict=True):
            decision.path = path
    return decisions


def _path(lattice: Lattice, probabilities: Floats, any_filler: float, rule: Rule) -> Ints:
    if rule.dp is not None:
        return search.best_at_dp(lattice, rule.dp, LIST_SIZE)
    if rule.threshold is not None:
        return selection.above(probabilities, rule.threshold * (any_filler if rule.assume_filler else 1))
    return selection.likeliest(probabilities, rule.count or 0)


def _alternatives(lattice: Lattice, path: Ints, rule: Rule) -> Iterator[tuple[Ints, float]]:
    """The likeliest paths: of any length when sampling, and otherwise with as many fillers as `path`."""
    if rule.nbest:
        total = search.total_cost(lattice)
        paths, costs = search.n_best(lattice if rule.samples else lattice.with_count(int((path > 0).sum())), rule.nbest)
        yield from zip(paths, np.exp(total - costs).tolist(), strict=True)


def _sample(sentences: Sequence[ProseSentence], decisions: Sequence[Decision], rule: Rule) -> list[Ints]:
    weights = []
    for sentence, decision in zip(sentences, decisions, strict=True):
        # Nothing at the end: a filler there is a speaker giving up, and a written sentence is finished.
        weight = np.array([START_WEIGHT, *[1.0] * (len(sentence.words) - 1), 0.0])
        plausible = decision.probabilities[:, 0] < 1 - IMPLAUSIBLE
        weights.append(weight * np.where(plausible & sentence.running, 1, LAST_RESORT))
    rate = NATURAL_RATE if rule.rate is None else rule.rate
    expected = rate * sum(sentence.size for sentence in sentences) / 100
    # Seeded by the words too, or a caller who passes a sentence at a time would get the same draw for each.
    words = " ".join(word for sentence in sentences for word in sentence.words)
    random = np.random.default_rng([rule.seed, zlib.crc32(words.encode())])
    probabilities = np.concatenate([decision.probabilities for decision in decisions])
    choices = selection.sample(probabilities, np.concatenate(weights), expected, random)
    if (drawn := int((choices > 0).sum())) < expected - 1:
        log.warning("the text has room for only %d fillers, not the %.0f of rate %g", drawn, expected, rate)
    return np.split(choices, np.cumsum([len(weight) for weight in weights])[:-1])
