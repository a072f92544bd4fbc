"""The processes that train one run together under torchrun. Usually there is only one."""

import atexit
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, distributed

from kouji.errors import KoujiError
from kouji.training.hardware import best_device


def is_leader() -> bool:
    """Whether this is the process that writes the run and talks to the user."""
    return os.environ.get("RANK", "0") == "0"


class ProcessGroup(NamedTuple):
    """Every process must make the same calls in the same order, since most wait for the others."""

    device: torch.device
    rank: int = 0
    size: int = 1

    def share(self, clips: Sequence[int]) -> list[int]:
        """This process's part of a batch, which is empty if there are too few clips to go round."""
        return list(clips[self.rank :: self.size])

    def total(self, own: Tensor) -> Tensor:
        """The sum over all processes, without gradient."""
        if self.size == 1:
            return own.detach()
        total = own.detach().clone()
        distributed.all_reduce(total)
        return total

    def anyone(self, holds: bool) -> bool:
        return bool(self.total(torch.tensor(int(holds), device=self.device)))

    def sum_gradients(self, parameters: Sequence[Tensor]) -> None:
        """Done by hand, as DistributedDataParallel expects every weight to train at every step."""
        if self.size > 1:
            gradients = [p.grad for p in parameters if p.grad is not None]
            joined = torch.cat([gradient.flatten() for gradient in gradients])
            distributed.all_reduce(joined)
            sums = joined.split([gradient.numel() for gradient in gradients])
            for gradient, total in zip(gradients, sums, strict=True):
                gradient.copy_(total.view_as(gradient))

    def from_leader[Result](self, action: Callable[[], Result]) -> Result:
        """Let the first process alone act, and give its result or its error to all."""
        if self.size == 1:
            return action()
        outcome: list[Any] = [None]
        if self.rank == 0:
            try:
                outcome = [action()]
            except KoujiError as error:
                outcome = [error]
        distributed.broadcast_object_list(outcome)
        if isinstance(outcome[0], KoujiError):
            raise outcome[0]
        return outcome[0]


def join_group(device_name: str | None = None) -> ProcessGroup:
    """Meet the other processes that torchrun started, if it started this one."""
    device = best_device(int(os.environ.get("LOCAL_RANK", 0)), device_name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if os.environ.get("WORLD_SIZE", "1") == "1":
        return ProcessGroup(device)
    # Once in a process's life: a second meeting would find the first one's addresses, and hang.
    if not distributed.is_initialized():
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        atexit.register(distributed.destroy_process_group)
    return ProcessGroup(device, distributed.get_rank(), distributed.get_world_size())
