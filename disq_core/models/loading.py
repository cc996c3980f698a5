"""From a model's name to a model that answers. Cheap to import: torch loads on first use."""

from collections.abc import Sequence
from typing import Any

from disq_core.errors import DisqError
from disq_core.models.contract import FINDER_CARD, Answerer, Generator, Judge, Progress
from disq_core.models.generative import GenerativeModel
from disq_core.models.served.endpoints import check_endpoint

__all__ = [
    "DEFAULT_MODELS",
    "OPEN_MODELS",
    "TRUE_FALSE_MODELS",
    "check_endpoint",
    "classify_texts",
    "load_generator",
    "load_judge",
    "load_model",
]

DEFAULT_MODELS = ("deepset/tinyroberta-squad2", "deepset/roberta-base-squad2")
_GENERATIVE_MODELS = ("google/flan-t5-base", "HuggingFaceTB/SmolLM2-360M-Instruct")
# Suggestions for each probe, all small enough for a CPU.
OPEN_MODELS = (*DEFAULT_MODELS, *_GENERATIVE_MODELS)
TRUE_FALSE_MODELS = (*_GENERATIVE_MODELS, "cross-encoder/nli-deberta-v3-xsmall")

_GENERATIVE = ("seq2seq", "causal")
# What each use takes beside generative models, and what is said of any other model.
_USES = {
    "open": (
        "extractive",
        "has no question-answering head and writes no text: its config names {heads}. Choose a "
        f"model fine-tuned on SQuAD 2, such as {DEFAULT_MODELS[0]}, or a generative one.",
    ),
    "true-false": (
        "nli",
        "cannot take the true/false probe: its config names {heads}. Choose a generative model, "
        f"such as {_GENERATIVE_MODELS[0]}, or a classifier with the label 'entailment'.",
    ),
    "writing": (
        "",
        "writes no text: its config names {heads}. "
        f"Choose a generative model, such as {_GENERATIVE_MODELS[0]}.",
    ),
}


def load_model(
    name: str,
    *,
    device: str | None = None,
    revision: str | None = None,
    on_progress: Progress | None = None,
    endpoint: str | None = None,
) -> Answerer:
    """`name` is a hub id or a folder; `revision`, from an earlier `info`, pins its weights.

    With an `endpoint`, `name` is the server's name for the model. Pass an endpoint through
    `check_endpoint` before storing or showing it.

    `on_progress` is called about twice a second during a download, from the calling thread.
    An exception that it raises ends the download and passes through.
    """
    model = _load("open", name, device, revision, on_progress, endpoint)
    return model if model.info.family == "extractive" else GenerativeModel(model)


def load_judge(
    name: str,
    *,
    device: str | None = None,
    revision: str | None = None,
    on_progress: Progress | None = None,
    endpoint: str | None = None,
) -> Judge:
    """As `load_model`, for the true/false probe."""
    model = _load("true-false", name, device, revision, on_progress, endpoint)
    return model if model.info.family == "nli" else GenerativeModel(model)


def load_generator(
    name: str,
    *,
    device: str | None = None,
    revision: str | None = None,
    on_progress: Progress | None = None,
    endpoint: str | None = None,
) -> Generator:
    """As `load_model`, for prompts of the caller's own."""
    return _load("writing", name, device, revision, on_progress, endpoint)


def classify_texts(name: str, texts: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Each text's label, by a sequence classifier whose own labels must be among `labels`."""
    from disq_core.models.families.classifier import classify
    from disq_core.models.files import locate
    from disq_core.models.runtime.devices import choose_device

    source = locate(name)
    if not any(head.endswith("ForSequenceClassification") for head in source.architectures):
        declared = ", ".join(source.architectures) or "no architecture"
        raise DisqError(f"The model {name!r} is not a classifier: its config names {declared}.")
    source.download(None)
    return classify(source, choose_device(None), texts, labels)


def _load(
    use: str,
    name: str,
    device: str | None,
    revision: str | None,
    on_progress: Progress | None,
    endpoint: str | None,
) -> Any:
    if endpoint:
        from disq_core.models.served.model import ServedModel

        return ServedModel(name, endpoint)

    from disq_core.models.families.detection import detect_family
    from disq_core.models.families.extractive import load_extractive
    from disq_core.models.families.local import load_local
    from disq_core.models.families.nli import load_nli
    from disq_core.models.files import locate
    from disq_core.models.runtime.devices import choose_device

    loaders = {"extractive": load_extractive, "nli": load_nli}

    chosen = choose_device(device)
    source = locate(name, revision)
    if (source.folder / FINDER_CARD).is_file():
        raise DisqError(
            f"{name!r} is an answer finder, whose head picks sentences and answers no probe. Use "
            "it with `disq answer`."
        )
    family, (suited, complaint) = detect_family(source), _USES[use]
    if family in _GENERATIVE:
        return load_local(source, family, chosen, on_progress)
    if family == suited:
        return loaders[family](source, chosen, on_progress)
    heads = ", ".join(source.architectures) or "no architecture"
    raise DisqError(f"The model {name!r} {complaint.format(heads=heads)}")
