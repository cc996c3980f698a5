"""From a model's name to a model that answers. Cheap to import: torch loads on first use."""

from collections.abc import Sequence

from disq_core.errors import DisqError
from disq_core.models.contract import Answerer, Progress

DEFAULT_MODELS = ("deepset/tinyroberta-squad2", "deepset/roberta-base-squad2")


def load_model(
    name: str,
    *,
    device: str | None = None,
    revision: str | None = None,
    on_progress: Progress | None = None,
) -> Answerer:
    """`name` is a hub id or a folder; `revision`, from an earlier `info`, pins its weights.

    `on_progress` is called about twice a second during a download, from the calling thread.
    An exception that it raises ends the download and passes through.
    """
    from disq_core.models.devices import choose_device
    from disq_core.models.extractive import load_extractive
    from disq_core.models.sources import locate

    families = {"ForQuestionAnswering": load_extractive}

    chosen = choose_device(device)
    source = locate(name, revision)
    # Decided from the config alone, so that an unsuitable model's weights are never downloaded.
    for head, load in families.items():
        if any(architecture.endswith(head) for architecture in source.architectures):
            source.download(on_progress)
            return load(source, chosen)
    declared = ", ".join(source.architectures) or "no architecture"
    raise DisqError(
        f"The model {name!r} has no question-answering head: its config names {declared}. "
        f"Choose a model fine-tuned on SQuAD 2, such as {DEFAULT_MODELS[0]}."
    )


def classify_texts(name: str, texts: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Each text's label, by a sequence classifier whose own labels must be among `labels`."""
    from disq_core.models.classifier import classify
    from disq_core.models.devices import choose_device
    from disq_core.models.sources import locate

    source = locate(name)
    if not any(head.endswith("ForSequenceClassification") for head in source.architectures):
        declared = ", ".join(source.architectures) or "no architecture"
        raise DisqError(f"The model {name!r} is not a classifier: its config names {declared}.")
    source.download(None)
    return classify(source, choose_device(None), texts, labels)
