"""hemhaw.restore"""

import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from hemhaw.api.detect import Filler, chosen_detector
from hemhaw.api.listening import Heard, listen
from hemhaw.arrays import Floats
from hemhaw.audio.decode import read_blocks
from hemhaw.detector.sources import PathName, Source
from hemhaw.errors import HemhawError
from hemhaw.formats.fillers import FillerList, language_fillers
from hemhaw.formats.labels import as_id
from hemhaw.formats.safe_output import FileSet, check_text_output, write_file
from hemhaw.formats.transcripts import read_transcript
from hemhaw.formats.transcripts.words import Choice
from hemhaw.restoring.insertions import REACH, plan_insertions
from hemhaw.restoring.speech import speech_amounts

MOST_PAST_THE_END = 0.1  # of the words; recognisers do make some up after the audio has ended
CLEARLY_MORE_SOUND = 0.01  # as a share of the time of the words
_LANGUAGE_CODES = {
    "chinese": "zh", "croatian": "hr", "dutch": "nl", "english": "en",
    "french": "fr", "german": "de", "portuguese": "pt", "spanish": "es",
}  # fmt: skip
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Restored:
    text: str
    data: bytes
    """The same text, in the encoding that the transcript came in."""
    added: list[Filler]
    """Each type is as it was written."""
    present: list[Filler]
    """Detected, and in the transcript already."""
    left_out: list[Filler]
    """Detected, but too far from any word to have a place."""


def restore(
    audio: PathName,
    transcript: PathName,
    output: PathName | None = None,
    *,
    language: str | None = None,
    tier: str = "",
    model: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
    force: bool = False,
) -> Restored:
    """The transcript (Whisper's JSON, SRT, VTT, CTM or TextGrid) with the fillers of `audio` put back.

    It is also written to `output`, if given. The options are those of `hemhaw restore`; see docs/restore.md.
    """
    audio, transcript = Path(audio), Path(transcript)
    if output is not None:
        _check_target(Path(output), force, audio, transcript)
    name = as_id(audio.stem)
    document = read_transcript(transcript, Choice(name, channel, tier))
    spellings = language_fillers(language) if language else _stated_language(document.layout.language, transcript)
    detector = chosen_detector(model, threshold, None)
    if detector.needs_words:
        raise HemhawError(f"{model} only classifies words that a transcript has, so it can't find missing ones")
    heard = listen(Source(name, partial(read_blocks, audio), audio), detector, channel, voicing=True)

    tracks = [track.words for track in document.layout.tracks]
    if heard.clock.differs:
        word_times = np.array([(word.start, word.end) for words in tracks for word in words]).reshape(-1, 2)
        heard = _on_clock_of(word_times, heard, transcript)
    starts = [word.start for words in tracks for word in words]
    if sum(start > heard.duration + 1 for start in starts) > MOST_PAST_THE_END * len(starts):
        raise HemhawError(
            f"{transcript} runs to {max(starts):.0f} s, but {audio} lasts {heard.duration:.0f} s; "
            "is it the transcript of other audio?"
        )
    plan = plan_insertions(tracks, heard.fillers, speech_amounts(heard.levels, heard.sound, heard.voiced), spellings)
    if plan.left_out:
        times = ", ".join(f"{span.start:.1f}" for span in plan.left_out[:20]) + ", ..." * (len(plan.left_out) > 20)
        message = "%s has no word within %g s of %d fillers, which are left out (at %s s)"
        log.warning(message, transcript, REACH, len(plan.left_out), times)
    text = document.text_with(plan.insertions)
    added = sorted(one.filler for insertions in plan.insertions for one in insertions)
    groups = ([Filler(*span) for span in spans] for spans in (added, sorted(plan.present), plan.left_out))
    restored = Restored(text, document.encode(text), *groups)
    if output is not None:
        write_file(Path(output), restored.data, force)
    return restored


def _on_clock_of(word_times: Floats, heard: Heard, transcript: Path) -> Heard:
    """Whisper counts samples, so where the sound starts late or has gaps, its times are not a player's."""
    counted = heard.without_gaps()
    if counted.share_with_sound(word_times) <= heard.share_with_sound(word_times) + CLEARLY_MORE_SOUND:
        return heard
    log.warning(
        "%s: its times leave out the sound's late start or gaps, and so do those of the added fillers", transcript
    )
    return counted


def _check_target(output: Path, force: bool, audio: Path, transcript: Path) -> None:
    if output.suffix and output.suffix.lower() != transcript.suffix.lower():
        raise HemhawError(
            f"{output}: the result has the transcript's format, so its name should end in {transcript.suffix}"
        )
    check_text_output(output, force, FileSet([transcript]), FileSet([audio]))


def _stated_language(stated: str, transcript: Path) -> FillerList:
    code = _LANGUAGE_CODES.get(stated.lower(), stated.lower().partition("-")[0] or "en")
    if code not in _LANGUAGE_CODES.values():
        log.warning(
            "%s is in %r, which has no filler list; writing English fillers (see --language)", transcript, stated
        )
        code = "en"
    return language_fillers(code)
