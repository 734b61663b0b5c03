"""The output's sound tracks: as like the input's as its format allows."""

import logging
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from fractions import Fraction
from typing import Any, cast

import av
import numpy as np
from av.container import InputContainer, OutputContainer

from hemhaw.arrays import Floats
from hemhaw.audio.recording import Recording, SoundTrack
from hemhaw.audio.tracks import SAMPLE_FORMATS, TrackDecoder, in_blocks, side_by_side
from hemhaw.cutting.edits import EditFeed
from hemhaw.cutting.production import Member
from hemhaw.cutting.render.formats import LOSSY, Format, lasting_tags
from hemhaw.cutting.render.splice import Splicer
from hemhaw.threads import made_ahead

ENCODERS = {"mp3": "libmp3lame", "opus": "libopus"}
# In bits a second for each channel. The first is for sound that had another codec, or none.
USUAL_BIT_RATE, LEAST_BIT_RATE = 80_000, 32_000
HIGHEST_OPUS_BIT_RATE = 256_000
MP2_BIT_RATES = (64_000, 96_000, 128_000, 160_000, 192_000, 256_000, 384_000)  # other encoders round for themselves
BLOCK_SECONDS = 2
MIX_PEAK = 0.95
log = logging.getLogger(__name__)


def sound_packets(
    member: Member,
    tracks: Sequence[SoundTrack],
    source: InputContainer,
    output: OutputContainer,
    format: Format,
    feed: EditFeed,
) -> Generator[list["av.Packet[Any]"], None, None]:
    """Add one track to `output`, a mix if there are several `tracks`, and give a block's packets at a time."""
    model = cast(av.AudioStream, source.streams[max(tracks, key=lambda one: (one.channels, one.rate)).stream])
    stream = _add_stream(output, format, model, member.recording)
    dtype = np.float64 if _depth(model) in ("s32", "s64", "f64") else np.float32  # which holds 24 bits exactly
    rate, layout = model.rate, stream.layout.name

    def spliced(track: SoundTrack) -> Iterator[Floats]:
        with member.recording.open() as container:
            blocks = TrackDecoder(member.recording, track, container).samples(rate, dtype)
            splicer = Splicer(blocks, np.zeros((0, track.channels), dtype), rate, member.name, track.first_channel)
            yield from splicer.splice(feed, feed.check)

    def packets() -> Generator[list["av.Packet[Any]"], None, None]:
        position = 0
        blocks = _mixed(member, [spliced(track) for track in tracks], rate) if tracks[1:] else spliced(tracks[0])
        # An encoder can use only one core, so the decoding is done on another.
        with closing(made_ahead(in_blocks(blocks, BLOCK_SECONDS * rate), 2)) as ready:
            for block in ready:
                packed: Any = np.ascontiguousarray(block, dtype).reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(packed, SAMPLE_FORMATS[dtype], layout)
                frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
                position += len(block)
                yield stream.encode(frame)
        yield stream.encode(None)

    return packets()


def _mixed(member: Member, tracks: Sequence[Iterable[Floats]], rate: int) -> Iterator[Floats]:
    """Their sum, turned down if it could clip. A mono track goes to the left and the right."""
    sound = member.recording.sound
    matrix = np.zeros((member.recording.channels, max(track.channels for track in sound)))
    for _, _, count, first in sound:
        matrix[first : first + count] = np.eye(count, matrix.shape[1])
        matrix[first, :2] += (count == 1) * np.array([0, 1])[: matrix.shape[1]]
    matrix /= max(1.0, (member.peaks @ matrix).max() / MIX_PEAK)
    return (block @ matrix for block in side_by_side(tracks, [track.channels for track in sound], rate))


def _add_stream(
    output: OutputContainer, format: Format, source: av.AudioStream, recording: Recording
) -> av.AudioStream:
    was, depth = source.codec.canonical_name, _depth(source)
    family = was.partition("_")[0]
    codec = family if family in format.sound else format.sound[0]
    if codec == "pcm":
        choices = [was] * (family == "pcm") + [f"pcm_{depth}{order}" for order in ("le", "be", "")]
        # AIFF lists little-endian codecs that few programs read.
        codec = next(one for one in choices if one in output.supported_codecs and _suits(one, format.muxer))
    encoder = av.Codec(ENCODERS.get(codec, codec), "w")
    rates = sorted(encoder.audio_rates or [source.rate])
    rate = next((one for one in rates if one >= source.rate), rates[-1])
    if rate != source.rate:
        log.warning("%s can't hold %d Hz, so the output has %d Hz", codec, source.rate, rate)
    stream = cast(av.AudioStream, output.add_stream(encoder.name, rate))
    # A WAV file often gives only a count, and most encoders want to know which loudspeakers are meant.
    is_named = not source.layout.name.endswith(" channels") or codec.startswith("pcm")
    stream.layout = source.layout if is_named else av.AudioLayout(f"{source.channels}c")
    if codec in ("flac", "alac"):
        wanted = "s16" if depth in ("u8", "s16") else "s32"
        stream.format = next(one for one in encoder.audio_formats or [] if one.packed.name == wanted)
        if (codec, depth) == ("flac", "s32"):
            stream.options = {"bits_per_raw_sample": "32", "strict": "experimental"}
        elif depth not in ("u8", "s16", "s24"):
            log.warning("%s can't hold these samples, so the output has 24 bits", codec)
    elif codec in LOSSY:
        stream.bit_rate = _bit_rate(source, codec, recording)
    stream.disposition = source.disposition
    if recording.format != "ogg":  # whose track holds the tags of the file
        stream.metadata.update(lasting_tags(source.metadata))
    return stream


def played_rate(stream: av.AudioStream) -> int:
    """Opus is decoded at 48 kHz, whatever it was given."""
    return 48_000 if stream.codec.canonical_name == "opus" else stream.rate


def _suits(pcm: str, muxer: str) -> bool:
    return not pcm.endswith({"aiff": "le", "wav": "be", "w64": "be", "au": "le"}.get(muxer, "-"))


def _depth(source: av.AudioStream) -> str:
    """As in the names of PCM codecs. Lossy sound has no depth, and gets 16 bits."""
    codec, samples = source.codec.canonical_name, source.format.packed.name
    if not source.codec.lossless:
        return "s16"
    if samples != "s32":
        return {"flt": "f32", "dbl": "f64"}.get(samples, samples)
    # FFmpeg hands over 24 bits as 32. FLAC's header holds its depth, less one, in bits 103 to 107.
    is_full = codec == "flac" and int.from_bytes((source.codec_context.extradata or b"")[12:14]) >> 4 & 31 > 23
    return "s32" if is_full or "32" in codec else "s24"


def _bit_rate(source: av.AudioStream, codec: str, recording: Recording) -> int:
    """The input's own while it sounds. Matroska and Ogg don't state it, and a variable one averages in the silences."""
    was, least = source.codec.canonical_name, USUAL_BIT_RATE * source.channels
    if was not in (*LOSSY, "vorbis", "wmav2"):
        return least
    if was == codec and not (source.profile or "").startswith("HE-"):  # our AAC encoder needs twice HE-AAC's rate
        least = LEAST_BIT_RATE * source.channels
    rates = recording.survey(source.index).bit_rates
    rate = float(np.percentile(rates[rates >= np.percentile(rates, 95) / 4], 75)) if len(rates) else 0.0
    stated = source.bit_rate or 0
    rate = max(stated if abs(rate - stated) < 0.1 * stated else rate, least)
    if codec == "mp2":
        return min(MP2_BIT_RATES, key=lambda one: abs(one - rate))
    return round(min(rate, HIGHEST_OPUS_BIT_RATE * source.channels) if codec == "opus" else rate)
