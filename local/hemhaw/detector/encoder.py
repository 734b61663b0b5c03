"""Whisper's encoder in PyTorch, for windows of a few seconds. Both neural detectors are built on it."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hemhaw.audio.decode import RATE
from hemhaw.detector.spectra import BINS, FRAMES_HEARD, FRAMES_PER_STEP

HEAD_WIDTH = 64
LAYER_NAMES = {
    "attention_norm": "self_attn_layer_norm",
    "merge": "self_attn.out_proj",
    "norm": "final_layer_norm",
    "widen": "fc1",
    "narrow": "fc2",
}
WeightReader = Callable[[str], Tensor]
"""Gives a weight of a Whisper encoder by its name in Hugging Face's files, such as conv1.bias."""


class Linear(nn.Module):
    """Its weight is (inputs, outputs), as ONNX has it, so that it keeps its name there and can be read back."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * 0.02)
        self.bias = nn.Parameter(torch.randn(outputs) * 0.02)

    def forward(self, hidden: Tensor) -> Tensor:
        product = hidden @ self.weight
        return product + self.bias.to(product.dtype)


class Convolution(Linear):
    """Over three frames. As a matrix product it runs in 8 bits like the rest."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__(3 * inputs, outputs)
        self.stride = stride

    def forward(self, hidden: Tensor) -> Tensor:
        padded = functional.pad(hidden, (0, 0, 1, 1))
        taps = [padded[:, : -2 : self.stride], hidden[:, :: self.stride], padded[:, 2 :: self.stride]]
        return functional.gelu(super().forward(torch.cat(taps, -1)))


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_norm, self.norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attend, self.merge = Linear(width, 3 * width), Linear(width, width)
        self.widen, self.narrow = Linear(width, 4 * width), Linear(4 * width, width)
        self.heads = width // HEAD_WIDTH

    def forward(self, hidden: Tensor) -> Tensor:
        parts = self.attend(self.attention_norm(hidden)).reshape(hidden.shape[0], -1, 3 * self.heads, HEAD_WIDTH)
        queries, keys, values = parts.transpose(1, 2).split(self.heads, 1)
        heard = functional.scaled_dot_product_attention(queries, keys, values)
        hidden = hidden + self.merge(heard.transpose(1, 2).flatten(2))
        changed: Tensor = hidden + self.narrow(functional.gelu(self.widen(self.norm(hidden))))
        return changed


def mel_filters(bands: int) -> Tensor:
    """(BINS, bands): triangles of equal area on Slaney's mel scale, which are Whisper's."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.linspace(0, RATE / 2, BINS)
    filters = [
        np.interp(hertz, edges[band : band + 3], [0, 2 / (edges[band + 2] - edges[band]), 0]) for band in range(bands)
    ]
    return torch.tensor(np.stack(filters, axis=1), dtype=torch.float32)


class Encoder(nn.Module):
    filters: Tensor
    positions: Tensor

    def __init__(self, bands: int, width: int, layers: int) -> None:
        super().__init__()
        filters = mel_filters(bands)
        filters[:2] = 0  # a DC offset falls in these two bins and no others
        self.register_buffer("filters", filters, persistent=False)
        self.register_buffer("positions", torch.zeros(FRAMES_HEARD // FRAMES_PER_STEP, width))
        self.stem = nn.Sequential(Convolution(bands, width, 1), Convolution(width, width, FRAMES_PER_STEP))
        self.layers = nn.Sequential(*(Layer(width) for _ in range(layers)))

    def embed(self, power: Tensor) -> Tensor:
        """The first layer's input, of (batch, frames, BINS): an even number of frames, FRAMES_HEARD at most."""
        with torch.autocast(power.device.type, enabled=False):
            logs = torch.log10(power @ self.filters + 1e-20)
            # Whisper's scaling, with every example brought to the level of a typical recording.
            bands = (logs - logs.amax((1, 2), keepdim=True)).clamp(min=-8) / 4 + 1.2
        hidden: Tensor = self.stem(bands)
        return hidden + self.positions[: hidden.shape[1]]


def stem_weights(read: WeightReader, first_position: int) -> dict[str, Tensor]:
    """The state of an `Encoder`, less its layers."""
    weights = {"positions": read("embed_positions.weight")[first_position:][: FRAMES_HEARD // FRAMES_PER_STEP]}
    for number in range(2):
        weights[f"stem.{number}.weight"] = read(f"conv{number + 1}.weight").permute(2, 1, 0).flatten(0, 1)
        weights[f"stem.{number}.bias"] = read(f"conv{number + 1}.bias")
    return weights


def layer_weights(read: WeightReader, number: int) -> dict[str, Tensor]:
    """The state of a `Layer`."""
    weights = {
        f"{ours}.{part}": read(f"layers.{number}.{theirs}.{part}").t()
        for ours, theirs in LAYER_NAMES.items()
        for part in ("weight", "bias")
    }
    attention = f"layers.{number}.self_attn"
    query_bias, value_bias = (read(f"{attention}.{letter}_proj.bias") for letter in "qv")
    weights["attend.weight"] = torch.cat([read(f"{attention}.{letter}_proj.weight") for letter in "qkv"]).t()
    weights["attend.bias"] = torch.cat([query_bias, torch.zeros_like(query_bias), value_bias])
    return weights
