"""Sequence classifiers."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification

from disq_core.errors import DisqError
from disq_core.models.files import locate
from disq_core.models.runtime.devices import Placing, choose_device
from disq_core.models.runtime.pretrained import load_pretrained, longest_input

_BATCH = 32


def classify(name: str, texts: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Each text's label, by a sequence classifier whose own labels must be among `labels`."""
    source, device = locate(name), choose_device(None)
    if not source.has_head("ForSequenceClassification"):
        raise DisqError(f"The model {name!r} is not a classifier: its config names {source.heads}.")
    network, tokenizer = load_pretrained(
        AutoModelForSequenceClassification, source, Placing(device)
    )
    names = {int(n): label.strip().lower() for n, label in network.config.id2label.items()}
    if unknown := [label for label in names.values() if label not in labels]:
        raise DisqError(
            f"The classifier {source.name!r} has the label {unknown[0]!r}. The `id2label` of its "
            f"config must name only these: {', '.join(labels)}."
        )
    ordered = sorted(texts, key=len)
    by_text: dict[str, str] = {}
    for start in range(0, len(ordered), _BATCH):
        batch = ordered[start : start + _BATCH]
        inputs = tokenizer(batch, padding=True, return_tensors="pt", verbose=False)
        if inputs["input_ids"].shape[1] > longest_input(network, tokenizer):
            raise DisqError(f"The text {batch[-1][:60]!r}… is too long for {source.name!r}.")
        with torch.inference_mode():
            best = network(**inputs.to(device)).logits.argmax(dim=-1).tolist()
        by_text |= {text: names[index] for text, index in zip(batch, best, strict=True)}
    return [by_text[text] for text in texts]
