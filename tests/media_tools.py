"""Making and reading small recordings, in which tones stand in for speech."""

from fractions import Fraction

import av
import numpy as np

NOISE = 0.001
RATE, NTSC = 8000, Fraction(30000, 1001)
SCALE = 4096  # the sound is a ramp: its value is its second on the file's clock, divided by this
BITS = 1 << np.arange(18)


def voice(spans, rate=16000, seconds=6, pitch=143, seed=0):
    time = np.arange(round(seconds * rate)) / rate
    loud = sum(np.clip(np.minimum(time - start, end - time) / 0.01, 0, 1) for start, end, *_ in spans)
    return 0.3 * loud * np.sin(2 * np.pi * pitch * time) + np.random.default_rng(seed).normal(0, NOISE, len(time))


def write(path, channels, rate=16000, codec="pcm_s16le", samples=None, prepare=None, options=None):
    channels = np.atleast_2d(channels)
    with path.open("wb") as file, av.open(file, "w") as output:
        stream = output.add_stream(codec, rate, options, layout=f"{len(channels)}c")
        if samples:
            stream.format = samples
        if prepare:
            prepare(output)
        frame = av.AudioFrame.from_ndarray(channels.T.reshape(1, -1).copy(), "dbl", stream.layout.name)
        frame.rate, frame.pts = rate, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return path


def read(path):
    """(channels, samples), and the rate, codec and sample format."""
    with path.open("rb") as file, av.open(file) as container:
        stream, converter = container.streams.audio[0], av.AudioResampler("dbl")
        blocks = [one.to_ndarray() for frame in container.decode(stream) for one in converter.resample(frame)]
        return np.hstack(blocks).reshape(-1, stream.channels).T, (stream.rate, stream.codec.name, stream.format.name)


def film(path, seconds, fps=NTSC, sound_start=0.0, numbers=None, gap=(), prepare=None, sound="pcm_s32le"):
    """`numbers` are the frames that exist, and `gap` the whole seconds that have no sound."""
    numbers = range(int(seconds * fps)) if numbers is None else numbers
    with av.open(str(path), "w") as output:
        video = output.add_stream("libx264", fps, {"preset": "ultrafast", "crf": "10"}, width=48, height=24)
        audio = output.add_stream(sound, RATE, layout="mono")
        if prepare:
            prepare(output, video)
        second = 0
        for number in [*numbers, None]:
            while second < (seconds if number is None else min(seconds, number / fps + 1)):
                first = round((sound_start + second) * RATE)
                frame = av.AudioFrame.from_ndarray((first + np.arange(RATE))[None] / RATE / SCALE, "dbl", "mono")
                frame.rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), first
                output.mux([] if second in gap else audio.encode(frame))
                second += 1
            if number is not None:
                pixels = np.where(number & BITS, 220, 30).astype(np.uint8).reshape(3, 6).repeat(8, 0).repeat(8, 1)
                frame = av.VideoFrame.from_ndarray(np.vstack([pixels, np.full((12, 48), 128, np.uint8)]), "yuv420p")
                frame.time_base, frame.pts = 1 / Fraction(fps), number
                output.mux(video.encode(frame))
        output.mux(video.encode(None) + audio.encode(None))
    return path
