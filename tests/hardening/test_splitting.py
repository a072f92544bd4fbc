from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kouji.detection.protocols import Trial
from kouji.errors import DetectorError, OptionError
from kouji.hardening import Settings
from kouji.hardening.history import Fate
from kouji.hardening.splitting import SHARES, earlier_parts, split_trials


def trials_of(speakers, texts, attack=""):
    return [
        Trial(f"{attack}/{speaker}/{text}", not attack, speaker, attack, text.format(speaker))
        for speaker in speakers
        for text in texts
    ]


def parts_by(key, trials, parts):
    found = {}
    for trial, part in zip(trials, parts, strict=True):
        if part:
            found.setdefault(key(trial), set()).add(part)
    return found


@settings(max_examples=25)
@given(st.integers(3, 12), st.integers(0, 10), st.integers(0, 1000))
def test_no_speaker_or_text_is_in_two_parts(speakers, shared_texts, seed):
    names = [f"s{number}" for number in range(speakers)]
    texts = ["own {} a", "own {} b", *(f"shared {number}" for number in range(shared_texts))]
    # The fakes say the same sentences, punctuated and cased in another way.
    trials = trials_of(names, texts) + trials_of(names, [f"{t.upper()}。" for t in texts], "tts")
    split = split_trials(trials, Settings(seed=seed))
    for key in (lambda trial: trial.speaker, lambda trial: trial.text.lower().strip("。")):
        assert all(len(parts) == 1 for parts in parts_by(key, trials, split.parts).values())
    assert all(part for trial, part in zip(trials, split.parts, strict=True) if "own" in trial.text)
    assert not split.warnings


@settings(max_examples=25)
@given(st.integers(0, 1000), st.sampled_from(["speaker", "text", "audio", "file"]))
def test_what_an_earlier_round_learnt_from_is_not_held_out(seed, clue):
    names = [f"s{number}" for number in range(12)]
    voices = names if clue == "speaker" else ["one voice"]
    texts = [f"{{}} {number}" for number in range(40 // len(voices))]
    trials = trials_of(voices, texts) + trials_of(voices, [f"{t} again" for t in texts], "tts")
    clips = [Fate(t.name, speaker=t.speaker, text=t.text, audio=f"#{t.name}") for t in trials]
    first = split_trials(trials, Settings()).parts
    history = [
        Fate(**{clue: getattr(clip, clue)}, part=part)
        for clip, part in zip(clips, first, strict=True)
    ]
    assert split_trials(trials, Settings(seed=seed), earlier_parts(history, clips)).parts == first


def test_the_parts_get_their_shares_of_every_generator():
    trials = trials_of([f"s{number}" for number in range(40)], ["{} a", "{} b"])
    for attack in "xy":
        trials += trials_of([f"{attack}{number}" for number in range(20)], ["{} a"], attack)
    parts = split_trials(trials, Settings()).parts
    for attack in ("", "x", "y"):
        own = [part for trial, part in zip(trials, parts, strict=True) if trial.attack == attack]
        shares = {part: count / len(own) for part, count in Counter(own).items()}
        assert shares == pytest.approx(SHARES, abs=0.051)


def test_speakers_who_all_read_one_script_still_fill_every_part():
    texts = [f"line {number}" for number in range(20)]
    trials = trials_of("abcdef", texts) + trials_of("abcdef", texts, "tts")
    kept = parts_by(lambda trial: trial.text, trials, split_trials(trials, Settings()).parts)
    assert len(kept) == 20
    assert set().union(*kept.values()) == set(SHARES)


def test_named_speakers_alone_are_held_out():
    trials = trials_of("abcdefghijklmnop", ["{}"]) + trials_of("abcdefghijklmnop", ["{}"], "tts")
    split = split_trials(trials, Settings(calibration_speakers=("c",), test_speakers=("a",)))
    found = parts_by(lambda trial: trial.speaker, trials, split.parts)
    held_out = {speaker: parts for speaker, parts in found.items() if parts != {"training"}}
    assert held_out == {"a": {"test"}, "c": {"calibration"}}
    with pytest.raises(OptionError, match="speaker 'z'"):
        split_trials(trials, Settings(test_speakers=("z",)))


def test_a_source_with_one_voice_and_no_texts_is_split_by_clip_with_warnings():
    trials = trials_of("abcd", ["{} a"]) + trials_of(["voice"], [""] * 20, "tts")
    split = split_trials(trials, Settings())
    assert Counter(split.parts[4:]) == {"training": 14, "calibration": 3, "test": 3}
    assert "20 clips of tts name no speaker, or fewer than three" in split.warnings[0]
    assert "20 clips name no text" in split.warnings[1]


def test_one_sentence_cannot_be_shared_out():
    with pytest.raises(DetectorError, match="clip is left for calibration"):
        split_trials(trials_of("abc", ["same"]) + trials_of("abc", ["same"], "tts"), Settings())
