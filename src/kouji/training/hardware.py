"""Where to train, and at what precision."""

import ctypes
import platform
from functools import cache

import torch

from kouji.errors import TrainingError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def best_device(process: int = 0, name: str | None = None) -> torch.device:
    """The device of that `name`; or else the GPU of this machine's nth process, or the CPU."""
    if name is not None and name != "cuda":
        try:
            return torch.empty(0, device=name).device
        except (RuntimeError, AssertionError) as error:
            raise TrainingError(f"there is no device {name!r}; try cpu, cuda or mps") from error
    if not torch.cuda.is_available():
        if name:
            raise TrainingError("this machine, or this build of torch, has no CUDA")
        return torch.device("cpu")
    if process >= torch.cuda.device_count():
        raise TrainingError(f"start one process for each of the {torch.cuda.device_count()} GPUs")
    return torch.device("cuda", process)


@cache
def has_fast_bfloat16(device: torch.device) -> bool:
    """Elsewhere bfloat16 is emulated, and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type != "cpu":
        return False
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


def tune_process() -> None:
    """Remove two costs that can halve a CPU's speed: denormal numbers, and page faults."""
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # By default each large tensor is mapped afresh and handed back when freed.
        ctypes.CDLL(None).mallopt(_M_MMAP_MAX, 0)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
