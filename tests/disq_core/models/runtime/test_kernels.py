import pytest
import torch

from disq_core.models.runtime import kernels
from tests.tiny_models import tiny_network


@pytest.fixture
def untried():
    kernels.has_onednn.cache_clear()
    yield
    kernels.has_onednn.cache_clear()


@pytest.mark.parametrize("call", [None, lambda: None, lambda states, *_: states])
def test_where_torchs_private_call_is_gone_or_changed_its_own_product_is_used(
    untried, monkeypatch, call
):
    network, tokens = tiny_network("llama"), torch.tensor([[3, 4, 5]])
    expected = network(tokens).logits
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", call, raising=False)
    kernels.pack_weights(network)
    assert not kernels.has_onednn()
    assert torch.equal(network(tokens).logits, expected)
