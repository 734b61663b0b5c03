"""Stage 3 against Kaldi's MFCC and pitch and Praat's formants, on the same WAV files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from hemhaw.audio.decode import read_mono
from hemhaw.benchmarks.cost import Cost, cost_of, timed
from hemhaw.benchmarks.inputs import Inputs, write_set
from hemhaw.benchmarks.records import Comparison
from hemhaw.features.extraction import default_extractor
from hemhaw.features.framing import Framing
from hemhaw.formats.datadir import read_table
from hemhaw.formats.kaldi import read_scp_entry
from hemhaw.peers import formants, pitch

MFCC_TOLERANCE = 0.1  # on the loud frames of osce, float32 puts each side up to 0.06 from the true value


def compare(inputs: Inputs) -> Iterator[Comparison]:
    data = write_set(Path("data"), inputs.recordings("test"))
    ours = [cost_of("hemhaw-step", step, "data", step) for step in ("make_feats", "make_pitch")]
    theirs = [
        cost_of("compute-mfcc-feats", "--dither=0", "scp:data/wav.scp", "ark,scp:mfcc.ark,mfcc.scp"),
        cost_of("compute-kaldi-pitch-feats", "scp:data/wav.scp", "ark,scp:pitch.ark,pitch.scp"),
    ]
    tables = [
        read_table(Path(name)) for name in ("make_feats/feats.scp", "make_pitch/feats.scp", "mfcc.scp", "pitch.scp")
    ]
    first_formant, parts = default_extractor().names.index("F1"), []
    for name, path in data.recordings.items():
        features, tracked, cepstra, kaldi_pitch = (read_scp_entry(table[name]) for table in tables)
        track, cost = timed(partial(formants.praat_track, formants.praat_sound(read_mono(Path(path)))))
        theirs.append(cost)
        voiced = np.flatnonzero(tracked[: len(kaldi_pitch), 0])
        praat = formants.values_at(track, Framing().centres(len(features))[voiced])
        parts.append((
            abs(features[:, :12] - cepstra[:, 1:]),
            abs(tracked[voiced, 0] / kaldi_pitch[voiced, 1] - 1),
            abs(features[voiced, first_formant : first_formant + 3] / praat - 1),
        ))  # fmt: skip
    in_mfcc, in_pitch, in_formants = map(np.concatenate, zip(*parts, strict=True))
    largest, gross = float(in_mfcc.max()), float((in_pitch > pitch.GROSS_ERROR).mean())
    median = float(np.nanmedian(in_formants, axis=0).max())
    yield Comparison(
        f"Stage 3, {len(in_mfcc) / 6000:.0f} min",
        "Kaldi's MFCC and pitch, Praat's formants",
        Cost.total(ours),
        Cost.total(theirs)._replace(megabytes=0),
        3,
        f"MFCCs within {largest:.3f}; {gross:.1%} gross pitch errors; formants {median:.1%} apart at the median",
        largest <= MFCC_TOLERANCE and gross <= pitch.TOLERANCE and median <= formants.PRAAT_TOLERANCE,
    )
