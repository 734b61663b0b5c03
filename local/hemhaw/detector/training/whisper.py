"""Starting the network from a Whisper model."""

import torch
import transformers
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from hemhaw.detector.training.network import BANDS, Network
from hemhaw.errors import HemhawError

FIRST_POSITION = 100  # 2 s in: Whisper treats the start of its 30 s unlike the rest
LAYER_NAMES = {
    "attention_norm": "self_attn_layer_norm",
    "merge": "self_attn.out_proj",
    "norm": "final_layer_norm",
    "widen": "fc1",
    "narrow": "fc2",
}


def from_whisper(name: str, types: int, phones: int) -> Network:
    """`name` is a Hugging Face name or a folder."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        encoder = WhisperEncoder.from_pretrained(
            name, use_safetensors=True, dtype=torch.float32, key_mapping={"^model.encoder.": ""}
        )
    except OSError as error:
        raise HemhawError(f"can't load the Whisper model {name}: {error}") from None
    if encoder.config.num_mel_bins != BANDS:
        raise HemhawError(f"{name} hears {encoder.config.num_mel_bins} mel bands; take a Whisper model with {BANDS}")
    network, theirs = Network(encoder.config.d_model, len(encoder.layers), types, phones), encoder.state_dict()
    ours = network.state_dict()
    ours["positions"] = theirs["embed_positions.weight"][FIRST_POSITION:][: len(network.positions)]
    for number in range(2):
        ours[f"stem.{number}.weight"] = theirs[f"conv{number + 1}.weight"].permute(2, 1, 0).flatten(0, 1)
        ours[f"stem.{number}.bias"] = theirs[f"conv{number + 1}.bias"]
    for layer in (f"layers.{number}" for number in range(len(encoder.layers))):
        theirs[f"{layer}.self_attn.k_proj.bias"] = torch.zeros(encoder.config.d_model)
        for part in ("weight", "bias"):
            projections = [theirs[f"{layer}.self_attn.{letter}_proj.{part}"] for letter in "qkv"]
            ours[f"{layer}.attend.{part}"] = torch.cat(projections).t()
            ours |= {f"{layer}.{new}.{part}": theirs[f"{layer}.{old}.{part}"].t() for new, old in LAYER_NAMES.items()}
    network.load_state_dict(ours)
    return network
