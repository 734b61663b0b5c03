"""Playing a batch of plans through random rooms, noise, voices and codecs. It all runs on the training device."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from hemhaw.arrays import Floats
from hemhaw.audio.decode import RATE
from hemhaw.detector.spectra import BINS, HOP, OVERHANG, WINDOW

ENVELOPE_TERMS = 26  # cepstral terms that make up the formants; pitch lies above them up to 600 Hz
ROOM_SAMPLES = 12000
NOISE_SAMPLES = 32768  # repeated, at a longer period than the network's layers hear
REAL_ROOM_SHARE = 0.7
FFT_SIZE = 147456  # at least an example and a room, with small factors


def spectra(samples: Tensor) -> Tensor:
    """`detector.spectra.power_spectra`, for a batch of tensors."""
    frames = functional.pad(samples, (OVERHANG, OVERHANG)).unfold(-1, WINDOW, HOP)
    spectrum = torch.fft.rfft(frames * torch.hann_window(WINDOW, device=samples.device))
    power: Tensor = spectrum.real.square() + spectrum.imag.square()
    return power


def _echo(response: Tensor) -> Tensor:
    """An impulse response from its direct sound on, with that taken out so that any distance can be played."""
    echo = functional.pad(response[int(response.abs().argmax()) :], (0, ROOM_SAMPLES))[:ROOM_SAMPLES].clone()
    echo[: RATE // 1000] = 0
    return echo


class Renderer:
    def __init__(self, samples: Tensor, rooms: Sequence[Floats] = ()) -> None:
        self.samples, self.device = samples, samples.device
        self.echoes = [_echo(torch.from_numpy(room)).to(self.device) for room in rooms]
        self.bins = torch.arange(BINS, device=self.device, dtype=torch.float32)
        self.hertz = self.bins * RATE / WINDOW
        cosines = torch.cos(math.pi * (self.bins[:, None] + 0.5) * self.bins[:ENVELOPE_TERMS] / BINS)
        basis = functional.normalize(cosines, dim=0)
        self.to_envelope = basis @ basis.T
        self.count = 0

    def render(self, positions: Tensor, speeds: Tensor, gains: Tensor, kept: Tensor, vowel_shift: Tensor) -> Tensor:
        """Power spectra (batch, frames, BINS). The arguments are the fields of `Plan`."""
        self.count = len(kept)
        samples = self._distort(self._add_noise(self._reverberate(self._play(positions, speeds, gains))))
        power = spectra(samples).gather(1, kept[..., None].expand(-1, -1, BINS))
        logs = self._change_voice(torch.log(power + 1e-10), speeds[:, 0, :1], vowel_shift)
        return self._limit_band(self._encode(logs + self._curve(6, 1.4)[:, None]).exp())

    def _uniform(self, low: float, high: float, share: float = 1.0, otherwise: float = 0.0) -> Tensor:
        """(batch, 1): a random value for `share` of the examples."""
        value, chance = torch.rand(2, self.count, 1, device=self.device)
        return torch.where(chance < share, low + (high - low) * value, otherwise)

    def _curve(self, points: int, depth: float, length: int = BINS) -> Tensor:
        """(batch, length): a smooth random curve, with more detail at low frequencies."""
        knots = torch.randn(self.count, 1, points, device=self.device) * self._uniform(0, depth)[..., None]
        fine = functional.interpolate(knots, 256, mode="linear", align_corners=True)[:, 0]
        return fine[:, (torch.linspace(0, 1, length, device=self.device).sqrt() * 255).long()]

    def _play(self, positions: Tensor, speeds: Tensor, gains: Tensor) -> Tensor:
        """Each frame is a windowed grain of the bank. Grains in sequence add up to the original; jumps crossfade."""
        offsets = torch.arange(2 * HOP, device=self.device)
        example, track, frame = gains.nonzero(as_tuple=True)  # most of two tracks is silent
        start, speed, gain = (values[example, track, frame, None] for values in (positions, speeds, gains))
        start = (start * HOP).clamp(0, len(self.samples) - 8 * HOP)
        within = start.frac().float() + offsets * speed
        index = (start.long() + within.long()).flatten()
        left, right = (self.samples[step:].index_select(0, index).view(within.shape).float() for step in (0, 1))
        grains = within.new_zeros(gains.shape[0] * gains.shape[2], 2 * HOP)
        grains.index_add_(0, example * gains.shape[2] + frame, torch.lerp(left, right, within.frac()) * gain)
        grains = grains.view(len(gains), -1, 2 * HOP) * torch.hann_window(2 * HOP, device=self.device)
        played = grains[..., :HOP] + functional.pad(grains[:, :-1, HOP:], (0, 0, 1, 0))
        return played.flatten(1)

    def _reverberate(self, samples: Tensor) -> Tensor:
        time = torch.arange(ROOM_SAMPLES, device=self.device) / RATE
        room = torch.randn(self.count, ROOM_SAMPLES, device=self.device)
        room = room * torch.exp(-6.9 * time / self._uniform(0.15, 1.2)) * (time > self._uniform(0.002, 0.03))
        if self.echoes:
            real = torch.stack([self.echoes[number] for number in torch.randint(len(self.echoes), (self.count,))])
            room = torch.where(self._uniform(0, 1) < REAL_ROOM_SHARE, real, room)
        echo = functional.normalize(room, dim=1) * 10 ** (self._uniform(-16, 8, 0.55, -200) / 20)
        response = 1 + torch.fft.rfft(echo, FFT_SIZE) * self._curve(4, 0.5, FFT_SIZE // 2 + 1).exp()
        reverberant: Tensor = torch.fft.irfft(torch.fft.rfft(samples, FFT_SIZE) * response)[:, : samples.shape[1]]
        return reverberant

    def _add_noise(self, samples: Tensor) -> Tensor:
        length = NOISE_SAMPLES // 2 + 1
        slope = torch.linspace(0.005, 1, length, device=self.device) ** -self._uniform(0, 1.2)
        white = torch.randn(self.count, length, dtype=torch.complex64, device=self.device)
        noise = torch.fft.irfft(white * slope * self._curve(8, 1, length).exp())
        level = 0.06 * 10 ** (-self._uniform(6, 50, 0.7, 90) / 20)  # against the bank's usual speech
        noise = functional.normalize(noise, dim=1) * (level * NOISE_SAMPLES**0.5)
        looped: Tensor = noise.repeat(1, samples.shape[1] // NOISE_SAMPLES + 1)
        return samples + looped[:, : samples.shape[1]]

    def _distort(self, samples: Tensor) -> Tensor:
        limit = samples.abs().amax(1, keepdim=True) * self._uniform(0.08, 0.7, 0.12, 1)
        return samples.clamp(-limit, limit)

    def _change_voice(self, logs: Tensor, speed: Tensor, vowel_shift: Tensor) -> Tensor:
        """Move the formants and leave the pitch. Much of resampling's shift is undone, so the two vary apart."""
        envelope = logs @ self.to_envelope
        factor = self._uniform(-0.1, 0.1, 0.7) - speed.log() * self._uniform(0.2, 1)
        # An accent: the first and second formants move on their own. A fronter vowel is usually a closer one too.
        first, second = (
            torch.exp(-(((self.hertz - centre) / width) ** 2)) for centre, width in ((600, 400), (1600, 750))
        )
        shift = vowel_shift[..., None]
        factor = factor[..., None] + (self._uniform(-0.12, 0.08, 0.6)[..., None] - 0.6 * shift) * first
        factor = factor + (self._uniform(-0.08, 0.12, 0.6)[..., None] + shift) * second
        source = (self.bins * torch.exp(-factor)).clamp(max=BINS - 1.001)
        moved = torch.lerp(envelope.gather(2, source.long()), envelope.gather(2, source.long() + 1), source.frac())
        return logs - envelope + moved

    def _encode(self, logs: Tensor) -> Tensor:
        """What codecs, gates and compressors do: coarse detail, holes in weak bins, and a changed range of level."""
        logs = logs + torch.randn_like(logs) * self._uniform(0.2, 0.9, 0.3)[..., None]
        weak = logs < logs.amax(2, keepdim=True) - self._uniform(8, 13, 0.2, 99)[..., None]
        level = logs.logsumexp(2, keepdim=True)
        below = (level - level.amax(1, keepdim=True)).clamp(min=-12)
        return logs - 4 * weak + below * self._uniform(-0.4, 0.4, 0.4)[..., None]

    def _limit_band(self, power: Tensor) -> Tensor:
        top = torch.minimum(self._uniform(3300, 4000, 0.15, RATE), self._uniform(5000, 8000, 0.3, RATE))
        bottom = self._uniform(50, 350, 0.4, 1)
        response = torch.sigmoid((top - self.hertz) / 50) / (1 + (bottom / (self.hertz + 1)) ** 4)
        hole = (self.hertz - self._uniform(200, 7000)).abs() < self._uniform(0, 250, 0.3)
        return power * (response * (1 - 0.97 * hole))[:, None]
