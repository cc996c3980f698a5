"""What a probe needs from a model: a batch of questions in, a batch of replies out."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

FINDER_CARD = "finder.json"
"""Marks a folder that `disq train` wrote."""
Progress = Callable[[int, int | None], None]
"""Told the bytes downloaded so far, and the total if it is known."""
CERTAIN = 100.0
"""The logit of strength 1, and negated of strength 0: finite, so that it can be stored."""
DTYPES = ("float32", "bfloat16", "float16")
THINKING_TOKENS = 1024
"""For a model that always thinks first, where the user names no number."""
TRIAL = "Is water wet? Answer yes or no."
"""What a generative model is asked as it loads, to learn how it answers."""


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """`revision` is the hub's commit, or for a folder a fingerprint of its weights.

    `family` is extractive, masked, seq2seq, causal, nli or served. A served `device` is a URL,
    and its `revision` the model that the server reports. One that is not `graded` gives no
    probabilities.

    `warnings` say in words what a reader of this model's answers should know. `files` is a digest
    of its config, tokenizer and template, and `thinking_tokens` what it may spend before an answer.
    """

    name: str
    family: str
    revision: str
    dtype: str
    device: str
    warnings: tuple[str, ...] = ()
    files: str | None = None
    thinking_tokens: int = 0
    graded: bool = True
    torch: str | None = None
    transformers: str | None = None
    readout: str | None = None


@dataclass(frozen=True, kw_only=True)
class Said:
    """What a model that writes adds to a result.

    `prompt` is the exact text that it got, and `thinking` what it wrote before its answer. `cut` is
    "answer" or "thought" where that reached its limit of tokens. `reply` has the words from which
    a verdict was read.
    """

    prompt: str | None = None
    thinking: str | None = None
    cut: str | None = None
    reply: str | None = None

    @property
    def said(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(Said)}


@dataclass(frozen=True, kw_only=True)
class Query:
    """A question on two sentences, to be answered from sentence `answer_side`."""

    question: str
    sentence1: str
    sentence2: str
    answer_side: int


@dataclass(frozen=True, kw_only=True)
class Reply(Said):
    """`start` and `end` lie in the answering sentence, and are None for text that is not in it."""

    text: str
    start: int | None
    end: int | None
    strength: float
    logit: float


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Something to call true or false of a `passage`.

    A generative model is shown `preamble` and then `question`; claims with the same preamble, which
    holds the passage, can share its computation. An NLI model gets `passage` and `statement`.
    """

    passage: str
    statement: str
    preamble: str
    question: str


@dataclass(frozen=True, kw_only=True)
class Verdict(Said):
    """`strength` is P(yes) / (P(yes) + P(no)), and `mass` that sum where the model gives one."""

    strength: float
    logit: float
    mass: float | None = None


@dataclass(frozen=True, kw_only=True)
class Generation(Said):
    """`logit` is the log-odds that it does not abstain, where asked for and where it is known."""

    text: str
    logit: float | None = None


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A `question` whose reply is one of `words`, each of which stands for one of `names`.

    No two of the words begin alike. An NLI model gets `passage` and a statement for each.
    """

    question: str
    words: tuple[str, ...]
    names: tuple[str, ...]
    passage: str
    statements: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Picked(Said):
    """The place of a choice's option. `chances` add up to 1, where the model gives them."""

    option: int
    chances: list[float] | None = None


@dataclass(frozen=True, kw_only=True)
class StructuredPrompt:
    """A `prompt` whose reply has these `fields`, each with its JSON schema.

    Not every model can be held to a schema, so the prompt must say what the reply is to be. A
    single field may be given alone: after its name or `lead_words`, and as one of `spellings`,
    which maps a text to the value that it stands for.
    """

    prompt: str
    fields: Mapping[str, Mapping[str, Any]]
    spellings: Mapping[str, Any] = field(default_factory=dict)
    lead_words: tuple[str, ...] = ()

    @property
    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": dict(self.fields),
            "required": list(self.fields),
            "additionalProperties": False,
        }


@dataclass(frozen=True, kw_only=True)
class StructuredReply(Said):
    values: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Gap:
    """The text on each side of one masked word. `marks` are ranges in `before + after`."""

    before: str
    after: str
    marks: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Filling:
    """The `state` at a gap, two thirds of the way up, and the log-probabilities of `words`.

    `marked` has a row for each of the gap's marks: the mean state of its tokens, at that height.
    """

    state: "NDArray[np.float32]"
    words: "NDArray[np.float32]"
    marked: "NDArray[np.float32]"


class Clause(NamedTuple):
    """What a read-out is told of an event. `predicate` is a range in its sentence."""

    predicate: tuple[int, int]
    length: int
    depth: int
    episodic: bool


@dataclass(frozen=True, kw_only=True)
class TextPair:
    """Two sentences whose events are to be rated. `backwards`, the first is sentence 2."""

    first: str
    second: str
    backwards: bool
    first_clauses: tuple[Clause, ...]
    second_clauses: tuple[Clause, ...]


@dataclass(frozen=True, kw_only=True)
class Rating:
    """Each relation's log-odds against none: for the whole `pair`, and by row and column."""

    pair: list[float]
    cells: list[list[list[float]]]


@dataclass(frozen=True, kw_only=True)
class Refusal:
    """Why a model cannot take a query, as a clause that follows a colon."""

    reason: str
    reply: str | None = None
    """What it said, if that could not be read. It would say the same again."""
    too_long: bool = False


class Model(Protocol):
    @property
    def info(self) -> ModelInfo: ...


class Answerer(Model, Protocol):
    """A model that can take the open probe."""

    def answer(self, queries: Sequence[Query]) -> list[Reply | Refusal]:
        """One result for each query, in order, whatever else is in the batch."""
        ...


class Filler(Model, Protocol):
    """A masked model, which takes the open probe by filling in connectives."""

    @property
    def fingerprint(self) -> str: ...

    def fill(self, gaps: Sequence[Gap], words: Sequence[str]) -> list[Filling | Refusal]:
        """One result for each gap, in order. A word of several tokens is taken by its first."""
        ...


class Judge(Model, Protocol):
    """A model that can take the true/false probe."""

    def judge(self, claims: Sequence[Claim]) -> list[Verdict | Refusal]:
        """One result for each claim, in order, whatever else is in the batch."""
        ...


class Generator(Model, Protocol):
    """A model that writes."""

    def write_fields(
        self, prompts: Sequence[StructuredPrompt], *, max_tokens: int
    ) -> list[StructuredReply | Refusal]:
        """One result for each prompt, in order. A prompt too long is refused, never cut."""
        ...


def sigmoid(logit: float) -> float:
    if abs(logit) == CERTAIN:
        return float(logit > 0)
    return math.exp(min(logit, 0)) / (1 + math.exp(-abs(logit)))


def bounded(logit: float) -> float:
    return max(-CERTAIN, min(CERTAIN, logit))
