"""The network: Whisper's encoder, which has heard far more voices than any corpus of fillers, with new heads."""

from typing import NamedTuple

from torch import Tensor, nn

from hemhaw.detector.encoder import Encoder, Linear

BANDS = 80
TRAINED_LAYERS = 3  # the top ones; those below keep what they know of other voices


class Outputs(NamedTuple):
    """Logits, (batch, steps, ...)."""

    filler: Tensor
    types: Tensor
    phones: Tensor


class Heads(nn.Module):
    """Phones are predicted only in training, where they teach far more about speech than the rare fillers can."""

    def __init__(self, width: int, types: int, phones: int) -> None:
        super().__init__()
        self.filler, self.types, self.phones = (Linear(width, size) for size in (1, types, phones))

    def forward(self, hidden: Tensor) -> Outputs:
        return Outputs(self.filler(hidden)[..., 0], self.types(hidden), self.phones(hidden))


class Network(Encoder):
    def __init__(self, width: int, layers: int, types: int, phones: int) -> None:
        super().__init__(BANDS, width, layers)
        self.norm = nn.LayerNorm(width)
        self.heads = Heads(width, types, phones)
        self.stem.requires_grad_(False)
        self.layers[:-TRAINED_LAYERS].requires_grad_(False)

    def forward(self, power: Tensor) -> Outputs:
        outputs: Outputs = self.heads(self.norm(self.layers(self.embed(power))))
        return outputs
