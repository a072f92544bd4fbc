"""The `paper` preset's speed on one thread, beside two other implementations of VITS.

    python benchmarks/paper.py [synthesis] [training]

Synthesis is compared with transformers' VitsModel, and a training step with coqui-tts's, if that
can be imported. All weights are random, which does not change the work. Each figure is the least
CPU time of a few rounds in which the rivals take turns, after a round to warm up.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers

from kouji.audio.spec import ANALYSIS
from kouji.corpus.prepared import Example
from kouji.export.quantising import quantise
from kouji.export.tracing import write_graphs
from kouji.models.interface import Batch, SpeechModel
from kouji.synthesis.graphs import Graphs
from kouji.training.batches import collate
from kouji.training.hardware import has_fast_bfloat16, tune_process
from kouji.training.process_group import ProcessGroup
from kouji.training.settings import load_settings
from kouji.training.trainer import Trainer

TOKENS, FRAMES = 30, 219  # 14 syllables in 3.5 seconds
STATES = 2 * TOKENS + 1  # with blanks
SPEAKERS, CLIPS = 218, 4
CPU = torch.device("cpu")

Job = Callable[[], object]


def least_seconds(jobs: dict[str, Job], rounds: int) -> dict[str, float]:
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(1 + rounds):
        for name, job in jobs.items():
            start = time.process_time()
            job()
            seconds[name].append(time.process_time() - start)
    return {name: min(own[1:]) for name, own in seconds.items()}


def report(title: str, seconds: dict[str, float], per: float) -> None:
    """The first entry is the one that the others are compared with."""
    print(title)
    reference = next(iter(seconds.values()))
    for name, own in seconds.items():
        print(f"  {name:<24}{own / per:7.3f}{reference / own:7.2f}x")


def even_durations(frames: int) -> np.ndarray:
    return np.diff(np.linspace(0, frames, TOKENS + 1).round()).astype(np.int64)


def our_synthesis(model: SpeechModel, folder: Path, frames: int) -> Job:
    graphs, random = Graphs(folder), np.random.default_rng(0)
    tokens = random.integers(1, 5, (1, TOKENS, 3))
    voice = model.speakers.weight[:1, None].detach().numpy()

    def speak() -> object:
        noise = random.standard_normal((1, TOKENS, model.duration_noise_width), np.float32)
        states, _ = graphs.encode(tokens, voice, 0.8 * noise)
        noise = random.standard_normal((1, frames, model.noise_width), np.float32)
        return graphs.decode(states, even_durations(frames)[None], voice, noise, 0.667, 1)

    return speak


def synthesis() -> None:
    config = transformers.VitsConfig(num_speakers=SPEAKERS, speaker_embedding_size=256)
    peer, ids = transformers.VitsModel(config).eval(), torch.randint(1, 30, (1, STATES))
    # With no noise and blank flows, every state lasts 1 / rate frames, rounded up.
    for parameter in peer.duration_predictor.flows.parameters():
        parameter.data.zero_()
    peer.noise_scale_duration, peer.speaking_rate = 0.0, 0.3
    peer_speak = torch.inference_mode()(partial(peer, ids, speaker_id=0))
    frames = peer_speak().waveform.shape[1] // ANALYSIS.hop

    jobs = {"transformers": peer_speak}
    model = load_settings("paper").model.build(SPEAKERS).eval()
    with tempfile.TemporaryDirectory() as name:
        write_graphs(model, folder := Path(name))
        jobs["kouji"] = our_synthesis(model, folder, frames)
        quantise(model, folder)
        jobs["kouji --int8"] = our_synthesis(model, folder, frames)
    title = f"Synthesis of {frames / ANALYSIS.frame_rate:.1f} s: CPU seconds a second of speech"
    report(title, least_seconds(jobs, rounds=5), per=frames / ANALYSIS.frame_rate)


def random_batch() -> Batch:
    random = np.random.default_rng(0)
    examples = [
        Example(
            bandwidth=ANALYSIS.rate / 2,
            tokens=random.integers(1, 5, (TOKENS, 3), np.uint8),
            durations=even_durations(FRAMES).astype(np.int16),
            samples=0.07 * random.standard_normal(FRAMES * ANALYSIS.hop, np.float32),
            pitch=np.full(FRAMES, 150, np.float32),
            voiced=np.ones(FRAMES, np.bool_),
            speaker=speaker,
        )
        for speaker in range(CLIPS)
    ]
    return collate(examples, CPU)


def coqui_step(batch: Batch) -> Job:
    """What coqui's trainer does with a batch. On a CPU it runs in float32."""
    from TTS.tts.configs.vits_config import VitsConfig
    from TTS.tts.models.vits import Vits

    config = VitsConfig(speakers=[str(speaker) for speaker in range(SPEAKERS)])
    config.audio.sample_rate = 16000
    config.model_args.use_speaker_embedding = True
    model = Vits(config).train()
    turns = list(zip(model.get_optimizer(), model.get_criterion(), strict=True))
    inputs = {
        "tokens": torch.randint(1, 30, (CLIPS, STATES)),
        "token_lens": torch.full((CLIPS,), STATES),
        "waveform": batch.samples[:, None, : FRAMES * ANALYSIS.hop],
        "waveform_rel_lens": torch.ones(CLIPS),
        "speaker_ids": batch.speakers,
        "d_vectors": None,
        "language_ids": None,
    }

    def step() -> None:
        formatted = model.format_batch_on_device(dict(inputs))
        for turn, (optimizer, criterion) in enumerate(turns):
            model.zero_grad()
            model.train_step(formatted, criterion, turn)[1]["loss"].backward()
            optimizer.step()

    return step


def training() -> None:
    batch, jobs = random_batch(), {}
    try:
        jobs["coqui-tts (float32)"] = coqui_step(batch)
    except ImportError as error:
        print(f"coqui-tts is left out: {error}")
    # The peer has no wav2vec 2.0 loss.
    trainer = Trainer(load_settings("paper").without("wav2vec"), SPEAKERS, ProcessGroup(CPU))
    precision = "bfloat16" if has_fast_bfloat16(CPU) else "float32"
    jobs[f"kouji ({precision})"] = partial(trainer.take_step, batch)
    title = (
        f"A training step of {CLIPS} clips: CPU seconds a {FRAMES / ANALYSIS.frame_rate:.1f} s clip"
    )
    report(title, least_seconds(jobs, rounds=2), per=CLIPS)


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(0)
    tune_process()  # The peers gain from it too.
    for benchmark in (synthesis, training):
        if benchmark.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            benchmark()
