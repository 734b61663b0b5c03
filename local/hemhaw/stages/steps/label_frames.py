"""Label each frame of features from the alignment, and keep those of fillers and fluent speech."""

import logging
from pathlib import Path

from hemhaw.arrays import Floats
from hemhaw.errors import HemhawError
from hemhaw.features.extraction import FeatureExtractor
from hemhaw.features.record import read_feature_options, read_feature_settings, write_feature_options
from hemhaw.formats.alignment import AlignmentFolder
from hemhaw.formats.datadir import read_data_dir
from hemhaw.formats.kaldi import read_scp_entry
from hemhaw.gmm.frame_set import FrameSet, write_frame_set
from hemhaw.stages.step import Step

log = logging.getLogger(__name__)


def run(step: Step, feats_dir: Path, ali_dir: Path) -> None:
    data, settings, alignments = read_data_dir(feats_dir), read_feature_settings(feats_dir), AlignmentFolder(ali_dir)
    names = FeatureExtractor(settings).names
    for source, table in ((feats_dir / "feats.scp", data.feats), (ali_dir, alignments)):
        if missing := [key for key in data.utterances if key not in table]:
            raise HemhawError(f"{source} lacks {len(missing)} of the utterances of {feats_dir}, such as {missing[0]}")

    def features(key: str) -> Floats:
        matrix = read_scp_entry(data.feats[key])
        if len(matrix) and matrix.shape[1] != len(names):
            raise HemhawError(f"{data.feats[key]}: {key} has {matrix.shape[1]} features, not {len(names)}")
        return matrix

    write_frame_set(
        step.out, list(data.utterances), features, alignments, settings.framing, names, data.fillers.targets
    )
    write_feature_options(step.out, read_feature_options(feats_dir))
    frames = FrameSet(step.out)
    log.info("%d frames of fillers, %d of fluent speech", sum(frames.filler_frames), frames.fluent_frames)
    if frames.unused:
        log.warning("%d utterances have no labelled speech: %s", len(frames.unused), " ".join(frames.unused))
