"""hemhaw cut against its floor: FFmpeg's plain transcode with the same encoder settings, by the clock."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from hemhaw.audio.recording import probe
from hemhaw.benchmarks.cost import Cost, cost_of
from hemhaw.benchmarks.inputs import Inputs
from hemhaw.benchmarks.records import Ratio
from hemhaw.cores import cores
from hemhaw.cutting.render.picture_encoder import ENCODERS, PEAK_HEADROOM
from hemhaw.formats.datadir import read_data_dir

SOUND_SECONDS, VIDEO_SECONDS, TURN_SECONDS, TRACKS = 300, 20, 15, 4
RUNS = 2
SOUND_ENCODERS = {"WAV": "-c:a pcm_s16le", "MP3": "-c:a libmp3lame -b:a 128k", "M4A": "-c:a aac -b:a 128k"}
FFMPEG = "ffmpeg -v error -nostdin -y"


def compare(inputs: Inputs) -> Iterator[Ratio]:
    speech = list(read_data_dir(inputs.osce / "data/test").recordings.values())[:TRACKS]
    for name, encoder in SOUND_ENCODERS.items():
        suffix = f".{name.lower()}"
        alone = _make(f"one{suffix}", f"-i {shlex.quote(speech[0])} -t {SOUND_SECONDS} -ar 44100 -ac 2 {encoder}")
        yield _ratio(f"{name}, one stereo file", f"{SOUND_SECONDS // 60} min", [alone], encoder)
        tracks = [
            _make(f"{number}{suffix}", f"-i {shlex.quote(path)} {_in_turns(number)} -t {SOUND_SECONDS} {encoder}")
            for number, path in enumerate(speech)
        ]
        yield _ratio(f"{name}, four mono files", f"{SOUND_SECONDS // 60} min", tracks, encoder)
    picture = "-f lavfi -i testsrc2=s=1920x1080:r=30,noise=alls=4:allf=t"
    encoder = f"-c:v libx264 -crf {ENCODERS['h264'][1]['crf']} -preset {ENCODERS['h264'][1]['preset']}"
    sound = f"{SOUND_ENCODERS['M4A']} -t {VIDEO_SECONDS}"
    for label, count in (("one sound track", 1), ("four sound tracks", TRACKS)):
        sources = " ".join(f"-i {number}.wav" for number in range(count)) if count > 1 else "-i one.wav"
        maps = " ".join(f"-map {number}" for number in range(count + 1))
        video = _make(f"video{count}.mp4", f"{picture} {sources} {maps} -c:v libx264 -preset veryfast -crf 23 {sound}")
        yield _ratio(f"1080p video, {label}", f"{VIDEO_SECONDS} s", [video], f"{encoder} {_rate_limit(video)} {sound}")


def _in_turns(number: int) -> str:
    """Each speaks for a quarter of the time, over a microphone's faint noise."""
    gate = f"aeval='val(0)*eq(mod(floor(t/{TURN_SECONDS}),{TRACKS}),{number})+(random(0)-0.5)/1000'"
    return f"-af {shlex.quote(f'aresample=44100,{gate}')} -ac 1"


def _rate_limit(video: Path) -> str:
    """As cut sets it from the input's peak."""
    recording = probe(video)
    limit = round(PEAK_HEADROOM * recording.survey(recording.pictures[0].stream).bit_rates.max())
    return f"-maxrate {limit} -bufsize {2 * limit}"


def _make(name: str, arguments: str) -> Path:
    cost_of(*shlex.split(f"{FFMPEG} {arguments} {name}"))
    return Path(name)


def _ratio(work: str, length: str, files: list[Path], encoder: str) -> Ratio:
    """FFmpeg is given the same cores: it transcodes as many files at a time as there are."""
    names = " ".join(map(str, files))
    floor = f"printf '%s\\n' {names} | xargs -P {cores()} -I FILE {FFMPEG} -i FILE -map 0 {encoder} floor-FILE"
    ours = ["hemhaw", "cut", "--together", *files, "-o", "cut", "--force"]
    return Ratio(f"{work}, {length}", _fastest(*ours), _fastest("sh", "-c", floor))


def _fastest(*command: object) -> Cost:
    """With the threads that a user gets; the other benchmarks allow one."""
    return min((cost_of("env", "-u", "OMP_NUM_THREADS", *command) for _ in range(RUNS)), key=lambda cost: cost.wall)
