import json

import numpy as np
import pytest
import soundfile

import kouji
from kouji.audio import active_rms
from kouji.corpus.layouts import read_corpus
from kouji.detection import Estimate, load_detector
from kouji.evaluation.paper.experiments import Protocol, reproduce
from kouji.evaluation.paper.results import verdict


class HearsNothing:
    def transcribe(self, clips):
        return [""] * len(clips)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(1, 3, "holds"), (-1, 3, "undecided"), (-3, -1, "does not hold"), (0, 0, "does not hold")],
)
def test_a_claim_is_decided_only_when_its_interval_is(low, high, expected):
    assert verdict(Estimate((low + high) / 2, low, high)) == expected


def test_a_detector_that_trusts_quiet_speech_is_found_out(spoken_corpus, tmp_path):
    def quietness(samples):
        return round(-np.log10(active_rms(samples)))

    models = dict.fromkeys(["with loss", "without loss", "baseline"], kouji.Synthesizer())
    protocol = Protocol(lines=3, comparison_clips=4, screened=2)
    judges = load_detector(quietness), HearsNothing()
    result = reproduce(spoken_corpus[0], models, *judges, tmp_path, protocol)

    assert [row.clips for row in result.rows] == [6] * 6 + [4, 4] + [6] * 3
    # Levels are matched everywhere else, so that is all chance.
    assert [row.eer.value for row in result.rows[:-1]] == [0.5] * 9 + [1.0]
    verdicts = {finding.claim.statement: finding.verdict for finding in result.findings}
    assert verdicts["Quieter speech raises the EER"] == "holds"
    assert verdicts["A larger noise scale lengthens speech"] == "does not hold"
    assert result.untested == ["The wav2vec 2.0 loss improves speaker identity"]
    assert "| 34.8% |" in (tmp_path / "report.md").read_text("utf-8")
    assert len(json.loads((tmp_path / "results.json").read_text("utf-8"))["rows"]) == 11


def test_a_submission_is_each_line_in_each_voice(tmp_path, kouji_command):
    (tmp_path / "lines.txt").write_text("你好。\n\n我们明天见。\n第三句。", "utf-16")
    options = "--sentences", tmp_path / "lines.txt", "--speakers", 2, "--polyphones", "paper"
    assert kouji_command("reproduce", "--submission", *options, "-o", tmp_path / "out")[0] == 0
    clips = read_corpus(tmp_path / "out/clips.tsv")
    assert [clip.speaker for clip in clips[::3]] == kouji.Synthesizer().voices[:2]
    assert len({clip.audio for clip in clips}) == 6
    assert all(soundfile.info(clip.audio).duration > 0.3 for clip in clips)
