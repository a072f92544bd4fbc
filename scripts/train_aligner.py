"""Train the network that `kouji prepare` aligns and judges clips with.

    python scripts/train_aligner.py MANIFEST --analyses DATA

It starts flat, so it needs no earlier aligner: diagonal Gaussians find the phones roughly, and the
network learns their labels and then its own. corpus/NOTICE.txt names the bundled one's data.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.torch
import scipy.fft
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kouji.audio.spec import AudioSpec
from kouji.corpus.aligner import FEATURES, WEIGHTS, Scores, SpeakerScale, StateNetwork
from kouji.corpus.analysis import Analysis, analyse_file
from kouji.corpus.chain import FIRST_ENGLISH_STATE, SILENCE, STATE_COUNT, Chain
from kouji.corpus.layouts import read_corpus
from kouji.corpus.transcripts import transcribe
from kouji.errors import TextError

SPEAKER_FRAMES = 45_000  # of each language, 12 minutes: more voices help more than more of one
GAUSSIAN_ROUNDS = 10
BATCH, EXCERPT = 24, 64  # excerpts, and the frames in each
RELABEL_AT = (0.25, 0.55)  # shares of the steps
MEL_BANDS, CEPSTRA = 40, 13


class Utterance(NamedTuple):
    chain: Chain
    features: Tensor  # [frames, FEATURES]
    active: NDArray[np.bool_]  # [frames]


def load(manifest: Path, folder: Path, audio: AudioSpec) -> tuple[list[Utterance], Tensor]:
    """The utterances, and the usual deviation of each feature before it is scaled."""
    groups: dict[tuple[str, bool], list[tuple[Chain, Analysis]]] = defaultdict(list)
    frames: dict[tuple[str, bool], int] = defaultdict(int)
    recordings = read_corpus(manifest)
    for index in np.random.default_rng(0).permutation(len(recordings)):
        recording = recordings[index]
        try:
            chain = Chain(transcribe(recording))
        except TextError:
            continue
        group = recording.speaker, bool(chain.states.max() >= FIRST_ENGLISH_STATE)
        if frames[group] > SPEAKER_FRAMES:
            continue
        if isinstance(key := analyse_file(recording.audio, folder, audio), str):
            analysis = Analysis.load(folder, key)._replace(samples=np.zeros(0, np.int16))
            if len(analysis.pitch) >= chain.min_frames:
                groups[group].append((chain, analysis))
                frames[group] += len(analysis.pitch)
    utterances, deviations = [], []
    for clips in groups.values():
        scale = SpeakerScale(analysis for _, analysis in clips)
        deviations.append(np.append(scale.deviation, 1))
        utterances += [Utterance(chain, scale.features(clip), clip.active) for chain, clip in clips]
    return utterances, torch.tensor(np.median(deviations, axis=0), dtype=torch.float32)


def spread_evenly(utterance: Utterance) -> NDArray[np.int64]:
    """The flat start: each frame's state if all states took equal shares of the speech."""
    states, active = utterance.chain.states, utterance.active
    spoken = states[states != SILENCE]
    labels = np.full(len(active), SILENCE)
    labels[active] = spoken[np.arange(active.sum()) * len(spoken) // active.sum()]
    return labels


def relabel(score: Callable[[Tensor], Scores], utterances: list[Utterance]) -> Tensor:
    labels = [u.chain.states[u.chain.search(score(u.features))] for u in utterances]
    return torch.from_numpy(np.concatenate(labels))


def fit_gaussians(features: Tensor, labels: Tensor) -> Callable[[Tensor], Scores]:
    def moments(frames: Tensor) -> Tensor:
        return torch.cat([frames, frames.square()], dim=1)

    sums = torch.zeros(STATE_COUNT, 2 * FEATURES).index_add_(0, labels, moments(features))
    # Five imaginary standard normal frames keep rare states defined.
    counts = torch.bincount(labels, minlength=STATE_COUNT)[:, None] + 5
    first, second = sums.chunk(2, dim=1)
    mean = first / counts
    variance = ((second + 5) / counts - mean.square()).clamp(min=0.1)
    weight = torch.cat([mean / variance, -0.5 / variance], dim=1)
    bias = -0.5 * (mean.square() / variance + variance.log()).sum(dim=1)
    return lambda frames: nn.functional.linear(moments(frames), weight, bias).numpy()


def vocal_tracts(deviation: Tensor) -> Iterator[Tensor]:
    """Matrices [FEATURES, FEATURES] that move the formants as a longer or shorter tract would."""
    cosines = scipy.fft.dct(np.eye(MEL_BANDS), norm="ortho")[:, :CEPSTRA]
    bands = np.arange(MEL_BANDS)
    for factor in np.linspace(0.88, 1.12, 13):
        # The scale is linear over its first third, where a shift grows, and logarithmic above.
        source = bands + (factor - 1) * np.minimum(bands + 1, MEL_BANDS / 3)
        moved = np.stack([np.interp(source, bands, cosine) for cosine in cosines.T])
        warp = torch.tensor(moved @ cosines, dtype=torch.float32)
        whole = torch.block_diag(warp, warp, warp[:6, :6], torch.eye(1))
        yield deviation[:, None] * whole / deviation


def disguise(excerpts: Tensor, tracts: Tensor) -> Tensor:
    """The excerpts as if from other speakers and microphones."""
    excerpts = excerpts @ tracts[torch.randint(len(tracts), (len(excerpts),))]
    excerpts *= 1 + 0.1 * torch.randn(len(excerpts), 1, FEATURES)
    excerpts[..., :CEPSTRA] += 0.25 * torch.randn(len(excerpts), 1, CEPSTRA)
    return excerpts + 0.3 * torch.rand(len(excerpts), 1, 1) * torch.randn_like(excerpts)


def memberships(labels: Tensor) -> tuple[Tensor, Tensor]:
    """Each frame's target among the Mandarin states and among the English, or -1."""
    mandarin = labels.where(labels < FIRST_ENGLISH_STATE, -1)
    english = labels.where(labels >= FIRST_ENGLISH_STATE, -1).where(labels != SILENCE, STATE_COUNT)
    return mandarin, english


def log_prior(labels: Tensor) -> Tensor:
    shares = []
    for targets in memberships(labels):
        counts = torch.bincount(targets[targets >= 0], minlength=STATE_COUNT + 1) + 50.0
        shares.append(counts / counts.sum())
    return torch.cat([shares[0][:FIRST_ENGLISH_STATE], shares[1][FIRST_ENGLISH_STATE:]]).log()


def train(utterances: list[Utterance], deviation: Tensor, steps: int) -> StateNetwork:
    features = torch.cat([utterance.features for utterance in utterances])
    labels = torch.from_numpy(np.concatenate(list(map(spread_evenly, utterances))))
    for _ in range(GAUSSIAN_ROUNDS):
        labels = relabel(fit_gaussians(features, labels), utterances)

    torch.manual_seed(0)
    network, tracts = StateNetwork(), torch.stack(list(vocal_tracts(deviation)))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, steps, pct_start=0.1)
    relabelled = {round(share * steps) for share in RELABEL_AT}
    for step in range(steps):
        if step in relabelled:
            network.log_prior = log_prior(labels)
            labels = relabel(network.eval().score, utterances)
        frames = torch.randint(len(labels) - EXCERPT, (BATCH, 1)) + torch.arange(EXCERPT)
        posteriors = network.train()(disguise(features[frames], tracts)).flatten(0, 1)
        loss = sum(
            nn.functional.nll_loss(posteriors, targets, ignore_index=-1, reduction="sum")
            for targets in memberships(labels[frames].flatten())
        ) / len(posteriors)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 500 == 0:
            print(f"step {step}: loss {loss:.2f}", flush=True)
    network.log_prior = log_prior(labels)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--analyses", type=Path, required=True, help="a folder to keep them in")
    parser.add_argument("--sample-rate", type=int, default=16_000, help="of those already there")
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    torch.set_flush_denormal(True)
    audio = AudioSpec.at(options.sample_rate)
    utterances, deviation = load(options.manifest, options.analyses, audio)
    hours = sum(len(utterance.active) for utterance in utterances) / audio.frame_rate / 3600
    print(f"{len(utterances)} clips, {hours:.1f} hours")
    network = train(utterances, deviation, options.steps)
    safetensors.torch.save_file(network.half().state_dict(), options.output)


if __name__ == "__main__":
    main()
