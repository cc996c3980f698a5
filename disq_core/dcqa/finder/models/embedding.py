"""Sentence embeddings, as the mean of an encoder's tokens."""

from collections.abc import Sequence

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
        encoded = self._tokenizer([*texts, *others], truncation=True, max_length=self._longest)
        vectors = torch.stack(self._batcher.run(encoded["input_ids"], len, self._embed))
        return list(torch.cosine_similarity(*vectors.split(len(texts))).tolist())

    def _embed(self, rows: list[list[int]]) -> Sequence[torch.Tensor]:
        inputs = self._tokenizer.pad({"input_ids": rows}, return_tensors="pt")
        with torch.inference_mode():
            states = self._network(**inputs.to(self._network.device)).last_hidden_state
        return list((states * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1).cpu())
