"""The frozen encoder of a large Whisper, which turns a window's spectra into states for the head."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

from hemhaw.arrays import Floats, Mask
from hemhaw.cores import threads_allowed
from hemhaw.detector.encoder import Encoder, Layer, Linear, WeightReader, layer_weights, stem_weights
from hemhaw.detector.spectra import FRAMES_PER_STEP
from hemhaw.errors import HemhawError
from hemhaw.networks.devices import DEVICE, mixed_precision
from hemhaw.networks.int8 import Int8Linear

WEIGHTS_FILE = "model.safetensors"
STEPS_PER_STATE = 2  # above the first layers, neighbouring steps are averaged, which halves the work
UNMERGED_LAYERS = 2
# A pause is this close to the window's noise floor, and this far under its peak. Its middle is not encoded.
PAUSE_ABOVE_FLOOR_DB, PAUSE_BELOW_PEAK_DB = 6, 30
PAUSE_MARGIN_STATES = 4


@dataclass(frozen=True)
class Whisper:
    whisper: str
    """A Hugging Face name, or a folder."""
    revision: str
    layers: tuple[int, ...]
    """Those whose outputs the head reads, counted from 1."""


def weights_file(name: str, revision: str) -> Path:
    """Downloaded on first use, with a progress bar. After that the network is not touched."""
    if Path(name).is_dir():
        return Path(name) / WEIGHTS_FILE
    try:
        cached = try_to_load_from_cache(name, WEIGHTS_FILE, revision=revision)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, WEIGHTS_FILE, revision=revision))
    except Exception as error:  # the hub's errors and those of its HTTP client share no other base
        raise HemhawError(f"can't download {name}, which the large detector needs once: {error}") from None


def audible(power: Floats) -> Mask:
    """For each state of a window's spectra: whether it is sound, or close to sound."""
    starts = np.arange(0, len(power), FRAMES_PER_STEP * STEPS_PER_STATE)
    levels = 10 * np.log10(np.maximum.reduceat(power[:, 2:].sum(axis=1), starts) + 1e-20)
    loud = levels >= min(np.percentile(levels, 10) + PAUSE_ABOVE_FLOOR_DB, levels.max() - PAUSE_BELOW_PEAK_DB)
    return np.convolve(np.pad(loud, PAUSE_MARGIN_STATES), np.ones(2 * PAUSE_MARGIN_STATES + 1), "valid") > 0


def _frozen_layer(read: WeightReader, eight_bits: bool, number: int) -> Layer:
    weights = layer_weights(read, number)
    with torch.device("meta"):
        layer = Layer(len(weights["norm.bias"]))
    layer.load_state_dict(weights, assign=True)
    layer.requires_grad_(False)
    for name, part in layer.named_children():
        if eight_bits and isinstance(part, Linear):
            setattr(layer, name, Int8Linear(part.weight, part.bias))
    return layer.float()


class FrozenEncoder:
    def __init__(self, model: Whisper, *, eight_bits: bool = DEVICE == "cpu") -> None:
        self.kept_layers, path = model.layers, weights_file(model.whisper, model.revision)
        try:
            with safe_open(path, "pt") as file, ThreadPoolExecutor(min(threads_allowed(), 4)) as pool:

                def read(name: str) -> Tensor:
                    weight: Tensor = file.get_tensor(f"model.encoder.{name}")
                    return weight

                width, bands, _ = read("conv1.weight").shape
                self.encoder = Encoder(bands, width, layers=0)
                self.encoder.load_state_dict(stem_weights(read, first_position=0))
                self.encoder.layers.extend(pool.map(partial(_frozen_layer, read, eight_bits), range(max(model.layers))))
        except (OSError, SafetensorError) as error:
            raise HemhawError(f"{path}: damaged, or not the Whisper model that is needed ({error})") from None
        self.device = "cpu" if eight_bits else DEVICE
        self.encoder.to(self.device)

    @torch.inference_mode()
    def states(self, power: Floats) -> Floats:
        """Float16 (states, layers * width) of (frames, BINS). Each layer's are normalised; those of pauses are 0."""
        if torch.get_num_threads() > 1:
            torch.set_num_threads(1)  # the cores share out whole windows
        heard = torch.from_numpy(audible(power)).to(self.device)
        kept = []
        with mixed_precision(self.device == "cuda"):
            hidden = self.encoder.embed(torch.from_numpy(power).to(self.device)[None])
            hidden = functional.pad(hidden, (0, 0, 0, -hidden.shape[1] % STEPS_PER_STATE), "replicate")
            hidden = hidden[:, heard.repeat_interleave(STEPS_PER_STATE)]
            for number, layer in enumerate(self.encoder.layers, 1):
                hidden = layer(hidden)
                if number == UNMERGED_LAYERS:
                    hidden = hidden.unflatten(1, (-1, STEPS_PER_STATE)).mean(2)
                if number in self.kept_layers:
                    kept.append(functional.layer_norm(hidden[0], hidden.shape[2:]))
        states = torch.zeros(len(heard), len(kept) * hidden.shape[2], dtype=torch.float16, device=self.device)
        states[heard] = torch.cat(kept, 1).half()
        return states.cpu().numpy()
