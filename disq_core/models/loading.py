"""From a model's name to a model that answers. Cheap to import: torch loads on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from disq_core.errors import DisqError
from disq_core.models.contract import FINDER_CARD, Progress
from disq_core.models.generative import GenerativeModel

if TYPE_CHECKING:
    from disq_core.models.files import ModelFiles

MASKED_MODEL, QA_MODEL = "FacebookAI/roberta-base", "deepset/tinyroberta-squad2"
DEFAULT_MODELS = (MASKED_MODEL, QA_MODEL)
_GENERATIVE_MODELS = ("google/flan-t5-base", "HuggingFaceTB/SmolLM2-360M-Instruct")

_GENERATIVE = ("seq2seq", "causal")


@dataclass(frozen=True, kw_only=True)
class Capability:
    """What a caller needs of a model: its `method`, which generative models and `families` have.

    `suggested` models are small enough for a CPU. `lacking` is said of any other family.
    """

    method: str
    families: tuple[str, ...] = ()
    suited: str = "a generative model"
    suggested: tuple[str, ...] = _GENERATIVE_MODELS
    lacking: str


ANSWERING = Capability(
    method="answer",
    families=("extractive", "masked"),
    suited="a masked, extractive (SQuAD 2), seq2seq or causal model",
    suggested=(*DEFAULT_MODELS, "deepset/roberta-base-squad2", *_GENERATIVE_MODELS),
    lacking="has no question-answering head and writes no text: its config names {heads}. Choose a "
    f"masked model such as {MASKED_MODEL}, one fine-tuned on SQuAD 2 such as {QA_MODEL}, or a "
    "generative one.",
)
JUDGING = Capability(
    method="judge",
    families=("nli",),
    suited="a causal, seq2seq or NLI model",
    suggested=(*_GENERATIVE_MODELS, "cross-encoder/nli-deberta-v3-xsmall"),
    lacking="cannot take the true/false probe: its config names {heads}. Choose a generative "
    f"model, such as {_GENERATIVE_MODELS[0]}, or a classifier with the label 'entailment'.",
)
FILLING = Capability(
    method="fill",
    families=("masked",),
    lacking="is not a masked language model: its config names {heads}. "
    f"Choose one such as {MASKED_MODEL}.",
)
WRITING = Capability(
    method="generate",
    lacking="writes no text: its config names {heads}. "
    f"Choose a generative model, such as {_GENERATIVE_MODELS[0]}.",
)


def check_model(name: str, capability: Capability) -> None:
    """Raises what a load would of a mistyped or unsuitable model, without fetching its weights."""
    _suitable(name, capability, None)


def _suitable(name: str, capability: Capability, revision: str | None) -> tuple["ModelFiles", str]:
    """Its files and its family."""
    from disq_core.models.families.detection import detect_family
    from disq_core.models.files import locate

    source = locate(name, revision)
    if (source.folder / FINDER_CARD).is_file():
        raise DisqError(
            f"{name!r} is an answer finder, whose head picks sentences and answers no probe. Use "
            "it with `disq answer`."
        )
    family = detect_family(source) or ""
    if family in capability.families or (family in _GENERATIVE and capability is not FILLING):
        return source, family
    raise DisqError(f"The model {name!r} {capability.lacking.format(heads=source.heads)}")


def load_model(
    name: str,
    capability: Capability = ANSWERING,
    *,
    device: str | None = None,
    revision: str | None = None,
    on_progress: Progress | None = None,
    endpoint: str | None = None,
) -> Any:
    """`name` is a hub id or a folder; `revision`, from an earlier `info`, pins its weights.

    With an `endpoint`, `name` is the server's name for the model. Pass an endpoint through
    `check_endpoint` before storing or showing it.

    `on_progress` is called about twice a second during a download, from the calling thread.
    An exception that it raises ends the download and passes through.
    """
    suited: Callable[[Any], Any] = (lambda one: one) if capability is WRITING else GenerativeModel
    if endpoint:
        from disq_core.models.served.model import ServedModel

        return suited(ServedModel(name, endpoint))

    from disq_core.models.families.extractive import load_extractive
    from disq_core.models.families.local import load_local
    from disq_core.models.families.masked import MaskedModel
    from disq_core.models.families.nli import NliModel
    from disq_core.models.runtime.devices import choose_device

    loaders = {"extractive": load_extractive, "masked": MaskedModel, "nli": NliModel}
    chosen = choose_device(device)
    source, family = _suitable(name, capability, revision)
    if family in _GENERATIVE:
        return suited(load_local(source, family, chosen, on_progress))
    return loaders[family](source, chosen, on_progress)
