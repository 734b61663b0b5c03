"""Making and reading small recordings, in which tones stand in for speech."""

import av
import numpy as np

NOISE = 0.001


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
