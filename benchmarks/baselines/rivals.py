"""Other ways to get yes against no from a causal model. They share no code with the product."""

import importlib.util
from collections.abc import Sequence
from typing import Any

import torch


class Rivals:
    """Each method takes finished prompts, and gives log P(yes) - log P(no) for each."""

    def __init__(self, network: Any, tokenizer: Any, batch_tokens: int) -> None:
        self._network, self._tokenizer, self._batch_tokens = network, tokenizer, batch_tokens
        self._special = not tokenizer.chat_template
        spelled = tokenizer.batch_decode([[n] for n in range(len(tokenizer))])
        self._yes, self._no = (
            [n for n, text in enumerate(spelled) if text.removeprefix(" ") in words.split()]
            for words in ("yes Yes YES true True TRUE", "no No NO false False FALSE")
        )
        self._harness: Any = None
        if importlib.util.find_spec("lm_eval"):
            from lm_eval.models.huggingface import HFLM

            rows = 8 if network.device.type == "cpu" else 64
            self._harness = HFLM(network, tokenizer=tokenizer, batch_size=rows)

    @property
    def has_harness(self) -> bool:
        return self._harness is not None

    def encode(self, prompts: Sequence[str]) -> list[list[int]]:
        return self._tokenizer(list(prompts), add_special_tokens=self._special)["input_ids"]

    def one_at_a_time(self, prompts: Sequence[str]) -> list[float]:
        found = []
        for tokens in self.encode(prompts):
            row = torch.tensor([tokens], device=self._network.device)
            output = self._network.generate(
                row,
                attention_mask=torch.ones_like(row),
                max_new_tokens=1,
                do_sample=False,
                pad_token_id=0,
                output_logits=True,
                return_dict_in_generate=True,
            )
            found += self._odds(output.logits[0]).tolist()
        return found

    @torch.inference_mode()
    def plain_batches(self, prompts: Sequence[str]) -> list[float]:
        """Sorted by length, padded on the left, and with logits for the last token only."""
        rows = self.encode(prompts)
        order = waiting = sorted(range(len(rows)), key=lambda n: -len(rows[n]))
        odds = []
        while waiting:
            width = len(rows[waiting[0]])
            size = max(1, self._batch_tokens // width)
            batch, waiting = [rows[n] for n in waiting[:size]], waiting[size:]
            tokens = torch.tensor([[-1] * (width - len(row)) + row for row in batch])
            tokens = tokens.to(self._network.device)
            mask = (tokens >= 0).long()
            output = self._network(
                input_ids=tokens.clamp(min=0),
                attention_mask=mask,
                position_ids=(mask.cumsum(-1) - 1).clamp(min=0),
                logits_to_keep=1,
                use_cache=False,
            )
            odds.append(self._odds(output.logits[:, -1]))
        return [value for _, value in sorted(zip(order, torch.cat(odds).tolist(), strict=True))]

    def harness(self, prompts: Sequence[str]) -> list[float]:
        """For "Yes" and "No" alone, which the harness scores in one pass over the prompt."""
        from lm_eval.api.instance import Instance

        requests = [
            Instance("loglikelihood", {}, (prompt, word), 0)
            for prompt in prompts
            for word in ("Yes", "No")
        ]
        scores = [score for score, _ in self._harness.loglikelihood(requests, disable_tqdm=True)]
        return [yes - no for yes, no in zip(scores[::2], scores[1::2], strict=True)]

    def _odds(self, logits: torch.Tensor) -> torch.Tensor:
        logits = logits.float()
        return logits[:, self._yes].logsumexp(-1) - logits[:, self._no].logsumexp(-1)
