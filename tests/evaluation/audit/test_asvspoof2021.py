"""Keys and scores in ASVspoof 2021's layouts, against the figures of its evaluation package."""

import json
import re

import numpy as np
import pytest

from kouji.detection.protocols import read_protocol, read_verification_scores

SUBSETS = ("eval", "progress", "hidden")


def write_track(folder, track):
    """The official archive's layout, with random scores that are best in the eval subset."""
    rng = np.random.default_rng(2021)
    files = {name: [] for name in ("CM/trial_metadata.txt", "CM/ours/score.txt")}
    files |= {name: [] for name in ("ASV/trial_metadata.txt", "ASV/ASVTorch_Kaldi/score.txt")}
    key, scores, asv_key, asv_scores = files.values()
    for number in range(1800):
        genuine, subset = number % 4 == 0, number % 3
        attack, label = ("bonafide",) * 2 if genuine else (f"A{7 + number % 13:02}", "spoof")
        name, end = (
            f"{track}_E_{number}",
            f"{'trim' if subset == 2 else 'notrim'} {SUBSETS[subset]}",
        )
        if track == "LA":
            key.append(f"LA_0009 {name} alaw ita_tx {attack} {label} {end}")
        else:
            vocoder = "bonafide" if genuine else "unknown"
            key.append(f"TEF2 {name} nocodec vcc2020 {attack} {label} {end} {vocoder} - - - -")
        scores.append(f"{name} {rng.normal(genuine * (3 - subset)):.6f}")
        claims = {"target": 3, "nontarget": 0} if genuine else {"spoof": 2 + subset / 2}
        for speaker, (claim, mean) in enumerate(claims.items()):
            asv_key.append(f"LA_000{speaker} {name} alaw ita_tx {attack} {claim} {end}")
            asv_scores.append(f"LA_000{speaker} {name} {rng.normal(mean):.6f}")
    for name, lines in files.items():
        (folder / track / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / track / name).write_text("\n".join(lines) + "\n")
    return folder / track


# The pooled EER and min t-DCF that github.com/asvspoof-challenge/2021 gives for these files.
@pytest.mark.parametrize(
    ("track", "subset", "eer", "min_tdcf"),
    [
        ("LA", None, 0.0588888889, 0.3084658804),
        ("LA", "progress", 0.1733333333, 0.4942243647),
        ("LA", "hidden", 0.3266666667, 0.838545404),
        ("DF", None, 0.0588888889, None),
    ],
)
def test_the_official_figures(kouji_command, tmp_path, track, subset, eer, min_tdcf):
    keys = write_track(tmp_path, track)
    options = ["--protocol", keys / "CM/trial_metadata.txt", "--scores", keys / "CM/ours/score.txt"]
    options += ["--asv-scores", keys / "ASV/ASVTorch_Kaldi/score.txt"] if min_tdcf else []
    options += ["--subset", subset] if subset else []
    assert kouji_command("audit", *options, "-o", tmp_path / "out")[0] == 0
    audit = json.loads((tmp_path / "out/report.json").read_text())["audit"]
    assert (len(audit["clips"]), len(audit["attacks"]), audit["failures"]) == (600, 13, [])
    assert audit["summary"]["eer"]["value"] == pytest.approx(eer, abs=1e-9)
    assert audit["summary"]["min_tdcf_2021"] == pytest.approx(min_tdcf, abs=1e-9)


def test_the_first_releases_masked_keys_read_as_the_full_ones(tmp_path):
    def read(keys):
        trials = read_protocol(keys / "CM/trial_metadata.txt")
        verifier = read_verification_scores(keys / "ASV/ASVTorch_Kaldi/score.txt")
        scores = verifier.target, verifier.nontarget, verifier.fake
        return [(trial.name, trial.genuine) for trial in trials], [list(own) for own in scores]

    keys = write_track(tmp_path, "LA")
    key = keys / "ASV/trial_metadata.txt"  # An utterance's trials may lie in different subsets.
    key.write_text(key.read_text().replace("nontarget notrim progress", "nontarget notrim eval"))
    full = read(keys)
    for file in [*keys.glob("*/trial_metadata.txt"), keys / "ASV/ASVTorch_Kaldi/score.txt"]:
        masked = re.sub(r"LA_000\d|alaw|ita_tx|A\d\d|(no)?trim", "-", file.read_text())
        file.write_text(masked.replace("hidden", "hidden_track"))
    assert read(keys) == full


def test_a_verifiers_key_that_is_elsewhere_is_asked_for(kouji_command, tmp_path):
    keys = write_track(tmp_path, "LA")
    (keys / "ASV/trial_metadata.txt").rename(tmp_path / "key.txt")
    options = ["--protocol", keys / "CM/trial_metadata.txt", "--scores", keys / "CM/ours/score.txt"]
    options += ["--asv-scores", keys / "ASV/ASVTorch_Kaldi/score.txt", "-o", tmp_path / "out"]
    status, _, err = kouji_command("audit", *options)
    assert (status, "--asv-protocol" in err) == (1, True)
    assert kouji_command("audit", *options, "--asv-protocol", tmp_path / "key.txt")[0] == 0
