"""Measure the music meter on speech with and without music, or fit its weights.

Usage: python -m hemhaw.peers.music [--fit] [--egs DIR] CORPORA

A level such as -20 dB compares the RMS of the whole piece, or noise, with the RMS of the whole speech recording,
pauses included. A piece is looped as it is, with its rests and its fade to silence. Where the fillers' times are
unknown, a stretch of 0.4 s every 2 s stands in for them. Every fifth piece, room and ambience by sorted name is
held back from fitting. Fillers of osce train are model-labelled, and those of dev and test are timed by alignment.
"""

import argparse
import io
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.decode import RATE, read_mono
from hemhaw.audio.music import NOTE_WEIGHTS, MusicMeter
from hemhaw.formats.alignment import read_alignments

Stretches = list[tuple[float, float]]
LEVELS_DB = (-10, -15, -20, -25)
CODECS = (("libmp3lame", "mp3", 32000), ("aac", "adts", 32000), ("libopus", "ogg", 24000))
STRETCH_SECONDS = 0.4
MISS_RATE = 0.038  # of the fillers of osce over music, in fitting; it sets the bias
RIDGE = 3.0


class Speech(NamedTuple):
    samples: Floats
    fillers: Stretches

    def excerpt(self, start_seconds: float, seconds: float) -> "Speech":
        samples = self.samples[round(start_seconds * RATE) : round((start_seconds + seconds) * RATE)]
        moved = [(start - start_seconds, end - start_seconds) for start, end in self.fillers]
        return Speech(samples, [(start, end) for start, end in moved if start >= 0 and end <= seconds])


class Case(NamedTuple):
    condition: str
    """A row of the report, or several between bars."""
    is_music: bool
    samples: Floats
    stretches: Stretches


decoded = cache(read_mono)


def every_two_seconds(samples: Floats) -> Stretches:
    return [(start, start + STRETCH_SECONDS) for start in np.arange(1, len(samples) / RATE - 0.5, 2).tolist()]


def unlabelled(condition: str, is_music: bool, samples: Floats) -> Case:
    return Case(condition, is_music, samples, every_two_seconds(samples))


def held_back(folder: Path) -> tuple[list[Path], list[Path]]:
    """The recordings to fit on, and every fifth."""
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".opus", ".flac"))
    return [path for path in paths if path not in paths[4::5]], paths[4::5]


def osce(corpora: Path, egs: Path, subset: str) -> Iterator[Speech]:
    fillers: dict[str, Stretches] = {}
    if subset == "train":
        for line in (egs / "shipped/model_labelled/osce_train.ctm").read_text().splitlines():
            name, _, start, duration, *_ = line.split()
            fillers.setdefault(name, []).append((float(start), float(start) + float(duration)))
    else:
        for name, alignment in read_alignments(egs / f"osce/conf/labels_{subset}").items():
            fillers[name] = [(span.start, span.end) for span in alignment.spans("filler")]
    for name in sorted(fillers):
        yield Speech(read_mono(next((corpora / "osce").rglob(f"{name}.mp3"))), fillers[name])


def other_speech(corpora: Path, egs: Path, fitting: bool) -> Iterator[tuple[str, Floats]]:
    """The recordings to fit on, or those to test on. Only the synthetic voices are in both."""
    clips = sorted((corpora / "parlaspeech_hr").glob("*.opus"))
    sittings = sorted({path.name.split(".u")[0] for path in clips})
    for path in clips:
        if (sittings.index(path.name.split(".u")[0]) % 4 > 0) == fitting:
            yield "parlaspeech_hr", read_mono(path)
    sentences: dict[str, list[Floats]] = {}
    for line in (corpora / "speechocean762" / ("train" if fitting else "test") / "utt2spk").read_text().splitlines():
        name, speaker = line.split()
        sentences.setdefault(speaker, []).append(read_mono(corpora / f"speechocean762/audio/{name}.opus"))
    for parts in sentences.values():
        yield "speechocean762, joined by speaker", np.concatenate(parts)
    multicast = "multicast_persian" if fitting else "multicast_more"
    for path in sorted((corpora / multicast).glob("*.opus")):
        yield multicast, read_mono(path)
    for path in sorted((egs / "demo/corpus" / ("dev" if fitting else "test")).glob("*.opus")):
        yield "synthetic voices", read_mono(path)
    for path in [] if fitting else sorted((corpora / "ami/excerpts").glob("*.flac")):
        yield "AMI excerpts", read_mono(path)


def mixed(speech: Floats, background: Floats, level_db: float, offset_samples: int = 0) -> Floats:
    gain = np.float32(10 ** (level_db / 20) * speech.std() / background.std())
    return np.asarray(speech + np.resize(gain * np.roll(background, -offset_samples), len(speech)), np.float32)


def reverberant(speech: Floats, response: Floats) -> Floats:
    size = 1 << (len(speech) + len(response)).bit_length()
    return np.fft.irfft(np.fft.rfft(speech, size) * np.fft.rfft(response, size))[: len(speech)].astype(np.float32)


def coded(samples: Floats, codec: str, container: str, bits_per_second: int) -> Floats:
    """After encoding and decoding. The codec's delay of some milliseconds stays in."""
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, RATE, layout="mono", bit_rate=bits_per_second)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray((0.9 * samples / np.abs(samples).max())[None], "flt", "mono")
        frame.rate, frame.pts = RATE, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    file.seek(0)
    with av.open(file, "r") as source:
        resampler = av.AudioResampler("flt", "mono", RATE, 10 * RATE)
        frames = [part for frame in source.decode(audio=0) for part in resampler.resample(frame)]
        return np.concatenate([frame.to_ndarray()[0] for frame in frames + resampler.resample(None)], dtype=np.float32)


def tone(hertz: float, seconds: float, strengths: Iterable[float]) -> Floats:
    phase = (np.arange(round(seconds * RATE)) * (hertz / RATE) % 1 * 2 * np.pi).astype(np.float32)
    partials = [strength * np.sin(number * phase) for number, strength in enumerate(strengths, 1)]
    return np.asarray(sum(partials[: int(RATE / 2 / hertz)]), np.float32)


def noise(random: np.random.Generator) -> Floats:
    """Steady, and anywhere from white to brown."""
    spectrum = np.fft.rfft(random.normal(size=1 << 19))
    slope = np.maximum(np.fft.rfftfreq(1 << 19, 1 / RATE), 30) ** -random.uniform(0, 1)
    return np.fft.irfft(spectrum * slope).astype(np.float32)


def hum(random: np.random.Generator) -> Floats:
    """Mains at 50 or 60 Hz, give or take 0.2, with 3 to 30 harmonics of uneven strength."""
    hertz, count = random.choice([50, 60]) + random.integers(-4, 5) / 20, random.integers(3, 31)
    return tone(hertz, 20, random.uniform(0.2, 1, count) / np.arange(1, count + 1) ** random.uniform(0, 1.5))


def whine(random: np.random.Generator) -> Floats:
    """A machine's tone, with or without its octave."""
    return tone(random.uniform(80, 1500), 20, random.uniform(0.2, 1, random.integers(1, 3)))


def _note(key: float, seconds: float, partials: int) -> Floats:
    samples = tone(440 * 2 ** ((key - 69) / 12), seconds, 1 / np.arange(1, partials + 1))
    ramp = np.minimum(np.arange(len(samples)) / 160, 1).astype(np.float32)
    return np.asarray(samples * ramp * ramp[::-1])


def chords(random: np.random.Generator) -> Floats:
    """Triads that last from 1 to 30 s, at any tuning."""
    seconds, partials, key = random.choice([1, 2, 4, 30]), random.choice([1, 1, 4]), random.uniform(45, 66)
    roots = key + random.choice([0, 2, 5, 7], min(30 // seconds, 8))
    triads = [root + np.array([0, random.integers(3, 5), 7]) for root in roots]
    return np.concatenate([np.sum([_note(key, seconds, partials) for key in triad], axis=0) for triad in triads])


def melody(random: np.random.Generator) -> Floats:
    """One sine at a time, in notes of 0.2 to 1 s."""
    seconds, key = random.choice([0.2, 0.25, 0.33, 0.5, 1]), random.uniform(52, 76)
    return np.concatenate([_note(key + step, seconds, 1) for step in random.choice([0, 2, 4, 5, 7, 9, 11, 12], 32)])


def untuned_melody(random: np.random.Generator) -> Floats:
    """As `melody`, on six pitches that belong to no scale."""
    seconds, keys = random.choice([0.25, 0.5, 1]), random.uniform(55, 80, 6)
    return np.concatenate([_note(key, seconds, 1) for key in random.choice(keys, 32)])


def drums(random: np.random.Generator) -> Floats:
    """Bars of kick, snare and hi-hat at 70 to 160 beats a minute, played with 5 ms of jitter."""
    step = round(RATE * 30 / random.uniform(70, 160))
    time = np.arange(RATE // 2) / RATE
    pattern = random.random((8, 3)) < [0.25, 0.1, random.choice([0, 0.5, 1])]
    pattern[::4, 0] = pattern[2::4, 1] = True
    samples = np.zeros(65 * step + len(time), np.float32)
    for number in range(64):
        hiss = random.normal(size=len(time))
        kick = np.sin(2 * np.pi * (50 * time - 3 * np.exp(-30 * time))) * np.exp(-14 * time)
        kit = np.array([kick, 0.4 * hiss * np.exp(-25 * time), 0.08 * np.diff(hiss, prepend=0) * np.exp(-70 * time)])
        start = number * step + random.integers(160)
        samples[start : start + len(time)] += (pattern[number % 8] * random.uniform(0.7, 1, 3)) @ kit
    return samples[: 64 * step]


def varied_cases(
    talks: Sequence[Speech], pieces: list[Path], rooms: list[Path], ambiences: list[Path], random: np.random.Generator
) -> Iterator[Case]:
    """Backgrounds of all kinds, each alone and under 40 s of speech drawn from `talks`."""

    def talk() -> Floats:
        whole = talks[int(random.integers(len(talks)))]
        return whole.excerpt(random.uniform(0, max(len(whole.samples) / RATE - 40, 0)), 40).samples

    for path in pieces:
        yield unlabelled("a piece alone", True, decoded(path))
        for _ in range(6):
            speech = talk()
            gain = np.float32(speech.std() / decoded(path).std())
            intro = gain * np.roll(decoded(path), -random.integers(40 * RATE))[: 15 * RATE]
            for kind, opening in (
                ("alone", intro * np.float32(10 ** random.uniform(-0.5, 0.25))),
                (
                    "under speech",
                    intro * np.float32(10 ** random.uniform(-1, -0.5)) + np.resize(speech[-len(intro) :], len(intro)),
                ),
            ):
                samples = np.concatenate([opening, speech[: 20 * RATE]])
                yield Case(f"the last 3 s of an intro {kind}", True, samples, [(12, 12.4), (13.5, 13.9)])
                for seconds in (3, 5, 8):
                    if (15 + seconds + STRETCH_SECONDS) * RATE < len(samples):
                        stretch = (15 + seconds, 15 + seconds + STRETCH_SECONDS)
                        yield Case(f"{seconds} s after an intro {kind}", False, samples, [stretch])
    for make in (chords, melody, untuned_melody, drums, noise, hum, whine):
        is_music = make not in (noise, hum, whine)
        for number in range(24):
            sound, name = make(random), make.__name__.replace("_", " ")
            if number % 2:
                yield unlabelled(f"{name} alone", is_music, np.resize(sound, 20 * RATE))
            under = mixed(talk(), sound, random.uniform(-25, -10))
            yield unlabelled(f"{name} under speech, -10 to -25 dB", is_music, under)
    for path in rooms:
        yield unlabelled("speech in a room", False, reverberant(talk(), decoded(path)))
    for path in ambiences:
        yield unlabelled("an ambience alone", False, decoded(path)[: 60 * RATE])
        for level_db in LEVELS_DB:
            under = mixed(talk(), decoded(path), level_db, int(random.integers(60 * RATE)))
            yield unlabelled("an ambience under speech, -10 to -25 dB", False, under)


def fitting_cases(corpora: Path, egs: Path) -> Iterator[Case]:
    random = np.random.default_rng(0)
    pieces, rooms, ambiences = (held_back(corpora / "sounds" / name)[0] for name in ("music", "rooms", "ambience"))
    talks = [*osce(corpora, egs, "dev"), *osce(corpora, egs, "train")]
    for talk in talks:
        yield Case("osce", False, *talk)
        for index in random.permutation(len(pieces))[:6]:
            part = talk.excerpt(random.uniform(0, max(len(talk.samples) / RATE - 120, 0)), 120)
            level_db = random.choice(LEVELS_DB)
            under = mixed(part.samples, decoded(pieces[index]), level_db, int(random.integers(60 * RATE)))
            yield Case(f"osce over music, {level_db} dB", True, under, part.fillers)
    others = []
    for condition, samples in other_speech(corpora, egs, fitting=True):
        yield unlabelled(condition, False, samples[: 60 * RATE])
        if random.random() < 0.3:
            others.append(Speech(samples[: 40 * RATE], []))
            piece = decoded(pieces[random.integers(len(pieces))])
            under = mixed(others[-1].samples, piece, random.uniform(-25, -10), int(random.integers(60 * RATE)))
            yield unlabelled("other speech over music", True, under)
    yield from varied_cases(talks * 3 + others, pieces, rooms, ambiences, random)


def reported_cases(corpora: Path, egs: Path) -> Iterator[Case]:
    random = np.random.default_rng(1)
    (seen, unseen), rooms, ambiences = (held_back(corpora / "sounds" / name) for name in ("music", "rooms", "ambience"))
    talks = list(osce(corpora, egs, "test"))
    for number, talk in enumerate(talks):
        yield Case("osce test", False, *talk)
        for level_db in LEVELS_DB:
            for path in seen + unseen:
                under = mixed(talk.samples, decoded(path), level_db)
                group = "all pieces|held-back pieces" if path in unseen else "all pieces"
                names = "|".join(f"osce test over {name}, {level_db} dB" for name in group.split("|"))
                yield Case(names, True, under, talk.fillers)
        part = talk.excerpt(0, 180)
        under = mixed(part.samples, decoded(unseen[number % len(unseen)]), -20)
        for is_music, samples in ((False, part.samples), (True, under)):
            name = "osce test, first 3 min" + ", over held-back pieces at -20 dB" * is_music
            yield Case(f"{name}, not coded again", is_music, samples, part.fillers)
            for codec in CODECS:
                yield Case(
                    f"{name}, {codec[0]} {codec[2] // 1000} kbit/s", is_music, coded(samples, *codec), part.fillers
                )
    for number, (condition, samples) in enumerate(other_speech(corpora, egs, fitting=False)):
        yield unlabelled(condition, False, samples)
        under = mixed(samples, decoded(unseen[number % len(unseen)]), -20, int(random.integers(60 * RATE)))
        yield unlabelled(f"{condition}, over held-back pieces at -20 dB", True, under)
    # Two ambiences would say little, so all are measured.
    yield from varied_cases(talks, seen + unseen, rooms[1], sorted(ambiences[0] + ambiences[1]), random)


def metered(samples: Floats) -> MusicMeter:
    meter = MusicMeter(1)
    meter.add(samples[None])
    return meter


def report(cases: Iterable[Case]) -> None:
    flagged: Counter[tuple[bool, str]] = Counter()
    counts: Counter[tuple[bool, str]] = Counter()
    for case in cases:
        meter = metered(case.samples)
        count = sum(bool(meter.sounds(*stretch)[0]) for stretch in case.stretches)
        for condition in case.condition.split("|"):
            flagged[case.is_music, condition] += count
            counts[case.is_music, condition] += len(case.stretches)
    print("| Music | Condition | Flagged | Of | Share |\n| --- | --- | --- | --- | --- |")
    for (is_music, condition), count in sorted(counts.items()):
        hits = flagged[is_music, condition]
        print(f"| {'yes' if is_music else 'no'} | {condition} | {hits} | {count} | {hits / max(count, 1):.1%} |")


def fit(cases: Iterable[Case]) -> tuple[Floats, float]:
    """The notes' weights and bias, by logistic regression on the stretches that no other rule decides."""
    rows = []
    for case in cases:
        meter = metered(case.samples)
        for (evidence,) in (meter.evidence(*stretch) for stretch in case.stretches):
            # Drums have no notes, and would only teach the regression to flag speech.
            if evidence.notes is not None and not (evidence.chord or evidence.beat or "drums" in case.condition):
                rows.append((evidence.notes.ravel(), case.is_music, case.condition))
    measures, is_music, conditions = (np.array(column) for column in zip(*rows, strict=True))
    _, groups, sizes = np.unique(conditions, return_inverse=True, return_counts=True)
    importance = np.where(np.char.startswith(conditions, "osce"), 2, 1) / np.sqrt(sizes[groups])
    importance /= importance.mean()
    design = np.column_stack([(measures - measures.mean(axis=0)) / measures.std(axis=0), np.ones(len(measures))])
    weights = np.zeros(design.shape[1])
    for _ in range(20):  # Newton's method
        chance = (1 + np.tanh(design @ weights / 2)) / 2
        curvature = (design.T * (importance * chance * (1 - chance))) @ design + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, design.T @ (importance * (chance - is_music)) + RIDGE * weights)
    weights = (weights[:-1] / measures.std(axis=0)).round(2)
    scores = measures[np.char.startswith(conditions, "osce over")] @ weights
    return weights.reshape(NOTE_WEIGHTS.shape), round(-float(np.quantile(scores, MISS_RATE)), 2)


def report_speed(samples: Floats) -> None:
    meter, stretches = MusicMeter(1), every_two_seconds(samples)
    started = time.process_time()
    for first in range(0, len(samples), 10 * RATE):
        meter.add(samples[None, first : first + 10 * RATE])
    added = time.process_time()
    for stretch in stretches:
        meter.sounds(*stretch)
    milliseconds = 1000 * (time.process_time() - added) / len(stretches)
    print(f"\nadd: {len(samples) / RATE / (added - started):.0f} times real time; sounds: {milliseconds:.2f} ms a call")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, help="the folder that holds osce, sounds and the other corpora")
    parser.add_argument("--egs", type=Path, default=Path(__file__).parents[3] / "egs", help="the recipes' folder")
    parser.add_argument("--fit", action="store_true", help="print new weights for hemhaw.audio.music instead")
    arguments = parser.parse_args()
    if arguments.fit:
        weights, bias = fit(fitting_cases(arguments.corpora, arguments.egs))
        print(f"NOTE_WEIGHTS = np.array({weights.tolist()})\nNOTE_BIAS = {bias}")
        return
    report(reported_cases(arguments.corpora, arguments.egs))
    piece = decoded(held_back(arguments.corpora / "sounds/music")[1][0])
    report_speed(mixed(next(osce(arguments.corpora, arguments.egs, "test")).samples, piece, -15))


if __name__ == "__main__":
    main()
