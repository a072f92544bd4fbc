"""Vocoders and neural codecs. Each makes a fake that differs from a recording in nothing else."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import librosa
import numpy as np
import pyworld
import torch
from ai_edge_litert.interpreter import Interpreter
from numpy.random import Generator

from kouji.audio import Samples, resample

RATE = 16_000  # Hz


def griffin_lim(samples: Samples, rng: Generator) -> Samples:
    """Keep the magnitudes, or only their mel bands, and search for phases that fit them."""
    size = int(rng.choice([512, 1024]))
    framing = {"n_fft": size, "hop_length": size // 4, "window": torch.hann_window(size)}
    target = torch.stft(torch.from_numpy(samples), **framing, return_complex=True).abs()
    if rng.random() < 0.7:
        to_mel = torch.from_numpy(librosa.filters.mel(sr=RATE, n_fft=size, n_mels=80))
        target = (torch.linalg.pinv(to_mel) @ (to_mel @ target)).clamp(min=0)
    phases = torch.from_numpy(rng.uniform(0, 2 * np.pi, target.shape)).float()
    spectrum = previous = torch.polar(target, phases)
    for _ in range(rng.integers(10, 40)):
        rebuilt = torch.stft(torch.istft(spectrum, **framing), **framing, return_complex=True)
        # Momentum, as in the fast form of the algorithm.
        spectrum, previous = target * torch.sgn(rebuilt + 0.9 * (rebuilt - previous)), rebuilt
    return torch.istft(spectrum, **framing).numpy()


def drifting_phases(samples: Samples, rng: Generator) -> Samples:
    """A stand-in for a good vocoder, which gets the magnitudes right and the phases only nearly.

    Each band's phase wanders off from its neighbours', smoothly, so the glottal pulses lose shape.
    """
    framing = {"n_fft": 512, "hop_length": 128, "window": torch.hann_window(512)}
    spectrum = torch.stft(torch.from_numpy(samples), **framing, return_complex=True)
    bins, frames = spectrum.shape
    knots = rng.normal(size=(1, 1, bins // rng.integers(5, 14), frames // rng.integers(3, 12) + 2))
    drift = torch.nn.functional.interpolate(torch.tensor(knots), (bins, frames), mode="bicubic")
    turned = spectrum * torch.exp(1j * rng.uniform(0.6, 1.6) * drift[0, 0].float())
    for _ in range(2):  # Overlapping frames that disagree have cancelled some of the magnitude.
        rebuilt = torch.stft(torch.istft(turned, **framing), **framing, return_complex=True)
        turned = spectrum.abs() * torch.sgn(rebuilt)
    return torch.istft(turned, **framing).numpy()


def world(samples: Samples, rng: Generator) -> Samples:
    """WORLD, the source-filter vocoder of statistical synthesis and classic voice conversion."""
    pitch, envelope, aperiodicity = pyworld.wav2world(samples.astype(np.float64), RATE)
    pitch *= 2 ** rng.uniform(-0.15, 0.15)
    return pyworld.synthesize(pitch, envelope, aperiodicity, RATE).astype(np.float32)


def sine_source(samples: Samples, rng: Generator) -> Samples:
    """A stand-in for the neural source-filter vocoders, whose harmonics are too steady.

    The recording gives the magnitudes, and sines at its pitch, with some noise, the phases.
    """
    signal = samples.astype(np.float64)
    rough, times = pyworld.dio(signal, RATE, frame_period=rng.choice([10.0, 12.0, 20.0]))
    pitch = pyworld.stonemask(signal, rough, times, RATE)
    now, voiced = np.arange(len(samples)) / RATE, pitch > 0
    hertz = np.interp(now, times[voiced], pitch[voiced]) if voiced.any() else 100 + now
    numbers = np.arange(1, 41)[:, None]
    offsets = rng.uniform(0, rng.choice([0.5, 2]) * np.pi, numbers.shape)
    sines = np.sin(2 * np.pi * numbers * hertz.cumsum() / RATE + offsets)
    source = np.interp(now, times, voiced) * (sines * (numbers * hertz < RATE / 2)).sum(0)
    source += rng.normal(0, rng.uniform(0.3, 1.5), len(source))
    size = int(rng.choice([512, 768]))
    framing = {"n_fft": size, "hop_length": size // 4, "window": torch.hann_window(size)}
    target, excited = torch.stft(
        torch.tensor(np.stack([signal, source])).float(), **framing, return_complex=True
    )
    return torch.istft(target.abs() * torch.sgn(excited), **framing).numpy()


def fargan(samples: Samples, rng: Generator) -> Samples:
    """Xiph's FARGAN, which predicts each pitch period from the last. It comes with Opus 1.5."""
    lead, swallowed = 1600, 560  # samples. Its first frames prime it, and give no sound.
    line = np.pad(samples / np.abs(samples).max() * rng.uniform(0.5, 0.95), lead)
    with tempfile.TemporaryDirectory() as folder:
        np.round(32_767 * line).astype("<i2").tofile(Path(folder, "in"))
        for stage in ("-features in features", "-fargan-synthesis features out"):
            subprocess.run(["fargan_demo", *stage.split()], cwd=folder, check=True)
        output = np.fromfile(Path(folder, "out"), "<i2")[lead - swallowed :]
    return np.divide(output[: len(samples)], 32_767, dtype=np.float32)


@cache
def _mimi() -> torch.nn.Module:
    from transformers import MimiModel

    return MimiModel.from_pretrained("kyutai/mimi").eval()


@torch.inference_mode()
def mimi(samples: Samples, rng: Generator) -> Samples:
    """Kyutai's Mimi, a codec whose tokens speech language models predict."""
    model = _mimi()
    rate = model.config.sampling_rate
    waveform = torch.from_numpy(resample(samples, RATE, rate))[None, None]
    codes = model.encode(waveform, num_quantizers=int(rng.choice([8, 16, 32]))).audio_codes
    return resample(model.decode(codes).audio_values[0, 0].numpy(), rate, RATE)[: len(samples)]


def _interpreter(model: Path) -> Interpreter:
    return Interpreter(str(model), num_threads=1)


class Lyra:
    """Google's Lyra 2: SoundStream's encoder and adversarial decoder, 20 ms at a time."""

    _FRAME = 320  # samples

    def __init__(self, repository: Path) -> None:
        def load(name: str) -> Interpreter:
            return _interpreter(repository / f"lyra/model_coeffs/{name}.tflite")

        self._encoder = load("soundstream_encoder").get_signature_runner()
        self._decoder = load("lyragan").get_signature_runner()
        quantiser = load("quantizer")
        self._quantise, self._restore = map(quantiser.get_signature_runner, ("encode", "decode"))

    def __call__(self, samples: Samples, rng: Generator) -> Samples:
        # 3.2, 6 or 9.2 kbit/s; or no quantiser, which leaves only the decoder's traces.
        codebooks = rng.choice([16, 30, 46, 0, 0])
        lead = 10 * self._FRAME  # Of silence, in which the networks forget the last clip.
        frames = np.pad(samples, (lead, -len(samples) % self._FRAME)).reshape(-1, 1, self._FRAME)
        decoded = []
        for frame in frames:
            latent = self._encoder(input_audio=frame)["output_0"]
            if codebooks:
                count = np.array(codebooks, np.int32)
                codes = self._quantise(input_frames=latent, num_quantizers=count)["output_0"]
                latent = self._restore(encoding_indices=codes)["output_0"]
            decoded.append(self._decoder(input_audio=latent)["output_0"][0])
        return np.concatenate(decoded)[lead : lead + len(samples)]


class HifiGan:
    """The authors' HiFi-GAN V3, as converted to TensorFlow Lite."""

    _RATE, _FFT_SIZE, _HOP = 22_050, 1024, 256

    def __init__(self, repository: Path) -> None:
        self._generator = _interpreter(repository / "models/hifigan_float16.tflite")
        self._to_mel = librosa.filters.mel(
            sr=self._RATE, n_fft=self._FFT_SIZE, n_mels=80, fmax=8000
        )

    def __call__(self, samples: Samples, rng: Generator) -> Samples:
        peak = rng.uniform(0.5, 0.95)
        waveform = resample(peak * samples / np.abs(samples).max(), RATE, self._RATE)
        window = torch.hann_window(self._FFT_SIZE)
        spectrum = torch.stft(
            torch.from_numpy(waveform), len(window), self._HOP, window=window, return_complex=True
        )
        mel = np.log((self._to_mel @ spectrum.abs().numpy()).clip(1e-5))[None].astype(np.float32)
        generator = self._generator
        source, result = generator.get_input_details()[0], generator.get_output_details()[0]
        generator.resize_tensor_input(source["index"], mel.shape)
        generator.allocate_tensors()
        generator.set_tensor(source["index"], mel)
        generator.invoke()
        output = generator.get_tensor(result["index"]).ravel()[self._HOP // 2 :]
        return resample(output, self._RATE, RATE)[: len(samples)]
