"""From a model's name to a model that answers. Cheap to import: torch loads on first use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from disq_core.errors import DisqError
from disq_core.models.contract import FINDER_CARD, Progress
from disq_core.models.generative import GenerativeModel

if TYPE_CHECKING:
    from disq_core.models.files import ModelFiles

MASKED_MODEL, QA_MODEL = "FacebookAI/roberta-base", "deepset/tinyroberta-squad2"
# Each has a read-out by the same recipe, so that a first comparison is of like with like.
DEFAULT_MODELS = (MASKED_MODEL, "distilbert/distilroberta-base")
_FITTED_MODELS = (*DEFAULT_MODELS, "answerdotai/ModernBERT-base")
_GENERATIVE_MODELS = ("google/flan-t5-base", "HuggingFaceTB/SmolLM2-360M-Instruct")

_GENERATIVE = ("seq2seq", "causal")


@dataclass(frozen=True, kw_only=True)
class Capability:
    """What a caller needs of a model: its `method`, which generative models and `families` have.

    `suggested` models are small enough for a CPU, and a form begins with the `defaults`.
    `lacking` is said of any other family.
    """

    method: str
    families: tuple[str, ...] = ()
    suited: str = "a generative model"
    suggested: tuple[str, ...] = _GENERATIVE_MODELS
    defaults: tuple[str, ...] = _GENERATIVE_MODELS[:1]
    lacking: str


ANSWERING = Capability(
    method="answer",
    families=("extractive", "masked"),
    suited="a masked, extractive (SQuAD 2), seq2seq or causal model",
    suggested=(*_FITTED_MODELS, QA_MODEL, "deepset/roberta-base-squad2", *_GENERATIVE_MODELS),
    defaults=DEFAULT_MODELS,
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
CHOOSING = replace(
    JUDGING, method="choose", lacking=JUDGING.lacking.replace("take the true/false probe", "judge")
)
FILLING = Capability(
    method="fill",
    families=("masked",),
    lacking="is not a masked language model: its config names {heads}. "
    f"Choose one such as {MASKED_MODEL}.",
)
WRITING = Capability(
    method="write_fields",
    lacking="writes no text: its config names {heads}. "
    f"Choose a generative model, such as {_GENERATIVE_MODELS[0]}.",
)


# So that two probes, or two names for one device, never have one model in memory twice.
_in_use: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()


def check_model(
    name: str, capability: Capability, revision: str | None = None
) -> tuple["ModelFiles", str]:
    """Its files and its family. Refuses a mistyped or unsuitable model, and fetches no weights."""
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
    dtype: str | None = None,
    request: dict[str, Any] | None = None,
    thinking_tokens: int | None = None,
    chat_template: bool = True,
    spill: bool = True,
) -> Any:
    """`name` is a hub id or a folder; `revision`, from an earlier `info`, pins its weights.

    With an `endpoint`, `name` is the server's name for the model. The options are those
    of a `ModelSpec`, which checks them. Without `spill`, no part of the model may wait in main
    memory for the GPU.

    `on_progress` is called about twice a second during a download, from the calling thread.
    An exception that it raises ends the download and passes through.
    """
    if endpoint:
        from disq_core.models.served.model import ServedModel

        return GenerativeModel(ServedModel(name, endpoint, request or {}, thinking_tokens))

    from disq_core.models.families.classifiers import NliModel
    from disq_core.models.families.extractive import load_extractive
    from disq_core.models.families.local import load_local
    from disq_core.models.families.masked import MaskedModel
    from disq_core.models.runtime.devices import placing_on

    loaders = {"extractive": load_extractive, "masked": MaskedModel, "nli": NliModel}
    placing = placing_on(device, on_progress=on_progress, dtype=dtype, spill=spill)
    source, family = check_model(name, capability, revision)
    if thinking_tokens and family != "causal":
        raise DisqError(f"Only a causal model can think first, and {name!r} is {family}.")
    if not chat_template and family not in _GENERATIVE:
        raise DisqError(f"Only a generative model has a chat template, and {name!r} is {family}.")
    if family == "masked" and dtype not in (None, "float32"):
        raise DisqError("A masked model runs in float32, on which read-outs are fitted.")
    where = placing.device.removesuffix(":0")
    digest = source.digest() if Path(name).expanduser().is_dir() else None
    key = (name, source.revision, digest, where, dtype, thinking_tokens, chat_template)
    model: Any = _in_use.get(key)
    if model is None:
        model = _in_use[key] = (
            load_local(source, family, placing, thinking_tokens, chat_template)
            if family in _GENERATIVE
            else loaders[family](source, placing)
        )
    return GenerativeModel(model) if family in _GENERATIVE else model


def token_counter(
    source: "ModelFiles", family: str, chat_template: bool
) -> Callable[[Sequence[str]], int]:
    """Counts texts as the model would get them. It fetches the tokenizer, and no weights."""
    from disq_core.models.families.prompts import Prompter
    from disq_core.models.runtime.pretrained import load_tokenizer

    source.download(None, weights=False)
    prompter = Prompter(load_tokenizer(source), source.name, family, chat_template)
    frame: Callable[..., list[str]] = prompter.framed if family in _GENERATIVE else list
    return lambda texts: sum(map(len, prompter.tokens(frame(texts))))
