"""Rescoring insertion lattices with the recurrent language model."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from hemhaw.arrays import Floats
from hemhaw.errors import HemhawError
from hemhaw.insertion.lattice import Lattice
from hemhaw.insertion.rnnlm_network import Network, Spelling
from hemhaw.insertion.training import length_batches
from hemhaw.insertion.transcripts import Passage, Words
from hemhaw.networks.devices import DEVICE, mixed_precision
from hemhaw.packs import Pack

WEIGHTS = "rnnlm.safetensors"
PIECES = "pieces.model"
SENTENCES_SORTED = 1024  # by length, to share batches
ARCS_AT_ONCE = 2**16 if DEVICE == "cuda" else 2**12
TOKENS_AT_ONCE = 2**12


class RecurrentModel:
    """A recurrent state depends on the whole path, so the exact lattice is a tree. As in Liu et al. (2014), paths
    share the best one's state once they agree at the last `history` boundaries. Of those histories a boundary keeps
    the `beam` best, and each of the others joins the kept one that it agrees with for longest: no path is lost.
    """

    def __init__(self, pack: Pack, history: int, beam: int) -> None:
        self._history, self._beam = history, beam
        try:
            self._spelling = Spelling(pack.file(PIECES).read_bytes(), pack.settings["fillers"])
            weights = safetensors.torch.load_file(pack.file(WEIGHTS))
            pieces, units = weights["embedding"].shape
            self._network = Network(pieces, units, pack.settings["bfloat16"])
            self._network.load_state_dict(weights)
        except (RuntimeError, KeyError, safetensors.SafetensorError) as error:
            raise HemhawError(f"{pack.folder}: damaged ({error})") from None
        self._network.eval().requires_grad_(False).to(DEVICE)
        gru = dict(self._network.recurrence.named_parameters())
        self._input_gates = torch.nn.functional.linear(self._network.embedding, gru["weight_ih_l0"], gru["bias_ih_l0"])
        self._state_weights = gru["weight_hh_l0"], gru["bias_hh_l0"]

    def word_costs(self, sentences: Sequence[Words]) -> Floats:
        """The exact cost of each word and each sentence's end, in one array."""
        spelt = [self._spelling.sentence(words) for words in sentences]
        costs = {}
        for batch in length_batches([len(pieces) for pieces in spelt], TOKENS_AT_ONCE):
            piece_costs = self._network.piece_costs([spelt[item] for item in batch]).cpu().numpy()
            for item, row in zip(batch, piece_costs, strict=True):
                firsts = [0, *itertools.accumulate(len(self._spelling.word(word)) for word in sentences[item])]
                costs[item] = np.add.reduceat(row, firsts)
        return np.concatenate([costs[item] for item in range(len(spelt))])

    def lattices(self, passages: Sequence[Passage], fillers: Words) -> Iterator[Lattice]:
        choices = len(fillers) + 1
        if self._history < 1 or self._beam < choices or choices ** (self._history + 1) >= 2**63:
            raise HemhawError(f"the RNNLM needs a short history of 1 or more, and a beam of {choices} or more")
        sentences = [words for passage in passages for words in passage]
        at_once = max(1, ARCS_AT_ONCE // (self._beam * choices))
        for start in range(0, len(sentences), SENTENCES_SORTED):
            block = sentences[start : start + SENTENCES_SORTED]
            order = sorted(range(len(block)), key=lambda item: -len(block[item]))
            found: dict[int, Lattice] = {}
            for batch in (order[first : first + at_once] for first in range(0, len(order), at_once)):
                found.update(zip(batch, self._expand([block[item] for item in batch], fillers), strict=True))
            yield from (found[item] for item in range(len(block)))

    def _expand(self, sentences: list[Words], fillers: Words) -> Iterator[Lattice]:
        """Sentences, longest first, go through their boundaries together. Tensors are (sentences, nodes, ...)."""
        spell, end = self._spelling.word, self._spelling.end
        filler_pieces = torch.tensor([spell(filler)[0] for filler in fillers], device=DEVICE)
        choices = torch.arange(len(fillers) + 1, device=DEVICE)
        states = torch.zeros(len(sentences), 1, self._network.embedding.shape[1], device=DEVICE)
        states = self._advance(states, torch.tensor(end, device=DEVICE))
        so_far = torch.zeros(len(sentences), 1, device=DEVICE)
        histories = so_far.long()  # the latest choices, as the digits of a number
        levels = []
        for place in range(len(sentences[0]) + 1):
            words = [spell(s[place]) if place < len(s) else [end] for s in sentences if place <= len(s)]
            states, so_far, histories = states[: len(words)], so_far[: len(words)], histories[: len(words)]
            filler_costs = -self._network.logits(states).log_softmax(-1)[..., filler_pieces]
            filler_costs = torch.nn.functional.pad(filler_costs, (1, 0)).flatten(1)
            states = torch.cat([states[:, :, None], self._advance(states[:, :, None], filler_pieces)], 2).flatten(1, 2)
            word_costs = self._say(states, words)
            so_far = so_far.repeat_interleave(len(choices), 1) + filler_costs + word_costs
            histories = (histories[..., None] * len(choices) + choices).flatten(1) % len(choices) ** self._history
            kept, targets = self._merge(so_far, histories, len(choices))
            levels.append([part.cpu().numpy() for part in (targets, filler_costs, word_costs)])
            last_pieces = torch.tensor([pieces[-1] for pieces in words], device=DEVICE)
            states = self._advance(states.take_along_dim(kept[..., None], 1), last_pieces[:, None])
            so_far, histories = so_far.gather(1, kept), histories.gather(1, kept)
        starts = [0, *itertools.accumulate(level[0].shape[1] // len(choices) for level in levels)]
        for row, sentence in enumerate(sentences):
            mine = starts[: len(sentence) + 2]
            targets_in_level, *costs = (
                np.concatenate([part[row] for part in parts]).reshape(-1, len(choices))
                for parts in zip(*levels[: len(sentence) + 1], strict=True)
            )
            numbered = targets_in_level + np.repeat(mine[1:], np.diff(mine))[:, None]
            yield Lattice(mine, np.minimum(numbered, mine[-1]), *(cost.astype(np.float64) for cost in costs))

    def _advance(self, states: Tensor, pieces: Tensor) -> Tensor:
        """One step of torch's GRU, with broadcasting: all the fillers after a state share one matrix product."""
        reset, update, new = self._input_gates[pieces].chunk(3, -1)
        with mixed_precision(self._network.in_bfloat16):
            own = torch.nn.functional.linear(states, *self._state_weights)
        own_reset, own_update, own_new = own.float().chunk(3, -1)
        candidate = torch.addcmul(new, (reset + own_reset).sigmoid_(), own_new).tanh_()
        return torch.lerp(candidate, states, (update + own_update).sigmoid_())

    def _say(self, states: Tensor, words: list[list[int]]) -> Tensor:
        """The cost of each sentence's word after each of its states, which move on to before the word's last piece."""
        costs = torch.zeros(states.shape[:2], device=DEVICE)
        for place in range(max(map(len, words))):
            going = [(row, word[place - 1], word[place]) for row, word in enumerate(words) if place < len(word)]
            rows, previous, pieces = torch.tensor(going, device=DEVICE).T
            current = states
            if place:
                states[rows] = current = self._advance(states[rows], previous[:, None])
            scores = self._network.logits(current).log_softmax(-1)
            costs[rows] -= scores.take_along_dim(pieces[:, None, None], 2)[..., 0]
        return costs

    def _merge(self, so_far: Tensor, histories: Tensor, choices: int) -> tuple[Tensor, Tensor]:
        """Which arcs' states become the next nodes, and which of those nodes each arc leads to."""

        def agree(some: Tensor, others: Tensor, boundaries: int) -> Tensor:
            return torch.eq((some % choices**boundaries)[:, :, None], (others % choices**boundaries)[:, None, :])

        by_cost = so_far.argsort(dim=1, stable=True)
        ranked = histories.gather(1, by_cost)
        # First the best arc of each choice, so that every arc has a node to join; then the best of each history.
        repeats = [agree(ranked, ranked, boundaries).tril(-1).any(2).int() for boundaries in (1, self._history)]
        size = min(self._beam, choices**self._history)
        kept = by_cost.gather(1, (repeats[0] + repeats[1]).argsort(dim=1, stable=True)[:, :size])
        shared = [agree(histories, histories.gather(1, kept), length + 1) for length in range(self._history)]
        return kept, torch.stack(shared).sum(0).argmax(2)
