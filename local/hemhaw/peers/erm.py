"""Run erm with its defaults over a data directory's recordings. A second run resumes the first.

Usage: python -m hemhaw.peers.erm --model WHISPER_FOLDER [--erm PROGRAM] DATA_DIR OUT_DIR

OUT_DIR gets each recording's cut list (.json) and cut audio (.wav), and all the cuts as erm.ctm.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from hemhaw.formats.datadir import read_data_dir
from hemhaw.formats.labels import Labelled, labels_text
from hemhaw.formats.spans import Span
from hemhaw.peers.wav import write_recording


def erm_command(program: str, model: Path, audio: Path, cut_list: Path) -> list[str | Path]:
    return [program, "--model", model, "--device", "cpu", "--json", cut_list, audio]


def read_cuts(folder: Path, name: str) -> Labelled:
    result = json.loads((folder / f"{name}.json").read_text())
    return Labelled(name, [Span(cut["start"], cut["end"], "filler") for cut in result["cuts"]], result["duration_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--erm", default="erm")
    parser.add_argument(
        "--model", type=Path, required=True, help="a Whisper model converted by ct2-transformers-converter"
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    recordings = read_data_dir(args.data).recordings
    for name, source in recordings.items():
        if (done := args.out / f"{name}.json").exists():
            continue
        with tempfile.TemporaryDirectory() as scratch:  # erm leaves files beside its input
            write_recording(name, source, audio := Path(scratch, "input.wav"))
            command = erm_command(args.erm, args.model, audio, cut_list := Path(scratch, "cuts.json"))
            subprocess.run([*command, "-o", args.out / f"{name}.wav"], check=True, stdin=subprocess.DEVNULL)
            shutil.move(cut_list, done)
    cuts = [read_cuts(args.out, name) for name in recordings]
    (args.out / "erm.ctm").write_text(labels_text(cuts, "ctm"), encoding="utf-8")


if __name__ == "__main__":
    main()
