"""Make a pack of a trained neural detector, with its confidence and threshold fitted on dev.

<dev-folders> are pairs: a data directory and its alignment directory.
"""

import json
import logging
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from hemhaw.detector import runtime
from hemhaw.detector.training.calibrate import RECORDED, calibrate, dev_trials, frame_threshold
from hemhaw.detector.training.weights import TYPES_FILE
from hemhaw.packs import write_pack
from hemhaw.stages.detector_data import BankSettings, load_bank
from hemhaw.stages.step import Step


@dataclass(frozen=True)
class Settings(BankSettings):
    examples: int


def run(step: Step, detector_dir: Path, *dev_folders: Path) -> None:
    settings, types = step.settings(Settings), json.loads((detector_dir / TYPES_FILE).read_bytes())
    shutil.copyfile(detector_dir / runtime.NETWORK_FILE, step.out / runtime.NETWORK_FILE)
    bank, _ = load_bank(step, dev_folders, settings)
    trials = dev_trials(runtime.Network(step.out / runtime.NETWORK_FILE), bank, settings.examples)
    calibration, threshold, scores = calibrate(trials, types)
    for name, score in scores.items():
        logging.getLogger(__name__).info(
            "dev %s, threshold %.2f: %d hits, %d false alarms, %d misses",
            *(name, threshold, score.hits, score.false_alarms, score.misses),
        )
    thresholds = {"threshold": threshold, "frame_threshold": frame_threshold(trials[RECORDED], bank)}
    write_pack(step.out, runtime.KIND, asdict(calibration) | thresholds)
