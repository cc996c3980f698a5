"""Every family runs on torch's `meta` device, where a tensor left on the CPU fails as on a GPU."""

import pytest
import torch
import transformers
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from disq_core.dcqa.finder.models.marker import MarkerFinder
from disq_core.dcqa.finder.models.reranker import RerankerFinder
from disq_core.dcqa.finder.task import Problem
from disq_core.models.contract import Filling, Gap, Reply, Verdict
from disq_core.models.families import local
from disq_core.models.families.classifiers import NliModel
from disq_core.models.families.extractive import ExtractiveModel
from disq_core.models.families.masked import MaskedModel
from disq_core.models.files import locate
from disq_core.models.generative import GenerativeModel
from disq_core.models.runtime import pretrained
from disq_core.models.runtime.devices import Placing
from tests.flood import CLAIMS, WHY
from tests.tiny_models import tiny_network, tiny_tokenizer

aten = torch.ops.aten
# As on a GPU, these may take their indices or their source from the CPU.
MIXING = (aten.index, aten.index_put, aten.index_put_, aten.copy_, aten._to_copy)


class AsOnGpu(TorchDispatchMode):
    """What is read back from the device is zeros, or true, which ends a loop."""

    def __torch_dispatch__(self, operation, _, args=(), kwargs=None):
        kwargs = kwargs or {}
        with self:
            # In inference mode, composite operations arrive whole.
            if (parts := operation.decompose(*args, **kwargs)) is not NotImplemented:
                return parts
        tensors = [one for one in tree_leaves((args, kwargs)) if isinstance(one, torch.Tensor)]
        devices = {one.device.type for one in tensors if one.dim()}
        assert len(devices) < 2 or operation.overloadpacket in MIXING, f"{operation} mixes devices"
        if tensors and tensors[0].is_meta:
            if operation is aten._local_scalar_dense.default:
                return tensors[0].dtype == torch.bool or 0
            if operation is aten._to_copy.default and kwargs.get("device") == torch.device("cpu"):
                return torch.zeros(tensors[0].shape, dtype=kwargs.get("dtype", tensors[0].dtype))
        return operation(*args, **kwargs)


@pytest.fixture
def on_meta(tmp_path, monkeypatch):
    def source(kind, auto_class, **settings):
        network = tiny_network(kind, getattr(transformers, auto_class), **settings)
        network.save_pretrained(tmp_path)
        loaded = network.to("meta"), tiny_tokenizer(["yes", "no", "none", *"0123456789"])
        for module in (pretrained, local):
            monkeypatch.setattr(module, "load_pretrained", lambda *_, **__: loaded)
        monkeypatch.setattr(torch.Tensor, "tolist", lambda own: own.cpu().numpy().tolist())
        return locate(str(tmp_path))

    return source


def test_the_check_catches_a_tensor_on_the_cpu():
    with AsOnGpu(), pytest.raises(AssertionError, match="mixes devices"):
        torch.nn.Embedding(3, 2, device="meta")(torch.tensor([1]))


@pytest.mark.parametrize(
    ("kind", "family", "trees"),
    [("llama", "causal", True), ("llama", "causal", False), ("t5", "seq2seq", False)],
)
def test_generative(on_meta, monkeypatch, kind, family, trees):
    auto_class = "AutoModelForCausalLM" if family == "causal" else "AutoModelForSeq2SeqLM"
    source = on_meta(kind, auto_class, decoder_start_token_id=0)
    with AsOnGpu():
        model = GenerativeModel(local.load_local(source, family, Placing("meta")))
        if family == "causal":
            assert model.writer.engine.tree_limit
            model.writer.engine.tree_limit *= trees
        assert all(isinstance(one, Verdict) for one in model.judge(CLAIMS))
        assert isinstance(model.answer([WHY])[0], Reply)


def test_encoders(on_meta):
    meta, classifier = Placing("meta"), "AutoModelForSequenceClassification"
    problem = Problem(
        sentences=("It rained.", "We left.", "It ended."),
        start=1,
        first=2,
        anchor=1,
        question="Why?",
    )
    reading = ExtractiveModel(on_meta("bert", "AutoModelForQuestionAnswering"), meta)
    marker = MarkerFinder(reading._network, reading._tokenizer, 64, reading.info)
    nli = NliModel(on_meta("bert", classifier, id2label={0: "entailment", 1: "other"}), meta)
    masked = MaskedModel(on_meta("bert", "AutoModelForMaskedLM"), meta)
    reranker = RerankerFinder(on_meta("bert", classifier, num_labels=1), meta)
    with AsOnGpu():
        assert isinstance(reading.answer([WHY])[0], Reply)
        assert isinstance(nli.judge(CLAIMS)[0], Verdict)
        assert isinstance(masked.fill([Gap(before="a", after="b")], ["so"])[0], Filling)
        assert all(finder.find([problem])[0].ranked for finder in (marker, reranker))
