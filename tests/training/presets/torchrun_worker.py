"""What each process does in test_torchrun.py: `torchrun_worker.py JOBS.json`."""

import json
import os
import signal
import sys
from pathlib import Path
from unittest.mock import patch

import torch

from kouji.corpus.prepared import PreparedData
from kouji.training.batches import collate
from kouji.training.loop import train
from kouji.training.process_group import ProcessGroup, join_group
from kouji.training.run_folder import save_tensors
from kouji.training.settings import load_settings
from kouji.training.trainer import Trainer


def one_step_both_ways(data, output, cases):
    """Store the state after a step by the group, and by one process on the joined batch."""
    everyone = join_group()
    with (
        # Processes draw different noise, and bfloat16 would round differently in each.
        patch("torch.randn_like", lambda like: torch.full_like(like, 0.5)),
        patch("torch.rand_like", lambda like: torch.full_like(like, 0.5)),
        patch("kouji.training.trainer.has_fast_bfloat16", lambda _: False),
    ):
        for name, (preset, changes, clips) in cases.items():
            for kind, group in [("together", everyone), ("alone", ProcessGroup(everyone.device))]:
                trainer = Trainer(load_settings(preset, changes=changes), 2, group)
                prepared = PreparedData(data, trainer.settings.model.audio)
                own = group.share(clips)
                batch = collate([prepared[clip] for clip in own or clips], group.device)
                losses = trainer.take_step(batch, idle=not own)
                state = {f"losses.{loss}": torch.tensor(value) for loss, value in losses.items()}
                save_tensors(
                    Path(output, f"{name}-{kind}-{everyone.rank}"), state | trainer.state_dict()
                )


def run(data, output, changes, fatal_step=None):
    take_step = Trainer.take_step

    def mortal(self, *arguments):
        if self.step == fatal_step and self.group.rank == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        return take_step(self, *arguments)

    with patch.object(Trainer, "take_step", mortal):
        train(data, output, load_settings("swift", changes=changes))


if __name__ == "__main__":
    for job, *arguments in json.loads(Path(sys.argv[1]).read_text()):
        {"one_step_both_ways": one_step_both_ways, "run": run}[job](*arguments)
