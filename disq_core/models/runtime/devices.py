"""Where a model runs."""

from pathlib import Path
from typing import Any

import psutil
import torch

from disq_core.errors import DisqError

# The rest of a GPU's memory is for the batches.
_WEIGHTS_SHARE = 0.85
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def choose_device(name: str | None = None) -> str:
    """The named device if it is present; with no name or "auto", CUDA, then MPS, then the CPU."""
    present = _present_devices()
    wanted = (name or "auto").strip().lower()
    if wanted == "auto":
        return present[0]
    if wanted not in present:
        raise DisqError(
            f"PyTorch finds no device {name!r} on this machine. Choose from "
            f"{', '.join(present)}, or name none to have the best one chosen."
        )
    return wanted


def choose_dtype(device: str) -> torch.dtype:
    """For a generative model. Float16 is never used, as it overflows in T5 and others."""
    if device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.bfloat16
    return torch.float32


def place(name: str, size: int, device: str) -> dict[str, Any]:
    """The options of `from_pretrained` that put `size` bytes of weights on `device`.

    On "cuda" with no number, what is too big for one GPU is spread over all, then main memory.
    """
    room = free_memory(device)
    if size <= room:
        return {"device_map": device}
    if device == "cuda":
        rooms: dict[int | str, int] = {
            number: free_memory(f"cuda:{number}") for number in range(torch.cuda.device_count())
        }
        rooms["cpu"] = free_memory("cpu")
        room = sum(rooms.values())
        if size <= room:
            return {"device_map": "auto", "max_memory": rooms}
    # Checked beforehand, because Linux ends a process that takes too much with no word of why.
    raise DisqError(
        f"The model {name!r} needs {size / 1e9:.1f} GB of memory, and {device} has "
        f"{room / 1e9:.1f} GB free. Choose a smaller model, or serve it and give its endpoint."
    )


def free_memory(device: str) -> int:
    if device.startswith("cuda"):
        # What torch keeps from an earlier model would count as taken.
        torch.cuda.empty_cache()
        return int(torch.cuda.mem_get_info(device)[0] * _WEIGHTS_SHARE)
    free = psutil.virtual_memory().available
    try:
        return min(free, int(_CONTAINER_LIMIT.read_text()))
    except (OSError, ValueError):
        return free


def _present_devices() -> list[str]:
    devices = []
    if torch.cuda.is_available():
        devices += ["cuda", *(f"cuda:{number}" for number in range(torch.cuda.device_count()))]
    if torch.backends.mps.is_available():
        devices.append("mps")
    return [*devices, "cpu"]
