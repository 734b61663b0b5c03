"""Transcribe a data directory with faster-whisper, into a file for each utterance: JSON with word times, or SRT.

Usage: python -m hemhaw.peers.whisper [--srt] MODEL DATA OUT, with a Python that has faster-whisper. MODEL is a folder
from `ct2-transformers-converter`. Files that are already in OUT are kept, so a broken run resumes.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

from hemhaw.arrays import Floats
from hemhaw.audio.utterances import read_utterances
from hemhaw.formats.datadir import read_data_dir
from hemhaw.formats.safe_output import write_file


def load_model(folder: str) -> Any:
    from faster_whisper import WhisperModel  # type: ignore[import-not-found, unused-ignore]

    return WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=1)


def transcribe(model: Any, samples: Floats, word_times: bool = True) -> dict[str, Any]:
    """Greedy and without sampling, so that a second run gives the same words."""
    found, _ = model.transcribe(
        samples, language="en", beam_size=1, temperature=0, condition_on_previous_text=False, word_timestamps=word_times
    )
    segments = [
        {
            "id": number,
            "start": segment.start,
            "end": segment.end,
            "text": segment.text,
            "tokens": segment.tokens,
            "words": [
                {"word": word.word, "start": word.start, "end": word.end, "probability": word.probability}
                for word in segment.words or ()
            ],
        }
        for number, segment in enumerate(found)
    ]
    return {"text": "".join(segment["text"] for segment in segments), "segments": segments, "language": "en"}


def as_srt(result: dict[str, Any]) -> str:
    def clock(seconds: float) -> str:
        minutes, milliseconds = divmod(round(seconds * 1000), 60000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02},{milliseconds % 1000:03}"

    return "".join(
        f"{number}\n{clock(one['start'])} --> {clock(one['end'])}\n{one['text'].strip()}\n\n"
        for number, one in enumerate(result["segments"], 1)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "--srt", action="store_true", help="subtitles, with the coarse times of a run without word times"
    )
    args = parser.parse_args()
    suffix = ".srt" if args.srt else ".json"
    args.out.mkdir(parents=True, exist_ok=True)
    data, model = read_data_dir(args.data), load_model(args.model)
    missing = [key for key in data.utterances if not (args.out / f"{key}{suffix}").exists()]
    for utterance, samples in read_utterances(data, missing):
        began = time.process_time()
        result = transcribe(model, samples, word_times=not args.srt)
        text = as_srt(result) if args.srt else json.dumps(result)
        write_file(args.out / f"{utterance.id}{suffix}", text.encode(), force=True)
        print(f"{utterance.id}: {len(result['text'].split())} words, {time.process_time() - began:.0f} s", flush=True)


if __name__ == "__main__":
    main()
