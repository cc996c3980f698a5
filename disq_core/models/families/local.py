"""A generative model on this machine: from text to its tokens, and back."""

import math
import threading
from collections.abc import Callable, Collection, Sequence
from datetime import date
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from disq_core.errors import DisqError
from disq_core.models.contract import (
    Generation,
    ModelInfo,
    Progress,
    Refusal,
    Verdict,
    bounded,
    sigmoid,
)
from disq_core.models.families.causal import CausalEngine
from disq_core.models.families.seq2seq import Seq2SeqEngine
from disq_core.models.files import ModelFiles
from disq_core.models.generative import ABSTAIN, NO, YES
from disq_core.models.runtime.greedy import Decoding, Engine
from disq_core.models.runtime.kernels import pack_weights
from disq_core.models.runtime.pretrained import describe, load_pretrained
from disq_core.models.runtime.tree_attention import largest_tree

_ENGINES: dict[str, tuple[Any, Callable[[Any], Engine]]] = {
    "causal": (AutoModelForCausalLM, CausalEngine),
    "seq2seq": (AutoModelForSeq2SeqLM, Seq2SeqEngine),
}
# Some templates print the date, which would change a model's answers from day to day.
_TEMPLATE_DATE = date(2025, 1, 1)
_CUE = "Answer:"
_NO_TEMPLATE = (
    "This model has no chat template, so it was probably not tuned to follow instructions. "
    f"It gets each prompt as plain text, ending in “{_CUE}”."
)
_NO_SHARING = (
    "In a trial, this model answered differently when its prompts shared their opening. It runs "
    "in plain batches, which are exact but slower."
)
# As byte-level and SentencePiece vocabularies write them.
_SPACES = ("", " ", "Ġ", "▁")
_LINE_BREAKS = ("\n", "Ċ", "<0x0A>")


class LocalModel:
    def __init__(
        self, engine: Engine, tokenizer: Any, ends: Collection[int], info: ModelInfo
    ) -> None:
        self.info = info
        self.engine = engine
        self._tokenizer = tokenizer
        self._ends = frozenset(ends)
        vocabulary = tokenizer.get_vocab()
        self._yes, self._no, self._abstain = (
            _spellings(vocabulary, words) for words in (YES, NO, (ABSTAIN,))
        )
        self._line_breaks = frozenset(
            number for mark in _LINE_BREAKS for token, number in vocabulary.items() if mark in token
        )
        # Some corpora write rare words as the unknown token. In GPT-2 it also ends the text.
        harmless = {tokenizer.unk_token} - {tokenizer.eos_token}
        self._controls = [
            token.content
            for token in tokenizer.added_tokens_decoder.values()
            if token.special and token.content.strip() and token.content not in harmless
        ]
        # A fast tokenizer shared by threads raises "Already borrowed".
        self._lock = threading.Lock()

    def weigh(self, prompts: Sequence[str]) -> list[Verdict | Refusal]:
        if not (self._yes and self._no):
            raise DisqError(
                f"The model {self.info.name!r} has no single token for yes or true, or none for "
                "no or false, so it cannot take the true/false probe. Choose another."
            )
        with self._lock:
            texts, tokens, refusals = self._encode(prompts, 0)
            readings = iter(self.engine.read(tokens, self._yes_and_no))
        return [
            refusals.get(n) or self._verdict(text, *next(readings)) for n, text in enumerate(texts)
        ]

    def generate(self, prompts: Sequence[str], *, max_tokens: int) -> list[Generation | Refusal]:
        return self._write(prompts, Decoding(max_tokens=max_tokens, stops=self._ends))

    def reply(self, prompts: Sequence[str], *, max_tokens: int) -> list[Generation | Refusal]:
        """The text is the best reply that does not abstain, so that a threshold can move."""
        decoding = Decoding(
            max_tokens=max_tokens,
            stops=self._ends | self._line_breaks,
            abstaining=(*self._abstain, *self._ends),
            barred=tuple(self._line_breaks),
        )
        return self._write(prompts, decoding)

    def _write(self, prompts: Sequence[str], decoding: Decoding) -> list[Generation | Refusal]:
        results: list[Generation | Refusal] = []
        with self._lock:
            texts, tokens, refusals = self._encode(prompts, decoding.max_tokens)
            replies = iter(self.engine.write(tokens, decoding))
            for n, prompt in enumerate(texts):
                if n in refusals:
                    results.append(refusals[n])
                    continue
                written = next(replies)
                said = [token for token in written.tokens if token not in self._ends]
                text = self._tokenizer.decode(said, skip_special_tokens=True).strip()
                logit = self._checked(written.odds) if decoding.abstaining else None
                results.append(Generation(text=text, prompt=prompt, logit=logit))
        return results

    def _encode(
        self, prompts: Sequence[str], written: int
    ) -> tuple[list[str], list[list[int]], dict[int, Refusal]]:
        """Each prompt as the model gets it, the tokens of those it can take, and the refusals."""
        if not prompts:
            return [], [], {}
        texts = self._apply_template(prompts)
        encoded = self._tokenizer(
            texts,
            # A template writes the special tokens itself.
            add_special_tokens=not self._tokenizer.chat_template,
            truncation=False,
            verbose=False,
        )["input_ids"]
        name, longest = self.info.name, self.engine.longest(written)
        refusals = {}
        for n, (prompt, tokens) in enumerate(zip(prompts, encoded, strict=True)):
            if len(tokens) > longest:
                reason = f"a prompt has {len(tokens)} tokens, and {name} takes {max(longest, 0)}"
                refusals[n] = Refusal(reason=reason)
            elif control := next((each for each in self._controls if each in prompt), None):
                reason = f"the text holds {control!r}, which {name} would read as a command"
                refusals[n] = Refusal(reason=reason)
        return texts, [tokens for n, tokens in enumerate(encoded) if n not in refusals], refusals

    def _apply_template(self, prompts: Sequence[str]) -> list[str]:
        if not self._tokenizer.chat_template:
            if self.info.family == "seq2seq":
                return list(prompts)
            return [each if each.endswith(_CUE) else f"{each}\n{_CUE}" for each in prompts]
        try:
            return self._tokenizer.apply_chat_template(
                [[{"role": "user", "content": prompt}] for prompt in prompts],
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
                strftime_now=_TEMPLATE_DATE.strftime,
            )
        # A template is a small program, and may raise anything.
        except Exception as error:
            raise DisqError(
                f"The chat template of {self.info.name!r} fails on a single message ({error}). "
                "Mend the template, or choose another model."
            ) from error

    def _yes_and_no(self, logits: torch.Tensor) -> torch.Tensor:
        logits = logits.float()
        sums = [logits[:, tokens].logsumexp(-1) for tokens in (self._yes, self._no)]
        return torch.stack(sums, dim=-1) - logits.logsumexp(-1, keepdim=True)

    def _verdict(self, prompt: str, yes: float, no: float) -> Verdict:
        logit = self._checked(yes - no)
        mass = min(1.0, math.exp(yes) + math.exp(no))
        return Verdict(strength=sigmoid(logit), logit=logit, mass=mass, prompt=prompt)

    def _checked(self, logit: float) -> float:
        if math.isnan(logit):
            raise DisqError(
                f"The model {self.info.name!r} gives logits that are not numbers. "
                "Its weights may be damaged: save or download it again."
            )
        return bounded(logit)


def load_local(
    source: ModelFiles, family: str, device: str, on_progress: Progress | None = None
) -> LocalModel:
    auto_class, engine = _ENGINES[family]
    network, tokenizer = load_pretrained(
        auto_class, source, device, halved=True, on_progress=on_progress
    )
    pack_weights(network)
    warnings = [_NO_TEMPLATE] if family == "causal" and not tokenizer.chat_template else []
    running = engine(network)
    if isinstance(running, CausalEngine) and largest_tree(network) and not running.tree_limit:
        warnings.append(_NO_SHARING)
    declared = network.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])}
    info = describe(source, family, network, device, *warnings)
    return LocalModel(running, tokenizer, ends - {None}, info)


def _spellings(vocabulary: dict[str, int], words: Sequence[str]) -> list[int]:
    """The tokens that are one of `words`: small, capitalised or in capitals, spaced or not."""
    forms = {form for word in words for form in (word.lower(), word.capitalize(), word.upper())}
    spelled = (space + form for form in forms for space in _SPACES)
    return sorted(vocabulary[token] for token in spelled if token in vocabulary)
