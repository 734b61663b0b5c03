"""Compare our n-gram estimator with KenLM's lmplz, by the perplexity of a test text.

Usage, in a work directory: python -m hemhaw.peers.lmplz data/train_text data/test_text
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import kenlm
import numpy as np

from hemhaw.formats.text import write_lines
from hemhaw.insertion.arpa import ARPA
from hemhaw.insertion.transcripts import spoken_sentences
from hemhaw.stages.runner import run_step

TOLERANCE = 0.005


def lmplz_command(text: Path, arpa: Path) -> list[str | Path]:
    """With the 4 GB that we allow ourselves."""
    return ["lmplz", "-o", "6", "-S", "4G", "--discount_fallback", "--text", text, "--arpa", arpa]


def perplexities(arpa: Path, text_dir: Path) -> tuple[float, float]:
    """With the unknown words, and without."""
    model = kenlm.Model(str(arpa))
    scores = np.array([score for words in spoken_sentences(text_dir) for score in model.full_scores(" ".join(words))])
    return 10 ** -scores[:, 0].mean(), 10 ** -scores[scores[:, 2] == 0, 0].mean()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train_text_dir", type=Path)
    parser.add_argument("test_text_dir", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        text, theirs, ours = (Path(name) / part for part in ("text", "lmplz.arpa", "ours"))
        write_lines(text, map(" ".join, spoken_sentences(args.train_text_dir)))
        subprocess.run(lmplz_command(text, theirs), check=True, capture_output=True)
        run_step("train_ngram", ["--order", "6", str(args.train_text_dir), str(ours)])
        found = [perplexities(arpa, args.test_text_dir) for arpa in (ours / ARPA, theirs)]
    for label, (every, known) in zip(("hemhaw", "lmplz"), found, strict=True):
        print(f"{label}: perplexity {every:.4f}, or {known:.4f} without unknown words")
    return int(not np.allclose(found[0], found[1], rtol=TOLERANCE))


if __name__ == "__main__":
    sys.exit(main())
