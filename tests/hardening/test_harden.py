import csv
import json
import shutil
from unittest.mock import patch

import numpy as np
import pytest
import torch

from kouji.audio import read_audio
from kouji.corpus.cache import ClipCache
from kouji.detection import load_detector
from kouji.detection.loading import BUNDLED_FOLDER
from kouji.detection.networks import PUBLISHED_NETWORKS
from kouji.detection.stored import (
    FORMAT_VERSION,
    Calibration,
    DetectorDescription,
    StoredDetector,
    read_stored,
)
from kouji.errors import FileError, OptionError
from kouji.hardening import Settings, clips_of_source, harden
from kouji.hardening.batches import Pairs, cached
from kouji.hardening.fitting import fit
from kouji.models.detectors import SpectralConfig

BRIEF = ("--steps", 2, "--batch-clips", 2, "--sweep-clips", 0)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, write_speakers):
    """The fakes have a robot's flutter and, as a trap, are quieter."""

    def robot(speech):
        return speech * np.sign(np.sin(np.arange(len(speech)) / 40)) / 10

    folder = tmp_path_factory.mktemp("speech")
    return write_speakers(folder, real=np.copy, fake=robot)


@pytest.fixture(scope="module")
def clips(corpus):
    genuine = clips_of_source(corpus / "real", genuine=True)
    return genuine + clips_of_source(corpus / "fake", genuine=False)


@pytest.fixture(scope="module")
def hardened(clips, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "mine"
    settings = Settings(steps=40, batch_clips=4)
    return folder, harden(clips, folder, "new", settings=settings, sweep_clips=0)


def test_a_new_network_learns_the_real_difference_and_not_the_level(hardened):
    folder, outcome = hardened
    assert outcome.before is None
    assert outcome.after.summary.eer.value == 0
    detector = load_detector(folder)
    for clip in outcome.after.clips:
        samples = read_audio(clip.name)
        assert detector.score(samples) == pytest.approx(clip.score)
        swapped = samples / 10 if clip.genuine else samples * 10
        assert (detector.score(swapped) > detector.threshold) == clip.genuine


def test_resumed_equals_uninterrupted(clips, tmp_path):
    options = {"settings": Settings(steps=3, batch_clips=2), "sweep_clips": 0}
    harden(clips, tmp_path / "whole/run", "new", **options)
    stops = [harden(clips, tmp_path / "run", "new", minutes=1e-9, **options) for _ in range(3)]
    assert [(stop.step, bool(stop.after)) for stop in stops] == [(1, False), (2, False), (3, True)]
    for name in ("weights.safetensors", "detector.json"):
        assert (tmp_path / "run" / name).read_bytes() == (
            tmp_path / "whole/run" / name
        ).read_bytes()


def test_a_run_begun_when_new_meant_the_spectral_network_resumes_with_it(clips, tmp_path):
    spectral = SpectralConfig(bins=128, floor=40, upper_floor=40, width=32)
    options = {"settings": Settings(steps=2, batch_clips=2), "sweep_clips": 0}
    with patch("kouji.hardening.running.NEW_NETWORK", spectral):
        assert harden(clips, tmp_path, "new", minutes=1e-9, **options).step == 1
    plan = json.loads((tmp_path / "plan.json").read_text())
    del plan["new_network"]
    (tmp_path / "plan.json").write_text(json.dumps(plan | {"format_version": 1}))
    assert harden(clips, tmp_path, "new", **options).step == 2
    assert read_stored(tmp_path).description.network == spectral


def test_a_finished_run_without_its_work_folder_is_not_passed_off_as_a_new_one(
    kouji_command, corpus, tmp_path, caplog
):
    command = ("harden", "--real", corpus / "real", "--fake", corpus / "fake", "-o", tmp_path)
    assert kouji_command(*command, *BRIEF, "--detector", "new")[0] == 0
    shutil.rmtree(tmp_path / "work")
    (tmp_path / "work").mkdir()
    status, _, err = kouji_command(*command, *BRIEF, "--detector", "new", "--seed", 1)
    assert (status, "seed = 0" in err) == (1, True)
    status, _, err = kouji_command(*command, *BRIEF, "--detector", "new")
    assert (status, "only auditing it" in caplog.text) == (0, True)
    (tmp_path / "plan.json").unlink()
    status, _, err = kouji_command(*command, *BRIEF, "--detector", "new")
    assert (status, "give its folder as --detector" in err) == (1, True)


def test_a_users_folder_that_has_a_work_folder_is_left_alone(clips, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/notes.txt").write_text("mine")
    with pytest.raises(FileError, match="not a run"):
        harden(clips, tmp_path, "new")
    assert len(list(tmp_path.rglob("*"))) == 2


def speakers_of(folder, part):
    with (folder / "split.tsv").open(encoding="utf-8-sig") as table:
        return {r["speaker"] for r in csv.DictReader(table, delimiter="\t") if r["part"] == part}


def test_no_later_round_tests_on_a_speaker_of_an_earlier_one(clips, hardened, tmp_path):
    first = hardened[0]
    trained = speakers_of(first, "training")
    # The second round lacks a speaker, whom the third must still know as trained on.
    fewer = [clip for clip in clips if clip.trial.speaker != min(trained)]
    options = {"sweep_clips": 0, "settings": Settings(steps=1, batch_clips=2, seed=1)}
    harden(fewer, tmp_path / "second", first, **options)
    assert speakers_of(tmp_path / "second", "test") == speakers_of(first, "test")
    with pytest.raises(OptionError, match="having been one for training"):
        settings = Settings(test_speakers=(min(trained),))
        harden(clips, tmp_path / "third", tmp_path / "second", settings=settings)


def test_hardening_the_bundled_detector_trains_each_of_its_networks(clips, tmp_path):
    harden(clips, tmp_path, settings=Settings(steps=1, batch_clips=2), sweep_clips=0)
    before, after = (read_stored(folder).network for folder in (BUNDLED_FOLDER, tmp_path))
    assert len(after) == 2
    for old, new in zip(before, after, strict=True):
        assert not torch.equal(old.output.weight, new.output.weight)


def test_a_network_without_convolutions_can_be_fitted(clips, tmp_path):
    cache, network = ClipCache(tmp_path), torch.nn.Linear(100, 2)
    pairs, before = Pairs([cached(clip, cache) for clip in clips], cache, 100), network.bias.clone()
    settings = Settings(steps=2, batch_clips=2, rate=0.01)
    assert fit(network, pairs, settings, tmp_path / "checkpoint", float("inf")) == 2
    assert not torch.equal(network.bias.cpu(), before)


def test_the_command_hardens_again_and_accounts_for_every_clip(
    kouji_command, corpus, hardened, tmp_path
):
    shutil.copytree(corpus, tmp_path, dirs_exist_ok=True)
    shutil.copy(tmp_path / "fake/a/0.wav", tmp_path / "fake/b/copy.wav")
    rows = [f"real/{s}/{n}.wav,{s},{s if n else '同'}句{n}" for s in "abcdef" for n in range(4)]
    (tmp_path / "real.csv").write_text(
        "\n".join(["path,speaker,text", *rows, "gone.wav,a,无"]), "gbk"
    )
    output = tmp_path / "out"
    command = ("harden", "--real", tmp_path / "real.csv", "--fake", tmp_path / "fake", "-o", output)
    status, out, _ = kouji_command(*command, *BRIEF, "--detector", hardened[0])
    assert status == 0
    assert all(words in out for words in ("Before", "After", "24 clips name no text"))
    assert (output / "before/report.html").exists()
    with (output / "split.tsv").open(encoding="utf-8-sig") as table:
        fates = list(csv.DictReader(table, delimiter="\t"))
    assert len(fates) == 50
    reasons = " ".join(row["reason"] for row in fates if row["part"] == "left out")
    assert all(cause in reasons for cause in ("a copy of", "No such file", "its text belongs"))
    audited = json.loads((output / "after/report.json").read_text())["audit"]["clips"]
    assert {c["name"] for c in audited} == {row["file"] for row in fates if row["part"] == "test"}

    _, out, _ = kouji_command("detect", corpus / "real/a", "--detector", output, "--format", "json")
    assert json.loads(out)["detector"] == "out"
    for change, cause in (
        ("--seed 1 --detector " + str(hardened[0]), "seed = 0"),
        ("--detector new", "another"),
    ):
        status, _, err = kouji_command(*command, *BRIEF, *change.split())
        assert (status, cause in err.splitlines()[-1]) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--real real", "either --real and --fake"),
        ("--real real --fake real", "genuine and fake"),
        ("--real real --fake gone", "cannot read"),
        ("--real real --fake fake/a/0.wav", "no fake clip is left"),
        ("--real real --fake fake --steps 0", "steps must be"),
        ("--real real --fake fake --batch-clips 3", "even number"),
        ("--real real --fake fake --rate nan", "rate must be"),
        ("--real real --fake fake --minutes 0", "minutes must be"),
        ("--real real --fake fake --max-rejected 5", "a share"),
        ("--real real --fake fake --test-speakers nobody", "nobody"),
        ("--real real --fake fake --detector numpy:std", "cannot harden"),
        ("--real real --fake fake --detector real", "no finished detector"),
        ("--real real --fake fake --weights x.pth", "published detectors"),
        ("--real real --fake fake -o real", "not a run"),
        ("--real real --fake fake --subset eval", "go with --protocol"),
    ],
)
def test_bad_input_is_one_line(kouji_command, corpus, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(corpus)
    output = () if " -o " in arguments else ("-o", tmp_path)
    start = () if "--detector" in arguments else ("--detector", "new")
    status, _, err = kouji_command("harden", *arguments.split(), *output, *start)
    assert (status, err.count("\n")) == (1, 1)
    assert cause in err


def test_a_published_network_is_stored_with_its_calibration(tmp_path):
    config = PUBLISHED_NETWORKS["aasist-l"]
    network, samples = config.build().eval(), torch.randn(64_600) / 10
    calibration = Calibration(scale=3, offset=-1, threshold=0.5)
    description = DetectorDescription(FORMAT_VERSION, "mine", config, "anything", calibration, "")
    StoredDetector(description, network).write(tmp_path)
    with torch.inference_mode():
        fake, genuine = network(samples[None])[0].tolist()
    loaded = load_detector(tmp_path)
    assert loaded.score(samples.numpy()) == pytest.approx(3 * (genuine - fake) - 1, abs=1e-3)
    assert (loaded.threshold, loaded.input_samples) == (0.5, 64_600)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 2', '"format_version": 3', "later Kouji"),
        ('"width": ', '"width": 1', "do not fit"),
        ('"harmonic"', '"other"', "other"),
        ('"scale": ', '"scale": -', "damaged"),
    ],
)
def test_a_damaged_detector_is_refused(hardened, tmp_path, old, new, cause):
    shutil.copy(hardened[0] / "weights.safetensors", tmp_path)
    text = (hardened[0] / "detector.json").read_text()
    (tmp_path / "detector.json").write_text(text.replace(old, new))
    with pytest.raises(FileError, match=cause):
        load_detector(tmp_path)
