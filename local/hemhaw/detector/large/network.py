"""The large detector's scores: those of the head, mixed with those of the small network."""

from dataclasses import dataclass, fields

import numpy as np
import torch

from hemhaw.arrays import Floats
from hemhaw.detector.large.frozen import FrozenEncoder, Whisper
from hemhaw.detector.large.head import load_head
from hemhaw.detector.runtime import NETWORK_FILE, Network, detector_pack
from hemhaw.packs import Pack


@dataclass(frozen=True)
class Mixing:
    gate_logit: float
    """A window in which the small network never rises above this is not worth the encoder's time."""
    large_share: float


class LargeNetwork(Network):
    follows_live_audio = False

    def __init__(self, pack: Pack) -> None:
        """A pack without a small network of its own uses the shipped one."""
        super().__init__(
            (pack if (pack.folder / NETWORK_FILE).exists() else detector_pack("shipped")).file(NETWORK_FILE)
        )
        self.mixing = Mixing(*(pack.settings[field.name] for field in fields(Mixing)))
        self.head = load_head(pack)
        self.encoder = FrozenEncoder(Whisper(*(pack.settings[field.name] for field in fields(Whisper))))

    def run(self, power: Floats) -> Floats:
        small = super().run(power)
        if small[:, 0].max() < self.mixing.gate_logit:
            return small
        with torch.inference_mode():
            logits = self.head(torch.from_numpy(self.encoder.states(power))[None])[0, : len(small)]
            large = torch.cat([logits[:, :1], logits[:, 1:].softmax(-1)], -1).numpy()
        return np.asarray(small + self.mixing.large_share * (large - small))
