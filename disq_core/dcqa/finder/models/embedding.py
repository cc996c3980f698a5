"""Sentence embeddings, as the mean of an encoder's tokens."""

from collections.abc import Mapping, Sequence

import torch
from transformers import AutoModel

from disq_core.errors import DisqError
from disq_core.models.contract import Progress
from disq_core.models.files import locate
from disq_core.models.runtime.devices import placing_on
from disq_core.models.runtime.pretrained import Encoder


class SentenceEncoder(Encoder):
    auto_class = AutoModel
    family = "embedding"

    def __init__(self, name: str, device: str | None, on_progress: Progress | None) -> None:
        source, chosen = locate(name), placing_on(device, on_progress=on_progress)
        if source.config.get("is_encoder_decoder"):
            raise DisqError(f"The model {name!r} is not a sentence encoder. Choose one that is.")
        super().__init__(source, chosen)

    def cosines(self, texts: Sequence[str], others: Sequence[str]) -> list[float]:
        """A text longer than the encoder reads is cut."""
        if not texts:
            return []
        rows = self._rows([*texts, *others], truncation=True, max_length=self._longest)
        return list(torch.cosine_similarity(*self._results(rows).split(len(texts))).tolist())

    def _result(self, inputs: Mapping[str, torch.Tensor]) -> torch.Tensor:
        states = self._network(**inputs).last_hidden_state
        return (states * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1).cpu()
