"""Try pretrained front ends on unseen.py's trials: frozen, under a linear classifier."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from material import part_of
from rounds import UNHEARD, listed
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sources import spread
from torch import Tensor
from transformers import Wav2Vec2Model, WhisperFeatureExtractor, WhisperModel
from unseen import Scoring, print_header, print_rates, trials
from vocoders import RATE

from kouji.audio import Samples, resample
from kouji.detection import Clip
from kouji.detection.metrics import Floats

LAYERS = 3  # The early ones know the sound, and the later ones the words.
SAMPLES = 2 * RATE
GENUINE_CLIPS, FAKE_CLIPS = 50, 30  # Of each source, to train on.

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


def probe(front_end: FrontEnd, training: Sequence[Clip]) -> Scoring:
    @torch.inference_mode()
    def features(clip: Clip) -> Floats:
        layers = torch.cat(front_end(clip.read()[:SAMPLES]))
        return torch.cat(torch.std_mean(layers, dim=1)).flatten().numpy()

    regression = LogisticRegression(alpha=100, class_weight="balanced", max_iter=500)
    classifier = make_pipeline(StandardScaler(), regression)
    classifier.fit(np.stack([*map(features, training)]), [c.trial.genuine for c in training])
    return lambda clips: classifier.decision_function(np.stack([*map(features, clips)]))


def without_upper_band(front_end: FrontEnd) -> FrontEnd:
    return lambda samples: front_end(resample(resample(samples, RATE, 8000), 8000, RATE))


def main(work: Path) -> None:
    genuine, fakes = trials(work)
    training = [
        clip
        for kind, count in (("genuine", GENUINE_CLIPS), ("fake", FAKE_CLIPS))
        for name, clips in listed(work, kind).items()
        if name not in UNHEARD
        for clip in spread((c for c in clips if part_of(c.trial.speaker) == "training"), count)
    ]
    print_header(fakes)
    for name, front_end in (
        ("Whisper base", whisper()),
        ("Whisper base, up to 4 kHz", without_upper_band(whisper())),
        ("wav2vec 2.0 base", wav2vec()),
    ):
        print_rates(name, probe(front_end, training), genuine, fakes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    main(parser.parse_args().work)
