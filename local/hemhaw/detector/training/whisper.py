"""Starting the network from a Whisper model."""

import torch
import transformers
from transformers.models.whisper.modeling_whisper import WhisperEncoder

from hemhaw.detector.encoder import layer_weights, stem_weights
from hemhaw.detector.training.network import BANDS, Network
from hemhaw.errors import HemhawError

FIRST_POSITION = 100  # 2 s in: Whisper treats the start of its 30 s unlike the rest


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
    network, read = (
        Network(encoder.config.d_model, len(encoder.layers), types, phones),
        encoder.state_dict().__getitem__,
    )
    network.load_state_dict(stem_weights(read, FIRST_POSITION), strict=False)
    for number, layer in enumerate(network.layers):
        layer.load_state_dict(layer_weights(read, number))
    return network
