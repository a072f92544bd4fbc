import numpy as np
import onnx.parser
import pytest
import torch

from kouji.detection import Scorer, load_detector
from kouji.errors import AudioError, DetectorError, FileError, OptionError


def onnx_sum(path, shape):
    graph = f"sum (float[{shape}] x) => (float y) {{ y = ReduceSum <keepdims = 0> (x) }}"
    onnx.save(onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> {graph}'), path)
    return path


@pytest.mark.parametrize(
    ("shape", "expected"), [("n", 7), ("b, n", 7), ("1, 1, n", 7), ("1, 2", 3), ("b, 5", 10)]
)
def test_an_onnx_model_gets_the_length_that_it_declares(tmp_path, shape, expected):
    assert load_detector(onnx_sum(tmp_path / "sum.onnx", shape)).score([1.0, 2.0, 4.0]) == expected


def test_unusable_onnx_files_are_refused(tmp_path):
    with pytest.raises(DetectorError, match="waveform"):
        load_detector(onnx_sum(tmp_path / "mel.onnx", "1, 80, n"))
    (tmp_path / "text.onnx").write_text("not a model")
    with pytest.raises(DetectorError, match="as an ONNX model"):
        load_detector(tmp_path / "text.onnx")


def test_a_function_is_found_in_a_module_or_a_file(tmp_path):
    (tmp_path / "mine.py").write_text("def last(samples):\n    return samples[-1]\n")
    assert load_detector(f"{tmp_path}/mine.py:last").score([1.0, 0.5]) == 0.5
    assert load_detector("numpy:sum").score([1.0, 0.5]) == 1.5
    with pytest.raises(DetectorError, match="first"):
        load_detector(f"{tmp_path}/mine.py:first")


def test_of_two_logits_the_second_is_the_score():
    logits = torch.tensor([[1.0, 2.0]], requires_grad=True)
    assert load_detector(lambda _: logits).score([0.0]) == 2


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda _: 1 / 0, "ZeroDivisionError"),
        (lambda _: np.nan, "nan"),
        (lambda _: None, "TypeError"),
        (lambda _: [1, 2, 3], "3 values"),
    ],
)
def test_a_plug_ins_fault_is_one_line(function, message):
    with pytest.raises(DetectorError, match=message):
        load_detector(function).score([0.0])


@pytest.mark.parametrize("samples", [[], [[0.1, 0.2]], [np.nan], np.int16([1000])])
def test_only_mono_floats_are_scored(samples):
    with pytest.raises(AudioError):
        load_detector(np.sum).score(samples)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(OptionError, match="aasist-l"):
        load_detector("rawnet")


def test_the_cache_notices_that_a_plug_in_has_changed(tmp_path):
    clips = np.arange(1, 11, dtype=np.float32)[:, None]
    for scale in (1, 2):
        detector = load_detector(lambda samples, scale=scale: scale * samples[0])
        scores = Scorer(detector, tmp_path / "cache").score_all(clips)
        assert scores.tolist() == (scale * clips[:, 0]).tolist()


def test_a_plug_in_that_alters_its_input_leaves_the_callers_alone():
    samples = np.ones(3, np.float32)
    load_detector(lambda heard: heard.fill(0) or 0).score(samples)
    assert samples.all()


def test_a_damaged_cache_is_named(tmp_path):
    Scorer(load_detector(np.sum), tmp_path / "cache")
    (tmp_path / "cache").write_bytes(b"spoilt" + (tmp_path / "cache").read_bytes()[6:])
    with pytest.raises(FileError, match="delete it"):
        Scorer(load_detector(np.sum), tmp_path / "cache")
