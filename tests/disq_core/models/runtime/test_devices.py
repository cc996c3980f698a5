"""Choosing among GPUs, which stand-ins play here."""

import pytest
import torch

from disq_core.errors import DisqError
from disq_core.models.runtime import devices
from disq_core.models.runtime.batching import is_out_of_memory
from disq_core.models.runtime.devices import choose_device


@pytest.fixture
def gpus(monkeypatch):
    """Takes whether each works, and gives the list of those that get tried."""

    def install(*working):
        tried = []

        def ones(size, device):
            tried.append(device)
            if not working[torch.device(device).index or 0]:
                raise RuntimeError("no kernel image is available")
            return torch.zeros(size)

        monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(working))
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(working))
        monkeypatch.setattr(torch, "ones", ones)
        monkeypatch.setattr(devices, "free_memory", lambda _: 10)
        return tried

    return install


@pytest.mark.parametrize(
    ("working", "mps", "expected"),
    [
        ((True,), True, "cuda"),
        ((False, True), False, "cuda:1"),
        ((False,), False, "cpu"),
        ((), True, "mps"),
        ((), False, "cpu"),
    ],
)
def test_the_best_device_that_works_is_chosen(gpus, monkeypatch, working, mps, expected):
    gpus(*working)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device() == expected


def test_a_named_gpu_is_the_only_one_tried(gpus):
    tried = gpus(False, True)
    assert (choose_device("cuda:1"), tried) == ("cuda:1", ["cuda:1"])
    gpus(True, False)
    with pytest.raises(DisqError, match=r"Choose from cuda:0, .*cannot run on cuda:1 \(no kernel"):
        choose_device("cuda:1")


def test_a_model_too_big_for_one_gpu_is_spread_unless_one_gpu_was_named(gpus):
    gpus(True, False, True)
    assert devices.place("big", 10, "cuda") == {"device_map": "cuda"}
    spread = {"device_map": "auto", "max_memory": {0: 10, 2: 10, "cpu": 10}}
    assert devices.place("big", 25, "cuda") == spread
    for size, device in ((25, "cuda:2"), (31, "cuda")):
        with pytest.raises(DisqError, match="Choose a smaller model"):
            devices.place("big", size, device)


def test_a_second_model_never_waits_in_main_memory(gpus):
    gpus(True)
    with pytest.raises(DisqError, match="needs"):
        devices.place("second", 15, "cuda", spill=False)


def test_a_buffer_too_large_for_mps_is_a_lack_of_memory():
    assert is_out_of_memory(RuntimeError("Invalid buffer size: 18.50 GB"))
