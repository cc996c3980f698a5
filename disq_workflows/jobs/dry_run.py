"""What a probe's run would take, found by putting its questions to a model that only counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import Connection

from db import datasets, runs
from db.datasets import Dataset
from db.outputs import replies
from db.runs import PROBING
from disq_core.models.contract import (
    CERTAIN,
    THINKING_TOKENS,
    Claim,
    Query,
    Rating,
    Reply,
    TextPair,
    Verdict,
)
from disq_core.models.generative import ANSWER_TOKENS, claim_prompt, query_prompt
from disq_core.models.loading import check_model, token_counter
from disq_core.models.replies import VERDICT_TOKENS
from disq_core.models.served.client import LIMIT_FIELDS
from disq_core.models.spec import Provenance
from disq_core.probes.batches import within_limits
from disq_core.probes.registry import PROBES, complete
from disq_core.probes.spec import RunSpec
from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.jobs.cache import input_text, model_key, reply_key, valid_since
from disq_workflows.jobs.probing import ProbingJob, all_pairs

SAMPLE = 1000
_CHARACTERS_A_TOKEN, _TEMPLATE_TOKENS = 4, 8


class CountingModel:
    """It says no. `asked` has each method, its input, and the text that its family would read."""

    def __init__(self, family: str) -> None:
        self.asked: list[tuple[str, Any, str]] = []
        self._family, self._writes = family, family in ("causal", "seq2seq", "served")

    def _keep(self, method: str, inputs: Sequence[Any], text: Callable[[Any], str]) -> None:
        self.asked += [(method, asked, text(asked)) for asked in inputs]

    def judge(self, claims: Sequence[Claim]) -> list[Verdict]:
        def text(claim: Claim) -> str:
            return claim_prompt(claim) if self._writes else f"{claim.passage} {claim.statement}"

        self._keep("judge", claims, text)
        return [Verdict(strength=0, logit=-CERTAIN)] * len(claims)

    def answer(self, queries: Sequence[Query]) -> list[Reply]:
        def text(query: Query) -> str:
            bare = f"{query.question} {query.sentence1} {query.sentence2}"
            return query_prompt(query) if self._writes else bare

        self._keep("answer", queries, text)
        return [Reply(text="", start=None, end=None, strength=0, logit=-CERTAIN)] * len(queries)

    def most_written(self, method: str) -> int:
        """Tokens in the reply to one question."""
        if method == "judge":
            return VERDICT_TOKENS if self._family == "served" else 0
        return ANSWER_TOKENS if self._writes else 0


class CountingRater(CountingModel):
    seen = ()

    def rate(self, texts: Sequence[TextPair]) -> list[Rating]:
        self._keep("rate", texts, lambda pair: f"{pair.first} _, {pair.second}")
        no = [-CERTAIN] * 16
        return [
            Rating(pair=no, cells=[[no] * len(pair.second_clauses)] * len(pair.first_clauses))
            for pair in texts
        ]


@dataclass(frozen=True, kw_only=True)
class Cost:
    """The tokens are those of the questions that are not `reused`, without their controls.

    All is scaled up from `sampled` pairs. Tokens are `guessed` where there is no tokenizer.
    """

    model: str
    pairs: int
    sampled: int
    questions: int
    reused: int
    prompt_tokens: int
    completion_tokens: int
    guessed: bool
    controls: bool
    may_think: bool

    def sentence(self) -> str:
        about = "about " if self.sampled < self.pairs else ""
        text = f"{self.model}: {about}{counted(self.questions, 'question')}"
        text += f" on {counted(self.pairs, 'pair')}"
        if self.reused:
            text += f", {about}{self.reused:,} answered before"
        text += f"; {'about ' if self.guessed else about}{self.prompt_tokens:,} tokens in"
        if self.completion_tokens:
            text += f", and at most {self.completion_tokens:,} out"
        if self.may_think:
            text += f", or {THINKING_TOKENS:,} more a question if it thinks first"
        controls = "Checking for hallucination adds three questions a link."
        return f"{text}. {controls}" if self.controls else f"{text}."


def run_cost(user: User, dataset: Dataset, spec: RunSpec, sample: int = SAMPLE) -> Cost:
    """It loads no model and asks no server. Past `sample` pairs, it counts that many."""
    user.must_own()
    size = ProbingJob.plan(user, dataset, spec).size
    spec, probe = complete(spec), PROBES[spec.probe]
    family, revision = "served", None
    count_tokens: Callable[[Sequence[str]], int] = _guessed_tokens
    if not spec.endpoint:
        source, family = check_model(spec.model, probe.capability)
        revision, count_tokens = source.revision, token_counter(source, family, spec.chat_template)
    model = CountingRater(family) if family == "masked" else CountingModel(family)
    sampled = min(sample, size)
    places = {number * size // sampled for number in range(sampled)}
    with user.read() as connection:
        ask = within_limits(probe.asker(spec, all_pairs(connection, dataset.id), False))
        pairs = islice(datasets.read_pairs(connection, dataset.id), size)
        chosen = [pair for position, pair in enumerate(pairs) if position in places]
        known = _last_provenance(connection, spec, revision)
    questions = sum(len(probed.answers) for probed in ask(chosen, model))
    with user.read() as connection:
        unanswered = _unanswered(connection, spec, known, model)
        answered_ever = sum(run.questions for run in runs.find(connection, model=spec.model))

    limits = (value for name, value in (spec.request or {}).items() if name in LIMIT_FIELDS)
    limit = next((value for value in limits if isinstance(value, int)), None)
    thought = known.thinking_tokens if spec.thinking_tokens is None else spec.thinking_tokens
    written = sum(limit or model.most_written(method) + thought for method, *_ in unanswered)
    scale, share_reused = size / sampled, 1 - len(unanswered) / max(1, len(model.asked))
    knows_thought = known or limit or spec.thinking_tokens is not None
    return Cost(
        model=spec.model,
        pairs=size,
        sampled=sampled,
        questions=round(scale * questions),
        reused=min(round(scale * share_reused * questions), answered_ever),
        prompt_tokens=round(scale * count_tokens([text for *_, text in unanswered])),
        completion_tokens=round(scale * written),
        guessed=bool(spec.endpoint),
        controls=probe.asks_every_cell and spec.controls and bool(unanswered),
        may_think=not knows_thought and family in ("causal", "served"),
    )


def _unanswered(
    connection: Connection, spec: RunSpec, known: Provenance, model: CountingModel
) -> list[tuple[str, Any, str]]:
    """What the model was asked, less what the cache has."""
    key = model_key(spec, known)
    keys = [reply_key(key, input_text(method, asked, {})) for method, asked, _ in model.asked]
    since = valid_since(connection, spec.model, key)
    cached = {} if spec.fresh else replies.find(connection, keys, since)
    return [asked for asked, key in zip(model.asked, keys, strict=True) if key not in cached]


def _guessed_tokens(texts: Sequence[str]) -> int:
    return sum(len(text) // _CHARACTERS_A_TOKEN + _TEMPLATE_TOKENS for text in texts)


def _last_provenance(connection: Connection, spec: RunSpec, revision: str | None) -> Provenance:
    """That of the model's last run under the same options, which a new one would share."""
    for run in runs.find(connection, model=spec.model, job=PROBING):
        alike = run.spec.runs_like(spec) and run.spec.readout == spec.readout
        if alike and run.provenance and revision in (None, run.provenance.revision):
            return run.provenance
    return Provenance()
