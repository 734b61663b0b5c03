"""The head, which is all that the large detector learns: from the encoder's states to logits for each 20 ms."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hemhaw.detector.large.frozen import STEPS_PER_STATE
from hemhaw.errors import HemhawError
from hemhaw.packs import Pack

HEAD_FILE = "head.npz"
DILATIONS = (1, 2)
PAUSE_LOGIT = -10.0


class Head(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, inputs: int, width: int, types: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))
        self.dropout = nn.Dropout(dropout)
        self.project = nn.Linear(inputs, width)
        self.context = nn.ModuleList(nn.Conv1d(width, width, 5, padding="same", dilation=gap) for gap in DILATIONS)
        self.output = nn.Linear(width, STEPS_PER_STATE * (1 + types))

    def forward(self, states: Tensor) -> Tensor:
        """(batch, steps, 1 + types) of (batch, states, inputs): the logit of a filler, and those of its types."""
        heard = states[..., :8].any(-1, keepdim=True)
        hidden = functional.gelu(self.project((states.float() - self.mean) * self.scale))
        for convolution in self.context:
            hidden = hidden + functional.gelu(convolution((self.dropout(hidden) * heard).mT).mT)
        logits = torch.where(heard, self.output(self.dropout(hidden)), PAUSE_LOGIT)
        return logits.reshape(len(states), STEPS_PER_STATE * states.shape[1], -1)


def save_head(head: Head, folder: Path) -> None:
    weights = {name: weight.half().cpu().numpy() for name, weight in head.state_dict().items()}
    np.savez_compressed(folder / HEAD_FILE, allow_pickle=False, **weights)


def load_head(pack: Pack) -> Head:
    weights = {name: torch.from_numpy(weight) for name, weight in pack.arrays(HEAD_FILE).items()}
    try:
        width, inputs = weights["project.weight"].shape
        head = Head(inputs, width, len(pack.settings["types"]))
        head.load_state_dict(weights)
    except (KeyError, ValueError, RuntimeError) as error:
        raise HemhawError(f"{pack.file(HEAD_FILE)}: not the head of a large detector ({error!r})") from None
    return head.eval()
