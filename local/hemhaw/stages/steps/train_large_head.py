"""Train the large detector's head.

<example-dirs> are from encode_examples.sh. pack_large.sh makes the result usable.
"""

import shutil
from pathlib import Path

from hemhaw.detector.large.head import save_head
from hemhaw.detector.large.training import EXAMPLES_FILE, HeadSettings, read_encoding, read_examples, train_head
from hemhaw.errors import HemhawError
from hemhaw.stages.step import Step


def run(step: Step, *example_dirs: Path) -> None:
    encodings = [read_encoding(folder) for folder in example_dirs]
    if not encodings or any(encoding != encodings[0] for encoding in encodings):
        raise HemhawError("give one or more folders of examples, all encoded with the same model, layers and types")
    examples = read_examples([path for folder in example_dirs for path in sorted(folder.glob("*.npz"))])
    save_head(train_head(examples, len(encodings[0]["types"]), step.settings(HeadSettings)), step.out)
    shutil.copyfile(example_dirs[0] / EXAMPLES_FILE, step.out / EXAMPLES_FILE)
