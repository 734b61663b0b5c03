"""Letter probabilities of a long recording, from a wav2vec2-style CTC model."""

import numpy as np
import torch
import transformers

from hemhaw.alignment.pauses import shorten_pauses
from hemhaw.arrays import Floats
from hemhaw.errors import HemhawError
from hemhaw.networks.devices import DEVICE, HAS_BFLOAT16

HOP = 320  # samples a frame
WINDOW = 400  # frames kept from each pass; attention over longer windows costs more and gains little
CONTEXT = 25  # frames heard on either side of them
RECEPTIVE_FIELD = 400  # samples
IMPOSSIBLE = -30.0  # a log probability


def letter_ids(name: str) -> dict[str, int]:
    """The model's output for each lower-case letter, for the blank ("") and for the end of a word (" ")."""
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    except OSError as error:
        raise HemhawError(f"can't load the CTC model {name}: {error}") from None
    vocabulary = tokenizer.get_vocab()
    letters = {token.lower(): index for token, index in vocabulary.items() if len(token) == 1}
    return {**letters, "": tokenizer.pad_token_id, " ": vocabulary[tokenizer.word_delimiter_token]}


class CtcModel:
    def __init__(self, name: str, precision: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.letters = letter_ids(name)
        if precision == "auto":
            precision = "bfloat16" if HAS_BFLOAT16 else "float32"
        self.dtype = getattr(torch, precision)
        # Plain attention is the faster kind on windows this short.
        load = transformers.AutoModelForCTC.from_pretrained
        self.model = load(name, use_safetensors=True, attn_implementation="eager").eval()
        # Weight normalisation would otherwise be recomputed in every pass.
        for module in self.model.modules():
            if torch.nn.utils.parametrize.is_parametrized(module, "weight"):
                torch.nn.utils.parametrize.remove_parametrizations(module, "weight")
        self.model.to(DEVICE, self.dtype)

    def log_probabilities(self, samples: Floats, longest_pause: float = 0.0) -> Floats:
        """Float16 (frames, letters), a frame every 20 ms. The middle of a pause over `longest_pause` s is blank."""
        heard, frames = shorten_pauses(samples, longest_pause, HOP)
        result = np.full((max(1, len(samples) // HOP), self.model.config.vocab_size), IMPOSSIBLE, np.float16)
        result[:, self.model.config.pad_token_id] = 0
        result[frames] = self._encode(heard)[: len(frames)]
        return result

    @torch.inference_mode()
    def _encode(self, samples: Floats) -> Floats:
        frames = max(1, len(samples) // HOP)
        padded = np.pad(samples, (0, RECEPTIVE_FIELD))
        pieces = []
        for first in range(0, frames, WINDOW):
            start, stop = max(0, first - CONTEXT), min(frames, first + WINDOW + CONTEXT)
            window = padded[start * HOP : (stop - 1) * HOP + RECEPTIVE_FIELD]
            window = (window - window.mean()) / (window.std() + 1e-7)
            logits = self.model(torch.from_numpy(window)[None].to(DEVICE, self.dtype)).logits[0]
            pieces.append(logits[first - start :][:WINDOW].float().log_softmax(-1).cpu().numpy())
        return np.concatenate(pieces)
