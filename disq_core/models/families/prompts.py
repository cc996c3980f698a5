"""A prompt as a generative model gets it: in its chat template, and in its tokens."""

import threading
from collections.abc import Sequence
from datetime import date
from typing import Any

from disq_core.errors import DisqError

# Some templates print the date, which would change a model's answers from day to day.
_TEMPLATE_DATE = date(2025, 1, 1)
CUE = "Answer:"


class Prompter:
    """With `thinks`, a template that has the choice lets it think. `lead` opens its reply."""

    def __init__(self, tokenizer: Any, name: str, family: str, chat_template: bool) -> None:
        self._tokenizer, self._name, self._family = tokenizer, name, family
        self._templated = chat_template and bool(tokenizer.chat_template)
        self.thinks, self.lead = False, ""
        # Some corpora write rare words as the unknown token. In GPT-2 it also ends the text.
        harmless = {tokenizer.unk_token} - {tokenizer.eos_token}
        self.controls = [
            token.content
            for token in tokenizer.added_tokens_decoder.values()
            if token.special and token.content.strip() and token.content not in harmless
        ]
        # A fast tokenizer shared by threads raises "Already borrowed".
        self._lock = threading.Lock()

    def framed(self, prompts: Sequence[str]) -> list[str]:
        if not self._templated or not prompts:
            return [self._cued(prompt) + self.lead for prompt in prompts]
        try:
            texts = self._tokenizer.apply_chat_template(
                [[{"role": "user", "content": prompt}] for prompt in prompts],
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=self.thinks,
                strftime_now=_TEMPLATE_DATE.strftime,
            )
        # A template is a small program, and may raise anything.
        except Exception as error:
            raise DisqError(
                f"The chat template of {self._name!r} fails on a single message ({error}). "
                "Mend the template, or choose another model."
            ) from error
        return [text + self.lead for text in texts]

    def _cued(self, prompt: str) -> str:
        """Plain text needs a cue for the answer, unless its wording ends in one of its own."""
        if self._family == "seq2seq" or prompt.rstrip().endswith(":"):
            return prompt
        return f"{prompt}\n{CUE}"

    def tokens(self, texts: Sequence[str], *, whole: bool = True) -> list[list[int]]:
        """A template writes the special tokens of a `whole` prompt itself."""
        special = whole and not self._templated
        how = {"add_special_tokens": special, "truncation": False, "verbose": False}
        with self._lock:
            return list(self._tokenizer(list(texts), **how)["input_ids"]) if texts else []

    def text(self, tokens: Sequence[int], *, marks: bool = False) -> str:
        with self._lock:
            return str(self._tokenizer.decode(list(tokens), skip_special_tokens=not marks))

    def openings(self, word: str) -> list[int]:
        """The tokens with which a reply of this word may begin."""
        forms = [word] if len(word) == 1 else [word, word.lower(), word.capitalize()]
        rows = self.tokens([space + form for form in forms for space in ("", " ")], whole=False)
        firsts = (next((t for t in row if self.text([t]).strip()), None) for row in rows)
        return sorted({token for token in firsts if token is not None})
