"""The training loop that the teacher and the detector share."""

import logging
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from hemhaw.detector.spectra import FRAMES_PER_STEP
from hemhaw.detector.training.bank import NO_PHONE, Bank
from hemhaw.detector.training.edits import Planner
from hemhaw.detector.training.network import Outputs
from hemhaw.detector.training.render import Renderer
from hemhaw.formats.alignment import UNLABELLED
from hemhaw.networks.devices import DEVICE, mixed_precision

log = logging.getLogger(__name__)
TYPE_WEIGHT, PHONE_WEIGHT = 0.05, 0.15
REPORT_SECONDS = 20
SHORT_EXAMPLES = {5: 60, 11: 120}  # outputs kept in two batches of twelve, as a recording's last window is short


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    learning_rate: float
    seed: int


class _Batches(Dataset[list[Tensor]]):
    def __init__(self, bank: Bank, size: int, seed: int) -> None:
        self.planner, self.size, self.seed = Planner(bank), size, seed

    def __getitem__(self, index: int) -> list[Tensor]:
        random = np.random.default_rng([self.seed, index])
        plans = [self.planner.plan(random) for _ in range(self.size)]
        return [torch.from_numpy(np.stack(field)) for field in zip(*plans, strict=True)]


def examples(bank: Bank, numbers: range, size: int, seed: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Batches of spectra, labels and phones. Each depends only on its number and the seed, so a run can resume."""
    on_gpu = DEVICE == "cuda"
    workers = min(12, torch.get_num_threads() - 1) if on_gpu else 0  # only a GPU is faster than one process plans
    loader = DataLoader(_Batches(bank, size, seed), None, sampler=numbers, num_workers=workers, pin_memory=on_gpu)
    renderer = Renderer(torch.from_numpy(bank.samples).to(DEVICE), bank.rooms)
    for number, batch in zip(numbers, loader, strict=True):
        torch.manual_seed(seed * 1_000_003 + number)
        *plan, labels, phones = (field.to(DEVICE, non_blocking=True) for field in batch)
        yield renderer.render(*plan), labels, phones


def filler_losses(logits: Tensor, types: Tensor, labels: Tensor) -> list[Tensor]:
    """Is it a filler, and of which type. A filler of a type that the network does not name teaches only the first."""
    is_filler, known = labels >= 0, labels != UNLABELLED
    typed = is_filler & (labels < types.shape[-1])
    return [
        functional.binary_cross_entropy_with_logits(logits.float(), is_filler.float(), known.float()),
        TYPE_WEIGHT
        * functional.cross_entropy(types[typed].float(), labels[typed], reduction="sum")
        / (typed.sum() + 1),
    ]


def loss_of(outputs: Outputs, labels: Tensor, phones: Tensor) -> Tensor:
    """The three losses: is it a filler, which type, and which phone."""
    phone = functional.cross_entropy(
        outputs.phones.float().flatten(0, 1), phones.flatten(), ignore_index=NO_PHONE, reduction="none"
    )
    return torch.stack([*filler_losses(outputs.filler, outputs.types, labels), PHONE_WEIGHT * phone.mean()])


def rate_share(step: int, steps: int) -> float:
    """The share of the full learning rate at a step, counted from 1: a short warm-up, then half a cosine."""
    return min(step / (0.05 * steps), (1 + math.cos(math.pi * (step - 1) / steps)) / 2)


def train(model: nn.Module, bank: Bank, schedule: Schedule, checkpoint: Path) -> None:
    """Train in place, on a GPU if there is one, carrying on from `checkpoint` if it exists."""
    model.to(DEVICE).train()
    learning = [(name, weight) for name, weight in model.named_parameters() if weight.requires_grad]
    # New heads on a pretrained body need a far higher rate than the body.
    groups = [
        {"params": [w for name, w in learning if name.startswith("heads") == is_head]} for is_head in (False, True)
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    first = 0
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint, DEVICE, weights_only=True)
        model.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    reported = time.monotonic()
    batches = examples(bank, range(first, schedule.steps), schedule.batch, schedule.seed)
    for step, (power, labels, phones) in enumerate(batches, first + 1):
        for group, rate in zip(optimiser.param_groups, (schedule.learning_rate, 2e-3), strict=True):
            group["lr"] = rate * rate_share(step, schedule.steps)
        heard = SHORT_EXAMPLES.get(step % 12, labels.shape[1])
        with mixed_precision():
            outputs = model(power[:, : heard * FRAMES_PER_STEP])
        losses = loss_of(outputs, labels[:, :heard], phones[:, :heard])
        optimiser.zero_grad()
        losses.sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        if time.monotonic() - reported > REPORT_SECONDS:
            log.info("step %d of %d on %s: losses %.4f %.4f %.4f", step, schedule.steps, DEVICE, *losses.tolist())
            torch.save((step, model.state_dict(), optimiser.state_dict()), checkpoint.with_suffix(".tmp"))
            checkpoint.with_suffix(".tmp").replace(checkpoint)
            reported = time.monotonic()
    model.eval()
