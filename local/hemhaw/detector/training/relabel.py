"""Letting the teacher label what the transcripts don't: its labels are for training only."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import nn

from hemhaw.arrays import Floats, Ints, Mask
from hemhaw.audio.activity import FRAMES_PER_SECOND, frames_between, runs
from hemhaw.detector.spectra import FRAMES_HEARD, FRAMES_PER_STEP, HOP
from hemhaw.detector.training.bank import SILENCE, Bank
from hemhaw.detector.training.render import spectra
from hemhaw.formats.alignment import Alignment, Kind, Token
from hemhaw.formats.spans import Span
from hemhaw.networks.devices import DEVICE, mixed_precision

SURE, DOUBT = 0.7, 0.12  # between these, sound stays unlabelled
SHORTEST_FILLER, LEAST_VOICING = 14, 5  # frames
WINDOWS_AT_ONCE = 16


@torch.inference_mode()
def opinions(teacher: nn.Module, bank: Bank) -> tuple[Floats, Ints, Ints]:
    """For each frame of the bank: the probability of a filler, its likeliest type, and the likeliest phone."""
    core = slice(FRAMES_HEARD // 8, FRAMES_HEARD * 7 // 8)
    windows = torch.from_numpy(bank.samples).unfold(0, FRAMES_HEARD * HOP, (core.stop - core.start) * HOP)
    found = np.zeros((3, len(bank.labels)), np.float32)
    place = core.start
    for batch in windows.split(WINDOWS_AT_ONCE):
        power = spectra(batch.to(DEVICE).float())
        with mixed_precision():
            outputs = teacher(power)
        values = torch.stack([outputs.filler.float().sigmoid(), outputs.types.argmax(-1), outputs.phones.argmax(-1)])
        values = values.repeat_interleave(FRAMES_PER_STEP, 2)[:, :, core].flatten(1)
        found[:, place : place + values.shape[1]] = values.cpu().numpy()
        place += values.shape[1]
    return found[0], found[1].astype(int), found[2].astype(int)


def relabel(alignment: Alignment, probability: Floats, types: Ints, voiced: Mask, names: Sequence[str]) -> Alignment:
    """`alignment`, with unexplained sound turned into fillers or fluent speech where the teacher is sure.

    A word that the teacher takes for a filler has usually swallowed one that the transcript lacks; it loses its label.
    The arrays have a value for each 10 ms, and `types` indexes `names`.
    """
    probability = np.convolve(np.pad(probability, 2), np.ones(5) / 5, "valid")
    kinds = {
        kind: _mask(alignment.spans(kind), len(probability)) for kind in ("word", "filler", "neutral", "unexplained")
    }
    new, doubtful = [], np.zeros(len(probability), bool)
    for low, high in runs(probability > DOUBT).tolist():
        doubtful[max(0, low - 2) : high + 2] = True
        for start, stop in (runs(probability[low:high] > 0.5) + low).tolist():
            frames = slice(start, stop)
            claimed = kinds["filler"][frames].any() or kinds["neutral"][frames].any()
            plausible = stop - start >= SHORTEST_FILLER and voiced[frames].sum() >= LEAST_VOICING
            if plausible and not claimed and probability[frames].mean() > SURE and kinds["word"][frames].mean() < 0.3:
                name = names[int(np.bincount(types[frames]).argmax())]
                new.append(
                    Token(
                        start / FRAMES_PER_SECOND,
                        stop / FRAMES_PER_SECOND,
                        name,
                        "filler",
                        round(float(probability[frames].mean()), 3),
                    )
                )
    taken = _mask([token.span for token in new], len(probability)) | kinds["filler"]
    suspect = kinds["word"] & (probability > 0.5) & ~kinds["filler"]
    tokens = [token for token in alignment.tokens if token.kind != "unexplained"] + new
    tokens += _tokens((doubtful & ~kinds["word"] | suspect) & ~taken, "unexplained")
    tokens += _tokens(kinds["unexplained"] & ~doubtful & ~taken, "speech")
    return Alignment(alignment.duration, sorted(tokens), alignment.phones)


def with_guessed_phones(alignment: Alignment, phones: Ints, bank: Bank) -> Alignment:
    """`alignment`, with the teacher's phones over its unexplained sound."""
    unexplained = _mask(alignment.spans("unexplained"), len(phones))
    guessed = [
        Span(start / FRAMES_PER_SECOND, stop / FRAMES_PER_SECOND, bank.phones[phone])
        for phone in range(SILENCE + 1, len(bank.phones))
        for start, stop in runs(unexplained & (phones == phone)).tolist()
    ]
    return Alignment(alignment.duration, alignment.tokens, sorted(alignment.phones + guessed))


def _mask(spans: Sequence[Span], count: int) -> Mask:
    mask = np.zeros(count, bool)
    for span in spans:
        mask[frames_between(span.start, span.end)] = True
    return mask


def _tokens(mask: Mask, kind: Kind) -> Iterator[Token]:
    return (Token(start, end, f"<{kind}>", kind) for start, end in (runs(mask) / FRAMES_PER_SECOND).tolist())
