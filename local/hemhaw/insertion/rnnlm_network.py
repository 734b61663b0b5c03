"""The recurrent language model: one GRU layer over SentencePiece units, with a full softmax."""

import functools
from collections.abc import Sequence

import sentencepiece
import torch
from torch import Tensor, nn

from hemhaw.insertion.transcripts import Words
from hemhaw.networks.devices import DEVICE, mixed_precision

PADDING = -100  # the target that torch's losses ignore
MAX_PIECES = 24  # of one word; only noise, such as a pasted key, is longer


class Spelling:
    """Words as SentencePiece units. Fillers are control symbols: one piece each, and never part of another word."""

    def __init__(self, model: bytes, fillers: Words) -> None:
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self._fillers = fillers
        self.size: int = self._processor.vocab_size()
        self.end: int = self._processor.eos_id()  # it also opens a sentence
        self.word = functools.lru_cache(2**17)(self._word)

    def _word(self, word: str) -> list[int]:
        if word in self._fillers:
            return [self._processor.piece_to_id(f"<{word}>")]
        return self._processor.encode(word)[:MAX_PIECES] or [self._processor.unk_id()]

    def sentence(self, words: Words) -> list[int]:
        return [*(piece for word in words for piece in self.word(word)), self.end]


class Network(nn.Module):
    def __init__(self, pieces: int, units: int, bfloat16: bool, dropout: float = 0.0) -> None:
        super().__init__()
        self.in_bfloat16 = bfloat16
        # Shared by input and output, which matters on a million words of text.
        self.embedding = nn.Parameter(torch.randn(pieces, units) * 0.05)
        self.output_bias = nn.Parameter(torch.zeros(pieces))
        self.recurrence = nn.GRU(units, units, batch_first=True)
        self.dropout = nn.Dropout(dropout)

    def logits(self, states: Tensor) -> Tensor:
        with mixed_precision(self.in_bfloat16):
            return nn.functional.linear(states, self.embedding, self.output_bias).float()

    def piece_costs(self, sentences: Sequence[list[int]]) -> Tensor:
        """The cost of every piece, (sentences, longest), zero past a sentence's end."""
        longest = max(map(len, sentences))
        padded = [pieces + [PADDING] * (longest - len(pieces)) for pieces in sentences]
        targets = torch.tensor(padded, device=self.embedding.device)
        inputs = targets.roll(1, dims=1).clamp(min=0)
        inputs[:, 0] = sentences[0][-1]
        # cuDNN would take float16, whose gradients underflow.
        with mixed_precision(self.in_bfloat16 and DEVICE == "cpu"):
            states, _ = self.recurrence(self.dropout(nn.functional.embedding(inputs, self.embedding)))
        logits = self.logits(self.dropout(states)).flatten(0, 1)
        return nn.functional.cross_entropy(logits, targets.flatten(), reduction="none").view_as(targets)
