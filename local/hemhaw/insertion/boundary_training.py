"""Training the boundary model."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hemhaw.arrays import Floats, Ints
from hemhaw.insertion.boundary import NETWORK, TOKENIZER
from hemhaw.insertion.boundary_network import Network, export, pretrained, tiny
from hemhaw.insertion.training import Schedule, fit, length_batches
from hemhaw.insertion.transcripts import Passage
from hemhaw.insertion.windows import Speller, Spelt
from hemhaw.networks.devices import DEVICE, mixed_precision

Text = tuple[Sequence[Passage], Ints]
"""As from `fluent_passages`."""
SHORT_WINDOWS = 0.25  # the share that is cut short in training, since users also give single sentences


@dataclass(frozen=True)
class Settings(Schedule):
    encoder: str
    layers: int
    teacher: str
    teacher_share: float
    teacher_epochs: int
    teacher_learning_rate: float
    window: int


@dataclass(frozen=True)
class _Batch:
    tokens: Tensor
    """(windows, longest), with -1 as padding."""
    places: Tensor
    """Where the boundaries are among the flattened tokens."""
    boundaries: Tensor
    """Their numbers in the whole text."""


def train(text: Text, dev: Text, settings: Settings, folder: Path) -> None:
    """Write the network and its tokenizer into `folder`."""
    torch.manual_seed(settings.seed)
    targets = _shares(text[1])
    choices = targets.shape[1]
    if settings.teacher:
        teacher, tokenizer = pretrained(settings.teacher, 100, 0.1, choices)
        speller = Speller(tokenizer)
        schedule = replace(settings, epochs=settings.teacher_epochs, learning_rate=settings.teacher_learning_rate)
        _fit(teacher, speller, text[0], targets, dev, schedule)
        spelt = [speller.spell(passage) for passage in text[0]]
        taught = _predict(teacher, spelt, settings).exp().cpu().numpy()
        targets = (1 - settings.teacher_share) * targets + settings.teacher_share * taught
    if settings.encoder:
        network, tokenizer = pretrained(settings.encoder, settings.layers, settings.dropout, choices)
    else:
        words = (word for passage in text[0] for sentence in passage for word in sentence)
        network, tokenizer = tiny(words, settings.layers, settings.dropout, choices)
    _fit(network, Speller(tokenizer), text[0], targets, dev, settings)
    export(network, folder / NETWORK)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)


def _shares(spoken: Ints) -> Floats:
    """Targets, (boundaries, choices). Where several fillers stood together, they share the boundary."""
    counts = np.column_stack([~spoken.any(axis=1), spoken])
    shares: Floats = (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    return shares


def _fit(
    network: Network,
    speller: Speller,
    passages: Sequence[Passage],
    targets: Floats,
    dev: Text,
    settings: Settings,
) -> None:
    random = np.random.default_rng(settings.seed)
    spelt, dev_spelt = ([speller.spell(passage) for passage in part] for part in (passages, dev[0]))
    wanted, dev_wanted = (torch.from_numpy(shares).to(DEVICE) for shares in (targets, _shares(dev[1])))
    # Cut anew in every epoch, so that a sentence is seen among different neighbours.
    sizes = (
        int(settings.window * (random.random() ** 2 if random.random() < SHORT_WINDOWS else 1))
        for _ in itertools.count()
    )
    fit(
        network.to(DEVICE),
        lambda batch: -(_scores(network, batch, settings) * wanted[batch.boundaries]).sum() / settings.batch_tokens,
        lambda: _batches(spelt, sizes, settings.batch_tokens, random),
        lambda: -(_predict(network, dev_spelt, settings) * dev_wanted).sum(1).mean().item(),
        settings,
    )


def _batches(
    spelt: Sequence[Spelt], sizes: Iterator[int], batch_tokens: int, random: np.random.Generator | None = None
) -> list[_Batch]:
    windows = [window for passage in spelt for window in passage.windows(sizes)]
    firsts = np.cumsum([0, *(len(window.boundaries) for window in windows)])
    batches = []
    for items in length_batches([len(window.tokens) for window in windows], batch_tokens, random):
        tokens = np.full((len(items), len(windows[items[0]].tokens)), -1)
        for row, item in enumerate(items):
            tokens[row, : len(windows[item].tokens)] = windows[item].tokens
        places = np.concatenate([row * tokens.shape[1] + windows[item].boundaries for row, item in enumerate(items)])
        boundaries = np.concatenate([np.arange(firsts[item], firsts[item + 1]) for item in items])
        batches.append(_Batch(*(torch.from_numpy(part).to(DEVICE) for part in (tokens, places, boundaries))))
    return batches


def _scores(network: Network, batch: _Batch, settings: Settings) -> Tensor:
    with mixed_precision(settings.bfloat16):
        scores: Tensor = network(batch.tokens.clamp(min=0), batch.tokens >= 0)
    return scores.flatten(0, 1)[batch.places]


@torch.no_grad()
def _predict(network: Network, spelt: Sequence[Spelt], settings: Settings) -> Tensor:
    """Log probabilities for a whole text: (boundaries, choices)."""
    batches = _batches(spelt, itertools.repeat(settings.window), 4 * settings.batch_tokens)
    order = torch.cat([batch.boundaries for batch in batches]).argsort()
    return torch.cat([_scores(network, batch, settings) for batch in batches])[order]
