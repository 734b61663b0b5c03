"""Make a pack of a large head and a small detector, with its confidence and threshold fitted on dev.

<dev-folders> are pairs: a data directory and its alignment directory.
"""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from hemhaw.detector.large.head import HEAD_FILE
from hemhaw.detector.large.network import LargeNetwork, Mixing
from hemhaw.detector.large.training import read_encoding
from hemhaw.detector.runtime import LARGE_KIND, NETWORK_FILE, detector_pack
from hemhaw.detector.training.calibrate import fit_on_dev
from hemhaw.errors import HemhawError
from hemhaw.packs import Pack, write_pack
from hemhaw.stages.detector_data import BankSettings, load_bank
from hemhaw.stages.step import Step


@dataclass(frozen=True)
class Settings(BankSettings):
    small: str
    examples: int


def run(step: Step, head_dir: Path, *dev_folders: Path) -> None:
    settings, described = step.settings(Settings), read_encoding(head_dir) | asdict(step.settings(Mixing))
    small, types = detector_pack(settings.small), described["types"]
    if small.settings["types"] != types:
        raise HemhawError(f"{small.folder} has other types of filler than the head's ({', '.join(types)})")
    shutil.copyfile(head_dir / HEAD_FILE, step.out / HEAD_FILE)
    shutil.copyfile(small.file(NETWORK_FILE), step.out / NETWORK_FILE)
    bank, _ = load_bank(step, dev_folders, settings)
    network = LargeNetwork(Pack(step.out, LARGE_KIND, described))
    fitted = fit_on_dev(network, bank, settings.examples, types)
    write_pack(step.out, LARGE_KIND, described | fitted, optional=[NETWORK_FILE])
