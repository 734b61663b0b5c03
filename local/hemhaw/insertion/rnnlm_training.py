"""Training the recurrent language model."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import sentencepiece
import torch

from hemhaw.errors import HemhawError
from hemhaw.insertion.rnnlm import PIECES, WEIGHTS
from hemhaw.insertion.rnnlm_network import Network, Spelling
from hemhaw.insertion.training import Schedule, fit, length_batches
from hemhaw.insertion.transcripts import Words
from hemhaw.networks.devices import DEVICE


@dataclass(frozen=True)
class Settings(Schedule):
    pieces: int
    units: int


def train(text: Sequence[Words], dev_text: Sequence[Words], fillers: Words, settings: Settings, folder: Path) -> None:
    """Write the units and the weights into `folder`."""
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    (folder / PIECES).write_bytes(_learn_pieces(text, fillers, settings.pieces))
    spelling = Spelling((folder / PIECES).read_bytes(), fillers)
    sentences, dev = ([spelling.sentence(words) for words in part] for part in (text, dev_text))
    network = Network(spelling.size, settings.units, settings.bfloat16, settings.dropout).to(DEVICE)

    def batches(part: list[list[int]], shuffle: np.random.Generator | None) -> list[list[list[int]]]:
        groups = length_batches([len(pieces) for pieces in part], settings.batch_tokens, shuffle)
        return [[part[item] for item in group] for group in groups]

    fit(
        network,
        lambda batch: network.piece_costs(batch).sum() / settings.batch_tokens,
        lambda: batches(sentences, random),
        lambda: sum(network.piece_costs(batch).sum().item() for batch in batches(dev, None)) / sum(map(len, dev)),
        settings,
    )
    weights = {name: tensor.cpu().half() for name, tensor in network.state_dict().items()}
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(weights))


def _learn_pieces(text: Sequence[Words], fillers: Words, size: int) -> bytes:
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(" ".join(word for word in words if word not in fillers) for words in text),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,  # a small text has fewer
            control_symbols=[f"<{filler}>" for filler in fillers],
            split_by_unicode_script=False,  # "it's" may be one piece
            num_threads=1,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise HemhawError(f"SentencePiece can't learn --pieces={size} units from this text: {error}") from None
    return model.getvalue()
