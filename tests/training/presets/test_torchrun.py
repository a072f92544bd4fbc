"""Two CPU processes under torchrun, which talk over the loopback interface only."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from kouji.corpus.prepared import PreparedData
from kouji.training.run_folder import CHECKPOINT, load_tensors
from kouji.training.settings import flatten

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}", *map(str, arguments)]
    environment = {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=300
    )


@pytest.fixture(scope="module")
def changes(tiny_swift):
    """Both of `swift`'s phases, so that its critics and Muon are shared and resumed too."""
    steps = {"phases.spectral.steps": 1, "phases.adversarial.steps": 3, "checkpoint_every": 2}
    return tiny_swift | steps | {"batch_clips": 4, "phases.adversarial.weights.wav2vec": 0}


@pytest.fixture(scope="module")
def results(prepared, tiny_changes, changes, tmp_path_factory):
    """One launch does all the jobs, since starting takes longer than any of them."""
    folder, data = tmp_path_factory.mktemp("torchrun"), PreparedData(prepared)
    # A clip's last windows must reach into padding however the batch is split.
    padded = [index for index, clip in enumerate(data.clips) if 0 < clip.frames % 16 < 15]
    dropping = "text_encoder", "durations", "prior.network", "prior.pitch"
    cases = {
        "paper": ("paper", tiny_changes["paper"], padded[:3]),
        "fastspeech2": ("fastspeech2", tiny_changes["fastspeech2"], padded[:3]),
        "swift": ("swift", changes | {f"model.{part}.dropout": 0 for part in dropping}, padded[:3]),
        "one-clip": ("paper", tiny_changes["paper"], padded[:1]),
    }
    jobs = [
        ["one_step_both_ways", prepared, folder, cases],
        ["run", prepared, folder / "whole", changes],
        ["run", prepared, folder / "killed", changes, 3],
    ]
    (folder / "jobs.json").write_text(json.dumps(jobs, default=str))
    launch = torchrun(Path(__file__).with_name("torchrun_worker.py"), folder / "jobs.json")
    assert "SIGKILL" in launch.stderr, launch.stderr
    return folder


@pytest.mark.parametrize("case", ["paper", "fastspeech2", "swift", "one-clip"])
def test_gradients_and_losses_equal_one_processs_on_the_joined_batch(results, case):
    alone = load_tensors(results / f"{case}-alone-0")
    first, second = (load_tensors(results / f"{case}-together-{rank}") for rank in range(2))
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    # After one step, Adam's first moment is a fixed multiple of the gradient.
    compared = [name for name in alone if name.startswith("losses.") or name.endswith("/exp_avg")]
    assert len(compared) > 50
    for name in compared:
        assert (first[name] - alone[name]).norm() <= 1e-3 * alone[name].norm() + 1e-7, name


def test_a_killed_run_resumes_to_what_an_unbroken_one_reaches(results, prepared, changes):
    run = results / "killed"
    assert load_tensors(run / CHECKPOINT)["step"] == 2
    written = {key: json.dumps(value).replace(":", "=") for key, value in flatten(changes)}
    options = [f"--set={key}={value}" for key, value in written.items()]
    launch = torchrun("-m", "kouji", "train", prepared, "-o", run, *options)
    assert launch.stdout.count("Finished at step 4") == 1, launch.stderr
    resumed, whole = (load_tensors(folder / CHECKPOINT) for folder in (run, results / "whole"))
    torch.testing.assert_close(resumed, whole, atol=0, rtol=0)
