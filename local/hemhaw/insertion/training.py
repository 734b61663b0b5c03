"""What the two trainable networks share: batches of similar length, and the training loop."""

import copy
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

Batch = TypeVar("Batch")
# cuDNN plans attention anew for every shape of batch, which takes longer than the attention does.
torch.backends.cuda.enable_cudnn_sdp(False)
WARM_UP = 0.06

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    """The settings that both networks have."""

    dropout: float
    epochs: int
    batch_tokens: int
    learning_rate: float
    weight_decay: float
    bfloat16: bool
    seed: int


def length_batches(lengths: Sequence[int], tokens: int, random: np.random.Generator | None = None) -> list[list[int]]:
    """Item numbers in batches of at most `tokens` with their padding, or of one item. Shuffled if `random` is given."""
    order = np.arange(len(lengths)) if random is None else random.permutation(len(lengths))
    batches: list[list[int]] = []
    for item in sorted(order.tolist(), key=lambda item: -lengths[item]):
        if not batches or (len(batches[-1]) + 1) * lengths[batches[-1][0]] > tokens:
            batches.append([])
        batches[-1].append(item)
    return batches if random is None else [batches[place] for place in random.permutation(len(batches))]


def fit(
    network: nn.Module,
    batch_loss: Callable[[Batch], Tensor],
    epoch_batches: Callable[[], Sequence[Batch]],
    dev_loss: Callable[[], float],
    schedule: Schedule,
) -> None:
    """Train with AdamW, and keep the epoch with the lowest dev loss."""
    epochs, learning_rate = schedule.epochs, schedule.learning_rate
    optimiser = torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=schedule.weight_decay, fused=True)
    losses: list[float] = []
    best = network.state_dict()
    for epoch in range(epochs):
        network.train()
        batches = epoch_batches()
        for number, batch in enumerate(batches):
            done = (epoch + (number + 0.5) / len(batches)) / epochs
            optimiser.param_groups[0]["lr"] = learning_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            optimiser.zero_grad()
            batch_loss(batch).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
        network.eval()
        with torch.no_grad():
            losses.append(dev_loss())
        log.info("epoch %d of %d: dev loss %.4f", epoch + 1, epochs, losses[-1])
        if losses[-1] < min(losses[:-1], default=math.inf):
            best = copy.deepcopy(network.state_dict())
    network.load_state_dict(best)
