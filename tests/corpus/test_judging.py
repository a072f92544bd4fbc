import re

import numpy as np
import pytest
import soundfile

from kouji.audio import ANALYSIS_RATE, resample
from kouji.audio.conditions import add_noise
from kouji.audio.transmission import mp3, transmit
from kouji.corpus.preparation import prepare
from kouji.corpus.sound import clipped_share, signal_to_noise
from kouji.errors import CorpusError


def noisy(samples):
    return add_noise(samples, 0, np.random.default_rng(0))


def clipped(samples):
    """Driven 14 dB too hard, then turned down."""
    return np.clip(5 * samples / abs(samples).max(), -1, 1) / 3


def manifest(folder, texts, clips):
    for number, samples in enumerate(clips):
        soundfile.write(folder / f"{number}.wav", samples, ANALYSIS_RATE)
    rows = [f"{number}.wav\t{text}" for number, text in enumerate(texts)]
    (folder / "clips.tsv").write_text("\n".join(["path\ttext", *rows]), "utf-8")
    return folder / "clips.tsv"


@pytest.mark.parametrize("ratio", [0, 10, 20])
def test_a_known_noise_is_measured_even_in_a_padded_clip(sentences, ratio):
    samples = np.pad(add_noise(sentences[0].samples, ratio, np.random.default_rng(0)), 16000)
    assert signal_to_noise(samples, ANALYSIS_RATE) == pytest.approx(ratio, abs=2.5)


def test_clipping_is_seen_after_resampling_and_a_codec(sentences):
    wide = resample(sentences[0].samples, ANALYSIS_RATE, 44100)
    samples = transmit(resample(clipped(wide), 44100, ANALYSIS_RATE), ANALYSIS_RATE, mp3(64))
    truth = np.mean(abs(wide) > abs(wide).max() / 5)
    assert clipped_share(samples, ANALYSIS_RATE) == pytest.approx(truth, rel=0.4)
    assert {clipped_share(sentence.samples, ANALYSIS_RATE) for sentence in sentences} == {0}


def test_a_clean_corpus_is_kept_whole(prepared):
    assert len((prepared / "left_out.tsv").read_text("utf-8").splitlines()) == 1


@pytest.mark.parametrize(
    ("spoil", "cause", "check"), [(noisy, "too noisy", "noisy"), (clipped, "clipped", "clipped")]
)
def test_bad_sound_is_refused_unless_it_is_asked_for(sentences, tmp_path, spoil, cause, check):
    texts, clips = zip(*sentences[:4], strict=True)
    corpus = manifest(tmp_path, texts, map(spoil, clips))
    with pytest.raises(CorpusError, match=f"4 of 4 clips are {cause}; .* --keep {check}"):
        prepare(corpus, tmp_path / "data")
    assert not (tmp_path / "data/data.json").exists()
    assert "Not prepared" in (tmp_path / "data/report.html").read_text("utf-8")
    assert len(prepare(corpus, tmp_path / "data", keep=[check, "mismatched"]).clips) == 4


def test_texts_shifted_by_a_row_are_refused_with_the_place(sentences, tmp_path):
    texts, clips = zip(*sentences[:8], strict=True)
    corpus = manifest(tmp_path, [*texts[:2], *texts[3:]], clips)
    with pytest.raises(CorpusError, match=r"shifted: from .*tsv:5, 4 clips .* one row above"):
        prepare(corpus, tmp_path / "data")


def test_a_few_bad_clips_are_left_out_and_can_be_played(sentences, tmp_path):
    texts, clips = map(list, zip(*sentences[:16], strict=True))
    texts[1], clips[2], clips[3] = (
        "<b>错了</b>，完全是另一句话。",
        noisy(clips[2]),
        clipped(clips[3]),
    )
    clips[4] = np.concatenate([clips[4], clips[5][:24000], clips[6]])
    texts[4] += texts[6]
    done = prepare(manifest(tmp_path, texts, clips), tmp_path / "data")
    causes = {verdict.recording.audio.stem: verdict.cause for verdict in done.left_out}
    assert causes == {"1": "mismatched", "2": "noisy", "3": "clipped", "4": "mismatched"}
    page = (tmp_path / "data/report.html").read_text("utf-8")
    assert "Kept: 12 of 16 clips" in page
    assert len(re.findall('<audio [^>]*src="data:audio/flac', page)) == 4 + 10
    assert "&lt;b&gt;错了" in page
