import pytest
import torch

from disq_core.errors import DisqError
from disq_core.models.runtime.batching import Batcher

WORDS = ["a", "eeeee", "bb", "dddd", "c", "ff"]


def device_with_room_for(tokens, batches):
    def forward(batch):
        if len(batch) * max(map(len, batch)) > tokens:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        batches.append(batch)
        return [word.upper() for word in batch]

    return forward


def test_batches_hold_similar_lengths_and_outputs_keep_the_input_order():
    batches = []
    outputs = Batcher(12).run(WORDS, len, device_with_room_for(12, batches))
    assert batches == [["eeeee", "dddd"], ["bb", "ff", "a"], ["c"]]
    assert outputs == ["A", "EEEEE", "BB", "DDDD", "C", "FF"]


def test_a_batch_that_keeps_a_gpu_busy_takes_no_rows_that_need_much_padding():
    batches = []
    rows = ["x" * size for size in (1100, 1050, 1000, 500, 480)]
    Batcher(16384).run(rows, len, device_with_room_for(16384, batches))
    assert [list(map(len, batch)) for batch in batches] == [[1100, 1050, 1000], [500, 480]]


def test_batches_halve_until_they_fit_in_memory():
    outputs = Batcher(1000).run(WORDS, len, device_with_room_for(6, []))
    assert outputs == ["A", "EEEEE", "BB", "DDDD", "C", "FF"]


def test_one_input_too_big_for_memory_gets_a_plain_message():
    with pytest.raises(DisqError, match="out of memory on a single input of 5 tokens"):
        Batcher(1000).run(WORDS, len, device_with_room_for(4, []))


def test_other_failures_pass_through():
    with pytest.raises(RuntimeError, match="must match"):
        Batcher(10).run(WORDS, len, lambda _: torch.ones(2) + torch.ones(3))
