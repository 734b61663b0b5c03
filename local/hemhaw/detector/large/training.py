"""Training the head on states that have been encoded once."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hemhaw.arrays import Floats, Ints
from hemhaw.detector.large.frozen import STEPS_PER_STATE
from hemhaw.detector.large.head import Head
from hemhaw.detector.spectra import FRAMES_HEARD, FRAMES_PER_STEP
from hemhaw.detector.training.loop import filler_losses, rate_share
from hemhaw.formats.alignment import UNLABELLED
from hemhaw.networks.devices import DEVICE

EXAMPLES_FILE = "encoder.json"
STEPS_HEARD = FRAMES_HEARD // FRAMES_PER_STEP
SAMPLED_EXAMPLES = 256  # for the mean and spread of the states


@dataclass(frozen=True)
class HeadSettings:
    width: int
    dropout: float
    epochs: int
    batch: int
    learning_rate: float
    weight_decay: float
    seed: int


def read_encoding(folder: Path) -> dict[str, Any]:
    """The encoder, its layers and the types of filler that a folder of examples, or a head, was made with."""
    return dict(json.loads((folder / EXAMPLES_FILE).read_bytes()))


def write_examples(path: Path, states: Sequence[Floats], labels: Sequence[Ints]) -> None:
    """Short ones are padded with unlabelled pause."""
    with path.open("wb") as file:
        np.savez(
            file,
            states=[np.pad(one, ((0, STEPS_HEARD // STEPS_PER_STATE - len(one)), (0, 0))) for one in states],
            labels=[np.pad(one, (0, STEPS_HEARD - len(one)), constant_values=UNLABELLED) for one in labels],
        )


def read_examples(paths: Sequence[Path]) -> list[tuple[Tensor, Tensor]]:
    examples: list[tuple[Tensor, Tensor]] = []
    for path in paths:
        with np.load(path) as archive:
            examples += zip(torch.from_numpy(archive["states"]), torch.from_numpy(archive["labels"]), strict=True)
    return examples


def train_head(examples: Sequence[tuple[Tensor, Tensor]], types: int, settings: HeadSettings) -> Head:
    torch.manual_seed(settings.seed)
    sample = torch.cat([examples[number][0] for number in torch.randperm(len(examples))[:SAMPLED_EXAMPLES]])
    sample = sample[sample.any(1)].float()
    head = Head(sample.shape[1], settings.width, types, settings.dropout)
    head.mean, head.scale = sample.mean(0), 1 / sample.std(0).clamp(min=1e-3)
    head.to(DEVICE)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=settings.weight_decay, fused=True)
    batches = [batch for _ in range(settings.epochs) for batch in torch.randperm(len(examples)).split(settings.batch)]
    for step, batch in enumerate(batches, 1):
        states, labels = (torch.stack(part).to(DEVICE) for part in zip(*(examples[n] for n in batch), strict=True))
        logits = head(states)
        loss = torch.stack(filler_losses(logits[..., 0], logits[..., 1:], labels)).sum()
        optimiser.param_groups[0]["lr"] = settings.learning_rate * rate_share(step, len(batches))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if step % 200 == 0:
            logging.getLogger(__name__).info("step %d of %d on %s: loss %.4f", step, len(batches), DEVICE, loss.item())
    return head.eval()
