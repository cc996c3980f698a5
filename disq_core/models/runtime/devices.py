"""Where a model runs."""

import os
import subprocess
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import psutil
import torch

from disq_core.errors import DisqError
from disq_core.models.contract import Progress
from disq_core.models.runtime.batching import is_out_of_memory

# The rest of a GPU's memory is for the batches.
_WEIGHTS_SHARE = 0.85
_OLDER_BUILDS = "https://download.pytorch.org/whl/cu126"
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


@dataclass(frozen=True)
class Placing:
    """How a model is to be loaded. Without `spill`, it must fit on the GPU whole.

    `warnings` go with every model that is placed so.
    """

    device: str
    on_progress: Progress | None = None
    dtype: str | None = None
    spill: bool = True
    warnings: tuple[str, ...] = ()


def placing_on(name: str | None, **how: Any) -> Placing:
    device = choose_device(name)
    if device == "cpu" and _wanted(name) == "auto" and (fault := gpu_fault()):
        return Placing(device, warnings=(f"This ran on the CPU. {fault}",), **how)
    return Placing(device, **how)


def choose_device(name: str | None = None) -> str:
    """The named device if it works; with no name or "auto", CUDA, then MPS, then the CPU.

    "cuda" is the first GPU that works. A GPU is tried only if it may be the one that is used.
    """
    wanted = _wanted(name)
    if wanted == "cpu":
        return wanted
    numbers = {f"cuda:{number}": number for number in _gpu_numbers()}
    for device, number in numbers.items():
        if wanted in ("auto", "cuda", device) and _trial_fault(number) is None:
            # cuDNN's attention makes a new plan for each shape, and nearly every batch has its own.
            torch.backends.cuda.enable_cudnn_sdp(False)
            return device if number or wanted == device else "cuda"
    others = ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if wanted in ("auto", others[0]):
        return others[0]
    working = [device for device, number in numbers.items() if _trial_fault(number) is None]
    raise DisqError(
        f"PyTorch finds no device {name!r} that works on this machine. Choose from "
        f"{', '.join([*working, *others])}, or name none to have the best one chosen. "
        f"{gpu_fault(numbers.get(wanted, 0)) or ''}".strip()
    )


def _wanted(name: str | None) -> str:
    return (name or "auto").strip().lower()


def _gpu_numbers() -> range:
    with warnings.catch_warnings():
        # Torch warns of an old driver, which `gpu_fault` explains.
        warnings.simplefilter("ignore")
        return range(torch.cuda.device_count() if torch.cuda.is_available() else 0)


def _trial_fault(number: int) -> str | None:
    """A GPU that is only full works: `place` says what does not fit."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            torch.ones(1, device=f"cuda:{number}").add(1).item()
    except RuntimeError as error:
        return None if is_out_of_memory(error) else str(error).partition("\n")[0]
    return None


def gpu_fault(number: int = 0) -> str | None:
    """Why this build of torch cannot use an NVIDIA GPU that is there, and what to do."""
    if number in _gpu_numbers():
        if (fault := _trial_fault(number)) is None:
            return None
        cause = f"cannot run on cuda:{number} ({fault})"
    elif os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not _lists_gpu():
        return None
    elif torch.version.cuda:
        cause = f"needs CUDA {torch.version.cuda}, for which its driver is too old"
    else:
        cause = "was built without CUDA"
    return (
        f"This machine has a GPU, but torch {torch.__version__} {cause}. The build for CUDA 12.6 "
        f"also runs on a V100 and on older drivers: pip install --force-reinstall "
        f"torch=={torch.__version__.partition('+')[0]} --index-url {_OLDER_BUILDS}"
    )


@cache
def _lists_gpu() -> bool:
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=20, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return b"GPU 0" in listed.stdout


def choose_dtype(device: str) -> torch.dtype:
    """For a generative model. Float16 must be asked for, as it overflows in T5 and others."""
    if device.startswith("cuda"):
        with torch.cuda.device(device):
            if torch.cuda.is_bf16_supported(including_emulation=False):
                return torch.bfloat16
    return torch.float32


def place(name: str, size: int, device: str, *, spill: bool = True) -> dict[str, Any]:
    """The options of `from_pretrained` that put `size` bytes of weights on `device`.

    On "cuda" with no number, what is too big for one GPU is spread over all, then main memory.
    """
    room = free_memory(device)
    if size <= room:
        return {"device_map": device}
    if device == "cuda":
        rooms: dict[int | str, int] = {
            number: free_memory(f"cuda:{number}")
            for number in _gpu_numbers()
            if _trial_fault(number) is None
        }
        rooms |= {"cpu": free_memory("cpu")} if spill else {}
        room = sum(rooms.values())
        if size <= room:
            return {"device_map": "auto", "max_memory": rooms}
    # Checked beforehand, because Linux ends a process that takes too much with no word of why.
    raise DisqError(
        f"The model {name!r} needs {size / 1e9:.1f} GB of memory, and {device} has "
        f"{room / 1e9:.1f} GB free. Choose a smaller model or a --dtype of 16 bits, or serve it "
        "and give its endpoint."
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
