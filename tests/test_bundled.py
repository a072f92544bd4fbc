"""What is promised of the bundled model."""

from functools import partial
from itertools import combinations

import numpy as np
import parselmouth
import pytest

import kouji
from kouji.audio import ANALYSIS_RATE
from kouji.evaluation.measures.identity import SpeakerEncoder, unit
from kouji.synthesis.model_folder import BUNDLED, TRAINABLE
from kouji.training.run_folder import load_trained

# Recorded for synthesis, or released by an open synthesiser's makers as their own stock voice.
MAY_SHIP_ALONE = {"SSB0139", "cosyvoice"}
VOICES = kouji.Synthesizer().description.voices


def test_each_voice_may_ship_alone_or_is_a_broad_blend():
    for voice in VOICES:
        blended = len(voice.speakers) >= 3 and max(voice.speakers.values()) <= 0.4
        assert blended or voice.speakers.keys() <= MAY_SHIP_ALONE, voice.name


def test_the_blends_cannot_be_solved_for_any_other_speakers_embedding():
    speakers = sorted({speaker for voice in VOICES for speaker in voice.speakers})
    shares = np.array([[voice.speakers.get(name, 0) for name in speakers] for voice in VOICES])
    recoverable = np.diag(np.linalg.pinv(shares) @ shares)  # 1 where a speaker can be isolated
    assert {s for s, r in zip(speakers, recoverable, strict=True) if r > 0.7} <= MAY_SHIP_ALONE


def test_the_trainable_weights_hold_only_the_voices_embeddings():
    table = load_trained(BUNDLED / TRAINABLE).model.speakers.weight.detach()
    np.testing.assert_allclose(table, [voice.embedding for voice in VOICES], atol=1e-3)


def test_six_voices_differ_clearly_and_two_are_high():
    assert len(VOICES) >= 6
    assert sum(voice.pitch_hz > 175 for voice in VOICES) >= 2
    synthesizer, encoder = kouji.Synthesizer(), SpeakerEncoder()
    texts = (
        "河对岸有一片绿色的竹林。弟弟把房间收拾得干干净净。",
        "雪停了，整个村庄一片洁白。晚上记得关灯。",
    )
    speak = partial(synthesizer.speak, seed=0, sample_rate=ANALYSIS_RATE)
    prints = np.array([[encoder.embed(speak(t, v.name).samples) for t in texts] for v in VOICES])
    assert (prints[:, 0] @ prints[:, 1].T).argmax(axis=1).tolist() == list(range(len(VOICES)))
    assert max(unit(a) @ unit(b) for a, b in combinations(prints.mean(axis=1), 2)) < 0.9


@pytest.mark.parametrize("voice", VOICES, ids=lambda voice: voice.name)
def test_erhua_colours_its_syllable_and_is_not_another(voice, synthesizer):
    def ending(text):
        """The seconds from 花 to the end, and the third formant late in them."""
        speech = synthesizer.speak(text, voice.name, seed=0)
        start, end = speech.timings[6].start_seconds, speech.timings[-1].end_seconds
        sound = parselmouth.Sound(speech.samples.astype(float), speech.sample_rate)
        formants = sound.to_formant_burg(maximum_formant=5500 if voice.pitch_hz > 175 else 5000)
        late = start + np.linspace(0.6, 0.85, 6) * (end - start)
        return end - start, np.nanmedian([formants.get_value_at_time(3, time) for time in late])

    plain_seconds, plain_hertz = ending("门口有一朵小花。")
    seconds, hertz = ending("门口有一朵小花儿。")
    assert hertz < plain_hertz - 400
    assert seconds < 1.6 * plain_seconds
