"""Try pretrained front ends on unseen.py's trials: frozen, under a linear classifier."""

import argparse
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from material import part_of
from rounds import FOLDS, listed
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sources import spread
from torch import Tensor
from transformers import Wav2Vec2Model, WhisperFeatureExtractor, WhisperModel
from unseen import Scoring, print_header, print_rates, trials
from vocoders import RATE

from kouji.audio import Samples
from kouji.detection import Clip
from kouji.detection.metrics import Floats

LAYERS = 3  # The early ones know the sound, and the later ones the words.
SAMPLES = 2 * RATE
GENUINE_CLIPS, FAKE_CLIPS = 100, 60  # Of each source, to train on.

type FrontEnd = Callable[[Samples], list[Tensor]]  # Each layer's output, [1, frames, channels].


def wav2vec() -> FrontEnd:
    model = Wav2Vec2Model.from_pretrained("facebook/wav2vec2-base-960h", num_hidden_layers=LAYERS)

    def layers(samples: Samples) -> list[Tensor]:
        waveform = torch.from_numpy(samples / samples.std())[None]
        return list(model(waveform, output_hidden_states=True).hidden_states)

    return layers


def whisper() -> FrontEnd:
    extractor = WhisperFeatureExtractor.from_pretrained("openai/whisper-base")
    encoder = WhisperModel.from_pretrained("openai/whisper-base", dtype=torch.float32).encoder

    def layers(samples: Samples) -> list[Tensor]:
        """Layer by layer, since the encoder itself insists on 30 s."""
        mel = extractor(samples, sampling_rate=RATE, padding="longest", return_tensors="pt")
        gelu = torch.nn.functional.gelu
        frames = gelu(encoder.conv2(gelu(encoder.conv1(mel.input_features)))).mT
        outputs = [frames + encoder.embed_positions.weight[: frames.shape[1]]]
        for layer in encoder.layers[:LAYERS]:
            outputs.append(layer(outputs[-1], None))
        return outputs

    return layers


def probes(front_end: FrontEnd, training: dict[str, list[Clip]]) -> dict[str, Scoring]:
    """For each fold, a classifier that was fitted without its families."""

    @cache
    @torch.inference_mode()
    def features(clip: Clip) -> Floats:
        layers = torch.cat(front_end(clip.read()[:SAMPLES]))
        return torch.cat(torch.std_mean(layers, dim=1)).flatten().numpy()

    def fitted(clips: Sequence[Clip]) -> Scoring:
        regression = LogisticRegression(C=0.01, class_weight="balanced", max_iter=500)
        classifier = make_pipeline(StandardScaler(), regression)
        classifier.fit(np.stack([*map(features, clips)]), [c.trial.genuine for c in clips])
        return lambda scored: classifier.decision_function(np.stack([*map(features, scored)]))

    return {
        fold: fitted([c for name in training if name not in without for c in training[name]])
        for fold, without in FOLDS.items()
    }


def main(work: Path) -> None:
    genuine, fakes = trials(work)
    training = {
        name: spread((c for c in clips if part_of(c.trial.speaker) == "training"), count)
        for kind, count in (("genuine", GENUINE_CLIPS), ("fake", FAKE_CLIPS))
        for name, clips in listed(work, kind).items()
    }
    print_header(fakes)
    for front_end in (whisper, wav2vec):
        print_rates(front_end.__name__, probes(front_end(), training), genuine, fakes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    main(parser.parse_args().work)
