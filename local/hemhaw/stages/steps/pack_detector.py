"""Make a pack of a trained neural detector, with its confidence and threshold fitted on dev.

<dev-folders> are pairs: a data directory and its alignment directory.
"""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from hemhaw.detector import runtime
from hemhaw.detector.training.calibrate import fit_on_dev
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
    network = runtime.Network(step.out / runtime.NETWORK_FILE)
    write_pack(step.out, runtime.KIND, fit_on_dev(network, bank, settings.examples, types))
