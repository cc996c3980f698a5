"""Sequence classifiers."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification

from disq_core.errors import DisqError
from disq_core.models.files import ModelFiles
from disq_core.models.runtime.pretrained import load_pretrained, longest_input

_BATCH = 32


def classify(
    source: ModelFiles, device: str, texts: Sequence[str], labels: Sequence[str]
) -> list[str]:
    network, tokenizer = load_pretrained(AutoModelForSequenceClassification, source, device)
    names = {int(index): name.strip().lower() for index, name in network.config.id2label.items()}
    if unknown := [name for name in names.values() if name not in labels]:
        raise DisqError(
            f"The classifier {source.name!r} has the label {unknown[0]!r}. The `id2label` of its "
            f"config must name only these: {', '.join(labels)}."
        )
    ordered = sorted(texts, key=len)
    found: dict[str, str] = {}
    for start in range(0, len(ordered), _BATCH):
        batch = ordered[start : start + _BATCH]
        inputs = tokenizer(batch, padding=True, return_tensors="pt", verbose=False)
        if inputs["input_ids"].shape[1] > longest_input(network, tokenizer):
            raise DisqError(f"The text {batch[-1][:60]!r}… is too long for {source.name!r}.")
        with torch.inference_mode():
            best = network(**inputs.to(device)).logits.argmax(dim=-1).tolist()
        found |= {text: names[index] for text, index in zip(batch, best, strict=True)}
    return [found[text] for text in texts]
