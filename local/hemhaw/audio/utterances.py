"""The samples of a data directory's utterances."""

import itertools
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.clock import CountedClock
from hemhaw.audio.decode import RATE, decode_blocks, mix_down, read_blocks
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import DataDir, Utterance

MAX_OVERSHOOT = 0.5  # seconds by which a segment may end past its audio, as in Kaldi
HELD_BYTES = 2**26  # of a decoded recording; a longer one waits in a temporary file


def recording_blocks(recording: str, source: str, clock: CountedClock | None = None) -> Iterator[Floats]:
    """`read_blocks` of a wav.scp entry. Nowhere else does hemhaw run a command from a file."""
    if not source.endswith("|"):
        if not Path(source).is_file():
            raise HemhawError(f"recording {recording}: {source} does not exist")
        yield from read_blocks(Path(source), clock)
        return
    # Through a file, since some formats can't be read from a pipe, and hours of sound would not fit in memory.
    with tempfile.TemporaryFile() as output:
        command = subprocess.run(
            source[:-1], shell=True, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, check=False
        )
        if command.returncode:
            raise HemhawError(
                f"recording {recording}: `{source}` failed with exit code {command.returncode}: "
                f"{command.stderr.decode(errors='replace').strip()}"
            )
        yield from decode_blocks(output, f"recording {recording}")


def read_utterances(data: DataDir, keys: Iterable[str]) -> Iterator[tuple[Utterance, Floats]]:
    """Each utterance with its mono samples. Keys from `DataDir.batches` decode each recording once."""
    for recording, group in itertools.groupby((data.utterances[key] for key in keys), lambda one: one.recording):
        utterances = list(group)
        if not recording:
            raise HemhawError(f"utterance {utterances[0].id} has no audio: its data directory lacks wav.scp")
        with tempfile.SpooledTemporaryFile(HELD_BYTES) as held:
            length = channels = 0
            for block in recording_blocks(recording, data.recordings[recording]):
                held.write(block.T.tobytes())
                channels, length = len(block), length + block.shape[1]
            for utterance in utterances:
                start, stop = round(utterance.start * RATE), round(utterance_end(utterance, length / RATE) * RATE)
                samples = np.empty((stop - start, channels), np.float32)
                held.seek(start * channels * samples.itemsize)
                held.readinto(samples.reshape(-1).view(np.uint8).data)
                yield utterance, mix_down(samples.T)


def utterance_end(utterance: Utterance, length: float) -> float:
    """Where an utterance ends in a recording of `length` seconds."""
    end = length if utterance.end is None else utterance.end
    if end > length + MAX_OVERSHOOT or utterance.start >= length:
        raise HemhawError(
            f"utterance {utterance.id}: {utterance.start:g} to {end:g} s "
            f"lies past the end of {utterance.recording} ({length:.2f} s)"
        )
    return min(end, length)
