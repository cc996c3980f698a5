"""What a probe's run would take, with no model loaded and no server asked."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection

from db.store import datasets, runs
from db.store.datasets import Dataset
from db.store.outputs import replies
from db.workflows.access import User
from db.workflows.jobs.cache import FRESH, input_text, model_key, reply_key, valid_since
from db.workflows.jobs.contract import MODEL_OPTIONS, Plan
from db.workflows.jobs.probing import RunRequest, all_pairs, same_run
from disq_core.models.loading import check_model, token_counter
from disq_core.models.served.client import LIMIT_FIELDS
from disq_core.probes.batches import within_limits
from disq_core.probes.costs import Cost, Counting, scaled_up
from disq_core.probes.registry import PROBES

SAMPLE = 1000
_CHARACTERS_A_TOKEN, _TEMPLATE_TOKENS = 4, 8


def run_cost(user: User, dataset: Dataset, request: RunRequest, sample: int = SAMPLE) -> Cost:
    """Past `sample` pairs, it counts that many, spread evenly."""
    user.must_own()
    plan, probe = request.plan(user, dataset), PROBES[request.probe]
    family, revision = "served", None
    count: Callable[[Sequence[str]], int] = _guessed_tokens
    if not request.endpoint:
        source, family = check_model(plan.model, probe.capability)
        revision, count = source.revision, token_counter(source, family, request.chat_template)
    sampled = min(sample, plan.size)
    places = {number * plan.size // sampled for number in range(sampled)}
    settings = {key: own for key, own in plan.settings.items() if not key.startswith("readout")}
    with user.read() as connection:
        ask = within_limits(probe.asker(settings, all_pairs(connection, plan), whole_matrix=False))
        pairs = islice(datasets.read_pairs(connection, dataset.id), plan.size)
        chosen = {position: pair for position, pair in enumerate(pairs) if position in places}
        known = _provenance(connection, plan, revision)
        earlier = same_run(connection, plan, known)
    done, model, counts = earlier.done if earlier else 0, Counting(family), Counter[str]()
    old = ask([pair for n, pair in chosen.items() if n < done], Counting(family))
    new = ask([pair for n, pair in chosen.items() if n >= done], model)
    key = model_key(plan.model, plan.settings, known)
    keys = [reply_key(key, input_text(method, one, {})) for method, one, _ in model.asked]
    with user.read() as connection:
        since = valid_since(connection, plan.model, key)
        lendable = sum(r.questions for r in runs.find(connection, model=plan.model))
        stored = {} if plan.settings.get(FRESH) else replies.find(connection, keys, since)
    unasked = [asked for asked, own in zip(model.asked, keys, strict=True) if own not in stored]
    thought = plan.settings.get("thinking_tokens", known.get("thinking_tokens", 0))
    counts["questions"] = sum(len(one.answers) for one in (*old, *new))
    counts["reused"] = sum(len(one.answers) for one in old) + len(keys) - len(unasked)
    counts["prompt_tokens"] = count([text for *_, text in unasked])
    own_limit = next(filter(None, map(plan.settings.get("request", {}).get, LIMIT_FIELDS)), None)
    own_limit = own_limit if isinstance(own_limit, int) else None
    most = (own_limit or model.most_written(how) + thought for how, *_ in unasked)
    counts["completion_tokens"] = sum(most)
    whole = scaled_up(counts, plan.size / sampled)
    unknown = not (known or own_limit or "thinking_tokens" in plan.settings)
    return Cost(
        model=plan.model,
        pairs=plan.size,
        sampled=sampled,
        guessed=bool(request.endpoint),
        controls="hallucination" in probe.flags and bool(unasked),
        may_think=unknown and family in ("causal", "served"),
        **whole | {"reused": min(whole["reused"], lendable)},
    )


def _guessed_tokens(texts: Sequence[str]) -> int:
    return sum(len(text) // _CHARACTERS_A_TOKEN + _TEMPLATE_TOKENS for text in texts)


def _provenance(connection: Connection, plan: Plan, revision: str | None) -> dict[str, Any]:
    """That of the model's last run under the same options, which a new one would share."""
    alike = (
        run.provenance
        for run in runs.find(connection, model=plan.model, job=plan.job)
        if run.provenance
        and revision in (None, run.provenance["revision"])
        and all(run.settings.get(name) == plan.settings.get(name) for name in MODEL_OPTIONS)
    )
    return next(alike, {})
