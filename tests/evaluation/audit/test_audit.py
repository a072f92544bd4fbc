"""Audits of toy detectors whose weaknesses are known by construction."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile

from kouji.detection import clips_in, load_detector
from kouji.evaluation.audit import audit_detector, findings_of, write_report
from kouji.evaluation.audit.report import Report
from kouji.files import read_record

SPEAKER = "<img src=x>张三"


def pitch(samples):
    return np.abs(np.fft.rfft(samples, 16_000)).argmax()


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Genuine clips are higher and louder than fakes, and like them in length."""
    root = tmp_path_factory.mktemp("corpus")
    for folder, hertz, level in ((f"real/{SPEAKER}", 2000, 0.2), ("fake/tts", 500, 0.1)):
        (root / folder).mkdir(parents=True)
        for index in range(20):
            wave = np.sin(2 * np.pi * hertz * np.arange(3200 + 80 * index) / 16_000)
            soundfile.write(root / folder / f"{index}.wav", (level + index / 1e3) * wave, 16_000)
    return root


@pytest.fixture
def clips(corpus):
    return clips_in(corpus / "real", genuine=True) + clips_in(corpus / "fake", genuine=False)


def weaknesses(audit):
    return " ".join(finding.headline for finding in findings_of(audit) if finding.remedy)


def test_a_detector_that_listens_to_level_is_found_out(clips):
    audit = audit_detector(load_detector(np.std, threshold=0.11), clips, sweeps=["gain", "speed"])
    assert audit.summary.eer.value == audit.summary.genuine_rejected.value == 0
    rows = {row.condition: row for row in audit.sweeps.rows}
    for condition, expected in {"gain -20 dB": [0, 1, 0], "gain +10 dB": [1, 0, 0]}.items():
        effects = rows[condition].effects
        assert [effects[side].eer.value for side in ("fakes", "genuine", "both")] == expected
    assert rows["gain -20 dB"].genuine_rejected.value == 1
    assert rows["gain +10 dB"].fakes_accepted.value == 1
    assert "volume" in weaknesses(audit)
    assert "speed" not in weaknesses(audit)


def test_a_shortcut_in_the_clips_is_not_blamed_on_a_detector_that_ignores_it(clips):
    audit = audit_detector(load_detector(pitch), clips, sweeps=["gain"])
    eers = {shortcut.name: shortcut.eer.value for shortcut in audit.shortcuts}
    assert eers == {"level": 0, "duration": 0.5, "leading silence": 0.5}
    assert "Level alone" in weaknesses(audit)
    assert "volume" not in weaknesses(audit)


@pytest.mark.parametrize(
    ("function", "threshold", "words"),
    [
        (pitch, 3000, "rejects 100% of the genuine"),
        (lambda samples: -pitch(samples), None, "ranks these fakes above"),
        (lambda _: 7, None, "not shown to beat guessing"),
    ],
)
def test_broken_detectors_are_described(clips, tmp_path, function, threshold, words):
    audit = audit_detector(load_detector(function, threshold=threshold), clips, sweeps=[])
    assert words in weaknesses(audit)
    assert words in write_report(audit, tmp_path).read_text()


@pytest.mark.parametrize("fault", [lambda: np.nan, lambda: 1 / 0])
def test_a_clip_that_cannot_be_scored_is_named_and_the_rest_go_on(clips, tmp_path, fault):
    def fails_on_two(samples):
        in_a_sweep = len(samples) == 3280 and 0.1 < np.abs(samples).max() < 0.15
        return fault() if len(samples) == 3200 or in_a_sweep else samples.std()

    for name, value in (("nan.wav", np.nan), ("huge.wav", 1e30)):
        soundfile.write(tmp_path / name, np.full(800, value), 16_000, "FLOAT")
    clips = clips[:20] + clips[22:] + clips_in(tmp_path, genuine=False)
    audit = audit_detector(load_detector(fails_on_two), clips, sweeps=["gain"])
    failed = [Path(failure.file).name for failure in audit.failures]
    assert failed == ["0.wav", "huge.wav", "nan.wav", "1.wav"]
    assert all(failure.file in failure.reason for failure in audit.failures)
    assert (audit.summary.genuine_clips, audit.sweeps.unchanged.genuine_clips) == (19, 18)


def test_detect_and_audit_default_to_one_detector(kouji_command, spoken_corpus, tmp_path):
    real, fake = (spoken_corpus[0].with_name(f"{number}.wav") for number in (0, 1))
    kouji_command("audit", "--real", real, "--fake", fake, "--sweep-clips", 0, "-o", tmp_path)
    audit = json.loads((tmp_path / "report.json").read_text())["audit"]
    assert (
        audit["detector"]
        == json.loads(kouji_command("detect", real, "--format", "json")[1])["detector"]
    )


def test_a_stopped_audit_resumes_to_the_same_result(clips, tmp_path):
    calls = []

    def stops_once(samples):
        calls.append(None)
        if len(calls) == 50:
            raise KeyboardInterrupt
        return samples.std()

    def run(cache):
        detector = load_detector(stops_once)
        return audit_detector(detector, clips, cache=cache, sweeps=["telephone"], sweep_clips=10)

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "cache")
    resumed = run(tmp_path / "cache")
    assert len(calls) == 40 + 20 + 1 + 3  # Clips, swept clips, the stopped call and spot checks.
    assert resumed == run(None)
    assert resumed.sweeps.unchanged.fake_clips == 10


def test_the_command_writes_a_self_contained_report(kouji_command, corpus, tmp_path):
    (tmp_path / "<b>.wav").write_text("not audio")
    status, out, _ = kouji_command(
        *("audit", "--real", corpus / "real", "--fake", corpus / "fake", tmp_path / "<b>.wav"),
        *("--detector", "numpy:std", "--sweeps", "noise", "-o", tmp_path / "out"),
    )
    assert status == 0
    assert "1 clip was left out" in out
    page = (tmp_path / "out" / "report.html").read_text()
    assert "&lt;img src=x&gt;张三" in page
    assert SPEAKER not in page
    assert "<b>" not in page
    assert re.findall(r'(?:src|href)="(\w*)', page) == ["data"] * 3
    report = read_record(tmp_path / "out" / "report.json", Report, 1)
    assert (len(report.audit.clips), len(report.audit.failures)) == (40, 1)


def test_scores_are_joined_to_a_protocol_by_name(kouji_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trials = [(f"g{i} - - bonafide", 10 + i) for i in range(30)]
    trials += [(f"e{i} - easy spoof", -i) for i in range(60)]
    trials += [(f"h{i} - hard spoof", 50 + i) for i in range(15)]
    protocol = [f"S {line}" for line, _ in trials] + ["S unscored - - bonafide"]
    scores = [f"audio/{line.split()[0]}.flac {score}" for line, score in trials] + ["unlisted 0"]
    (tmp_path / "protocol").write_text("\n".join(protocol))
    (tmp_path / "scores").write_text("\n".join(reversed(scores)))
    _, out, _ = kouji_command("audit", "--protocol", "protocol", "--scores", "scores", "-o", ".")
    audit = json.loads((tmp_path / "report.json").read_text())["audit"]
    assert {attack["name"]: attack["eer"] for attack in audit["attacks"]} == {"easy": 0, "hard": 1}
    assert [failure["file"] for failure in audit["failures"]] == ["unscored", "unlisted"]
    assert "attack hard" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--real real", "either --real and --fake"),
        ("--real real --fake .", "as genuine and as fake"),
        ("--real real --fake gone", "cannot read gone"),
        ("--real real --fake fake --scores x", "go with --protocol"),
        ("--real real --fake fake --weights x.pth", "such as rawgat-st"),
        ("--real real --fake fake --sweeps echo", "choose from gain"),
        ("--real real --fake fake --sweep-clips -1", "cannot be -1"),
        ("--real real --fake fake --threshold nan", "finite"),
    ],
)
def test_a_mistake_is_one_line(kouji_command, corpus, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(corpus)
    common = ("--detector", "numpy:std", "-o", tmp_path)
    status, _, err = kouji_command("audit", *arguments.split(), *common)
    assert (status, err.count("\n")) == (1, 1)
    assert message in err
