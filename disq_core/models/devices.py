"""Where a model runs."""

import torch

from disq_core.errors import DisqError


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


def _present_devices() -> list[str]:
    devices = []
    if torch.cuda.is_available():
        devices += ["cuda", *(f"cuda:{number}" for number in range(torch.cuda.device_count()))]
    if torch.backends.mps.is_available():
        devices.append("mps")
    return [*devices, "cpu"]
