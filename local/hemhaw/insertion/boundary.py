"""The boundary model, which predicts the filler at each word boundary from both sides of it."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from tokenizers import Tokenizer

from hemhaw.errors import HemhawError
from hemhaw.insertion.lattice import Lattice, unexpanded
from hemhaw.insertion.transcripts import Passage, Words
from hemhaw.insertion.windows import Speller
from hemhaw.networks.sessions import open_session
from hemhaw.packs import Pack

NETWORK = "boundary.onnx"
TOKENIZER = "tokenizer.json"


class BoundaryModel:
    def __init__(self, pack: Pack) -> None:
        self._fillers, self._window = pack.settings["fillers"], pack.settings["window"]
        self._session, tokenizer = open_session(pack.file(NETWORK)), pack.file(TOKENIZER).read_bytes()
        try:
            self._speller = Speller(Tokenizer.from_buffer(tokenizer))
        except Exception as error:  # tokenizers has no narrower base class
            raise HemhawError(f"{pack.folder}: damaged ({error})") from None

    def lattices(self, passages: Sequence[Passage], fillers: Words) -> Iterator[Lattice]:
        choices = [0, *(self._fillers.index(filler) + 1 for filler in fillers)]
        for passage in filter(None, passages):
            windows = self._speller.spell(passage).windows(itertools.repeat(self._window))
            scores = [self._session.run(None, {"tokens": w.tokens[None]})[0][0, w.boundaries] for w in windows]
            costs = -np.concatenate(scores)[:, choices].astype(np.float64)
            yield from map(
                unexpanded, np.split(costs, np.cumsum([len(words) + 1 for words in passage[:-1]], dtype=int))
            )
