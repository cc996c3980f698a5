"""A generative model on this machine: from text to its tokens, and back."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar

import torch
from transformers import AutoModelForCausalLM, AutoModelForImageTextToText, AutoModelForSeq2SeqLM

from disq_core.errors import DisqError
from disq_core.models.contract import (
    THINKING_TOKENS,
    TRIAL,
    Choice,
    Generation,
    ModelInfo,
    Picked,
    Refusal,
    Said,
    Verdict,
    bounded,
)
from disq_core.models.families.detection import is_multimodal
from disq_core.models.families.engines import CausalEngine, Seq2SeqEngine
from disq_core.models.families.prompts import CUE, Prompter
from disq_core.models.files import ModelFiles
from disq_core.models.generative import ABSTAIN
from disq_core.models.replies import (
    ALWAYS_THINKS,
    HARMONY,
    MARKS,
    NO,
    VERDICT_TOKENS,
    YES,
    Marks,
    left_open,
    named_option,
    no_option,
    shares,
    stated_verdict,
    verdict_of,
)
from disq_core.models.runtime.devices import Placing
from disq_core.models.runtime.greedy import Decoding, Engine
from disq_core.models.runtime.kernels import pack_weights
from disq_core.models.runtime.pretrained import describe, load_pretrained, not_numbers
from disq_core.models.runtime.trees import largest_tree

_ENGINES: dict[str, tuple[Any, Callable[[Any], Engine]]] = {
    "causal": (AutoModelForCausalLM, CausalEngine),
    "seq2seq": (AutoModelForSeq2SeqLM, Seq2SeqEngine),
}
_NO_TEMPLATE = (
    "This model has no chat template, so it was probably not tuned to follow instructions. "
    f"It gets each prompt as plain text, ending in “{CUE}”."
)
_TEMPLATE_OFF = "This model got each prompt as plain text, without a chat template."
_NO_SHARING = (
    "In a trial, this model answered differently when its prompts shared their opening. It runs "
    "in plain batches, which are exact but slower."
)
_NEVER_THINKS = "This model opens no thought, so --thinking-tokens changes nothing."
# Room for the marks that close a thought, however they are cut into tokens.
_MARK_TOKENS = 12
T = TypeVar("T")
# As byte-level and SentencePiece vocabularies write them.
_SPACES = ("", " ", "Ġ", "▁")
_LINE_BREAKS = ("\n", "Ċ", "<0x0A>")


class _Begun(NamedTuple):
    """A prompt's tokens up to where the answer starts, with any thought."""

    tokens: list[int]
    how: Said


class LocalModel:
    def __init__(
        self,
        engine: Engine,
        tokenizer: Any,
        ends: Collection[int],
        info: ModelInfo,
        chat_template: bool = True,
    ) -> None:
        self.info = info
        self.engine = engine
        self._prompter = Prompter(tokenizer, info.name, info.family, chat_template)
        self._ends = frozenset(ends)
        self._marks: Marks | None = None
        vocabulary = tokenizer.get_vocab()
        self._yes, self._no, self._abstain = (
            _spellings(vocabulary, words) for words in (YES, NO, (ABSTAIN,))
        )
        self._line_breaks = frozenset(
            number for mark in _LINE_BREAKS for token, number in vocabulary.items() if mark in token
        )

    def find_thinking(self, tokens: int | None) -> None:
        """Whether its template opens a thought, or it opens one itself. `tokens` are the user's."""
        prompter = self._prompter
        prompter.thinks = bool(tokens)
        [text] = prompter.framed([TRIAL])
        marks = left_open(text.rpartition(TRIAL)[2])
        if (
            marks is None
            and text.endswith("<|start|>assistant")
            and "<|channel|>" in prompter.controls
        ):
            marks, prompter.lead = HARMONY, HARMONY.opening
        elif marks is None and self.engine.longest(8) >= len((rows := prompter.tokens([text]))[0]):
            [trial] = self.engine.write(rows, Decoding(max_tokens=8, stops=self._ends))
            begun = prompter.text(trial.tokens, marks=True)
            marks = next((m for m in MARKS if begun.lstrip().startswith(m.opening)), None)
            prompter.lead = "".join(begun.partition(marks.opening)[:2]) if marks else ""
        self._marks = marks
        wanted = THINKING_TOKENS if tokens is None else tokens
        allowed = wanted if marks else 0
        warnings = list(self.info.warnings)
        if marks and tokens is None:
            warnings.append(ALWAYS_THINKS)
        if tokens and not marks:
            warnings.append(_NEVER_THINKS)
        self.info = replace(self.info, thinking_tokens=allowed, warnings=tuple(warnings))

    def weigh(self, prompts: Sequence[str]) -> list[Verdict | Refusal]:
        if not (self._yes and self._no):
            raise DisqError(
                f"The model {self.info.name!r} has no single token for yes or true, or none for "
                "no or false, so it cannot take the true/false probe. Choose another."
            )
        return self._each(prompts, VERDICT_TOKENS if self._marks else 0, self._verdicts)

    def generate(
        self, prompts: Sequence[str], *, max_tokens: int, schemas: Sequence[Mapping[str, Any]] = ()
    ) -> list[Generation | Refusal]:
        """Nothing holds it to the `schemas`."""
        decoding = Decoding(max_tokens=max_tokens, stops=self._ends)
        return self._each(prompts, max_tokens, partial(self._generations, decoding))

    def reply(self, prompts: Sequence[str], *, max_tokens: int) -> list[Generation | Refusal]:
        """The text is the best reply that does not abstain, so that a threshold can move."""
        decoding = Decoding(
            max_tokens=max_tokens,
            stops=self._ends | self._line_breaks,
            abstaining=(*self._abstain, *self._ends),
            barred=tuple(self._line_breaks),
        )
        return self._each(prompts, max_tokens, partial(self._generations, decoding))

    def choose(self, choices: Sequence[Choice]) -> list[Picked | Refusal]:
        prompts = [choice.question for choice in choices]
        written = VERDICT_TOKENS if self._marks else 0
        return self._each(prompts, written, lambda begun: self._picks(choices[0], begun))

    def _each(
        self, prompts: Sequence[str], written: int, answer: Callable[[list[_Begun]], Sequence[T]]
    ) -> list[T | Refusal]:
        """`answer` gets the prompts that the model can take, with room for `written` tokens."""
        texts = self._prompter.framed(prompts)
        thought = self.info.thinking_tokens + _MARK_TOKENS if self._marks else 0
        name, longest = self.info.name, self.engine.longest(written + thought)
        begun, refusals = [], {}
        for n, tokens in enumerate(self._prompter.tokens(texts)):
            if len(tokens) > longest:
                reason = f"a prompt has {len(tokens)} tokens, and {name} takes {max(longest, 0)}"
                if thought:
                    reason += " beside its --thinking-tokens"
                refusals[n] = Refusal(reason=reason, too_long=True)
            elif control := next((c for c in self._prompter.controls if c in prompts[n]), None):
                reason = f"the text holds {control!r}, which {name} would read as a command"
                refusals[n] = Refusal(reason=reason)
            else:
                begun.append(_Begun(tokens, Said(prompt=texts[n])))
        answers = iter(answer(self._thought(begun, self._marks) if self._marks else begun))
        return [refusals.get(n) or next(answers) for n in range(len(prompts))]

    def _thought(self, begun: list[_Begun], marks: Marks) -> list[_Begun]:
        """A thought that reaches its limit is closed for the model, which must then answer."""
        text, limit = self._prompter.text, self.info.thinking_tokens

        def closed(tokens: list[int]) -> bool:
            return marks.closing in text(tokens[-_MARK_TOKENS:], marks=True)

        decoding = Decoding(max_tokens=limit, stops=self._ends, closed=closed)
        rows = [opening.tokens for opening in begun]
        thoughts = (
            [w.tokens for w in self.engine.write(rows, decoding)] if limit else [[]] * len(rows)
        )
        closing, bridge = self._prompter.tokens([marks.closing, marks.bridge], whole=False)
        ended = []
        for opening, thought in zip(begun, thoughts, strict=True):
            cut = "thought" if thought and not decoding.over(thought) else None
            if not closed(thought):
                thought = [token for token in thought if token not in self._ends] + closing
            thinking = text(thought, marks=True).partition(marks.closing)[0].strip() or None
            how = replace(opening.how, thinking=thinking, cut=cut)
            ended.append(_Begun(opening.tokens + thought + bridge, how))
        # The blank line after a thought is no part of the answer.
        ahead = self.engine.write(
            [closed.tokens for closed in ended], Decoding(max_tokens=2, stops=self._ends)
        )
        for opening, written in zip(ended, ahead, strict=True):
            opening.tokens.extend(
                takewhile(lambda t: not text([t], marks=True).strip(), written.tokens)
            )
        return ended

    def _generations(self, decoding: Decoding, begun: list[_Begun]) -> list[Generation]:
        generations = []
        replies = self.engine.write([opening.tokens for opening in begun], decoding)
        for (_, how), written in zip(begun, replies, strict=True):
            text = self._prompter.text([t for t in written.tokens if t not in self._ends]).strip()
            logit = self._checked(written.odds) if decoding.abstaining else None
            how = replace(how, cut=how.cut or (None if decoding.over(written.tokens) else "answer"))
            generations.append(Generation(text=text, logit=logit, **how.said))
        return generations

    def _verdicts(self, begun: list[_Begun]) -> list[Verdict | Refusal]:
        def place(text: str) -> int | None:
            return stated.at if (stated := stated_verdict(text)) else 0

        verdicts = []
        for opening, text, chances in self._read(begun, (self._yes, self._no), place):
            both = None if chances is None else (chances[0], chances[1])
            mass = both and min(1.0, sum(map(math.exp, both)))
            verdicts.append(verdict_of(text, both, mass, opening.how, graded=True))
        return verdicts

    def _picks(self, choice: Choice, begun: list[_Begun]) -> list[Picked | Refusal]:
        """By the first tokens of its words."""
        groups = list(map(self._prompter.openings, choice.words))
        groups = [
            [t for t in group if sum(t in other for other in groups) == 1] for group in groups
        ]
        if not all(groups):
            raise DisqError(f"The tokens of {self.info.name!r} cannot tell these labels apart.")
        picks: list[Picked | Refusal] = []

        def place(text: str) -> int:
            return named[1] if (named := named_option(text, choice)) else 0

        for opening, text, logs in self._read(begun, groups, place):
            assert logs
            named = named_option(text, choice)
            chances = shares([math.exp(log - max(logs)) for log in logs])
            option = named[0] if named else logs.index(max(logs))
            how = replace(opening.how, reply=text or None)
            picked = Picked(option=option, chances=chances, **how.said)
            picks.append(picked if named or not text else no_option(text))
        return picks

    def _read(
        self, begun: list[_Begun], groups: Sequence[list[int]], place: Callable[[str], int | None]
    ) -> Iterator[tuple[_Begun, str, list[float] | None]]:
        """Each one's reply, if it thought, and the logarithm of each group of tokens' chance.

        After a thought it may open with other words, so it is read at the `place` in its reply.
        """
        text, rows = self._prompter.text, [opening.tokens for opening in begun]
        replies: list[list[int]] = [[]] * len(rows)
        if self._marks:
            decoding = Decoding(max_tokens=VERDICT_TOKENS, stops=self._ends)
            replies = [written.tokens for written in self.engine.write(rows, decoding)]
        texts = [text(reply) if reply else "" for reply in replies]
        places = list(map(place, texts))
        for number, (reply, at) in enumerate(zip(replies, places, strict=True)):
            within = (n for n in range(len(reply)) if len(text(reply[: n + 1])) > (at or 0))
            rows[number] = rows[number] + reply[: next(within, 0)]
        reduced = self.engine.read(rows, partial(_log_chances, groups))
        for opening, words, at, logs in zip(begun, texts, places, reduced, strict=True):
            self._checked(logs[0] - logs[1])
            yield opening, words, None if at is None else logs

    def _checked(self, logit: float) -> float:
        if math.isnan(logit):
            raise not_numbers(self.info)
        return bounded(logit)


def _log_chances(groups: Sequence[list[int]], logits: torch.Tensor) -> torch.Tensor:
    logits = logits.float()
    sums = [logits[:, tokens].logsumexp(-1) for tokens in groups]
    return torch.stack(sums, dim=-1) - logits.logsumexp(-1, keepdim=True)


def load_local(
    source: ModelFiles,
    family: str,
    placing: Placing,
    thinking_tokens: int | None = None,
    chat_template: bool = True,
) -> LocalModel:
    auto_class, engine = _ENGINES[family]
    if is_multimodal(source):
        auto_class = AutoModelForImageTextToText
    network, tokenizer = load_pretrained(auto_class, source, placing, halved=True)
    pack_weights(network)
    warnings = []
    if not chat_template:
        warnings.append(_TEMPLATE_OFF)
    elif family == "causal" and not tokenizer.chat_template:
        warnings.append(_NO_TEMPLATE)
    running = engine(network)
    if isinstance(running, CausalEngine) and largest_tree(network) and not running.tree_limit:
        warnings.append(_NO_SHARING)
    declared = network.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])}
    info = describe(source, family, network, placing, *warnings)
    model = LocalModel(running, tokenizer, ends - {None}, info, chat_template)
    if family == "causal":
        model.find_thinking(thinking_tokens)
    return model


def _spellings(vocabulary: dict[str, int], words: Sequence[str]) -> list[int]:
    """The tokens that are one of `words`: small, capitalised or in capitals, spaced or not."""
    forms = {form for word in words for form in (word.lower(), word.capitalize(), word.upper())}
    spelled = (space + form for form in forms for space in _SPACES)
    return sorted(vocabulary[token] for token in spelled if token in vocabulary)
