"""The true/false probe's fast path against its rivals: `python -m benchmarks.fast_path [PAIRS]`."""

import argparse
import copy
import os
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from benchmarks.baselines.products import share_of_limit
from benchmarks.baselines.rivals import Rivals
from benchmarks.made_up.random_llama import SHAPES, random_llama
from disq_core.corpus.alignment import align_event
from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.corpus.pair import Pair, event_id
from disq_core.corpus.sample import sample_pairs
from disq_core.errors import DisqError
from disq_core.events.finding import find_events
from disq_core.files.source import load_files
from disq_core.models.contract import Claim, ModelInfo, Verdict
from disq_core.models.families.engines import CausalEngine
from disq_core.models.families.local import LocalModel
from disq_core.models.files import locate
from disq_core.models.generative import GenerativeModel, claim_prompt
from disq_core.models.runtime.batching import token_budget
from disq_core.models.runtime.devices import Placing, choose_device
from disq_core.models.runtime.kernels import pack_weights
from disq_core.models.runtime.pretrained import load_pretrained
from disq_core.probes.true_false.asking import scored_questions, word_claim
from disq_core.probes.true_false.passages import Extras, passage
from disq_core.probes.true_false.wording import DEFAULT_CLAIMS

TED = Path(os.environ.get("DISQ_TEST_DATA", "../shared/data")) / "disq" / "dataset_TED.json"
FAST, SINGLE, PLAIN = "fast path", "one generate call a question", "plain batches"
HARNESS = "lm-evaluation-harness"


def read_pairs(path: Path | None) -> Sequence[Pair]:
    if path or TED.exists():
        return read_corpus(load_files([path or TED]), ReadOptions()).pairs
    print("The TED set is absent: using the sample pairs, with each sentence as one event.")
    return [
        replace(
            pair,
            events=tuple(
                align_event(
                    pair.sentence(side), pair.sentence(side), id=event_id(side, 1), side=side
                )
                for side in (1, 2)
            ),
        )
        for pair in sample_pairs().pairs
    ]


def distinct_tokens(prompts: Sequence[Sequence[int]]) -> int:
    """Where the tokens that prompts open with alike count once."""
    nodes: dict[tuple[int, int], int] = {}
    for prompt in prompts:
        node = -1
        for token in prompt:
            node = nodes.setdefault((node, token), len(nodes))
    return len(nodes)


def race(
    model: GenerativeModel, rivals: Rivals, network: Any, steps: list[list[list[Claim]]]
) -> None:
    """The rivals take turns on each step of pairs, so that a busy spell slows them alike."""
    others: dict[str, Callable[[Sequence[str]], list[float]]] = {
        SINGLE: rivals.one_at_a_time,
        PLAIN: rivals.plain_batches,
        **({HARNESS: rivals.harness} if rivals.has_harness else {}),
    }
    seconds: dict[str, float] = defaultdict(float)
    logits: dict[str, list[float]] = defaultdict(list)
    tokens: Counter[str] = Counter()
    # A GPU needs a full step to warm up.
    trial = steps[0][0][:2] if network.device.type == "cpu" else [c for p in steps[0] for c in p]
    warm = [each.prompt or "" for each in model.judge(trial) if isinstance(each, Verdict)]
    for name, run in others.items():
        run(warm[:8] if name == SINGLE else warm)
    for step in steps:
        started = time.perf_counter()
        results = model.judge([claim for claims in step for claim in claims])
        seconds[FAST] += time.perf_counter() - started
        verdicts = [each for each in results if isinstance(each, Verdict)]
        if len(verdicts) < len(results):
            raise DisqError("The model refused a prompt. Choose other pairs.")
        logits[FAST] += [verdict.logit for verdict in verdicts]
        prompts = [verdict.prompt or "" for verdict in verdicts]
        for name, run in others.items():
            started = time.perf_counter()
            logits[name] += run(prompts)
            seconds[name] += time.perf_counter() - started
        rows = rivals.encode(prompts)
        tokens.update(all=sum(map(len, rows)), needed=distinct_tokens(rows))
        for claims in step:
            tokens["unshared"] += distinct_tokens(rows[: len(claims)])
            rows = rows[len(claims) :]
    report(network, seconds, logits, tokens)


def report(
    network: Any, seconds: dict[str, float], logits: dict[str, list[float]], tokens: Counter[str]
) -> None:
    count, ceiling = len(logits[FAST]), tokens["all"] / tokens["unshared"]
    print(f"{count} questions of {tokens['all'] / count:.0f} tokens")
    print(f"all tokens to those unshared within a pair: {ceiling:.2f}×")
    for name, spent in seconds.items():
        ratio = spent / seconds[FAST]
        gain = f"  (fast path: {ratio:.2f}×, {ratio / ceiling:.0%} of the token ratio)"
        print(f"{name:30}{count / spent:8.1f} questions/s{'' if name == FAST else gain}")
    if HARNESS not in seconds:
        print(f"{HARNESS} is not installed: pip install -r requirements-benchmarks.txt")
    head = network.get_output_embeddings().weight.numel()
    body = network.base_model.num_parameters(exclude_embeddings=True)
    operations = 2 * (body * tokens["needed"] + head * count)
    print(share_of_limit(network, operations, seconds[FAST]))
    both = list(zip(logits[FAST], logits[SINGLE], strict=True))
    moved = max(abs(fast - single) for fast, single in both)
    print(f"largest difference in a verdict's logit from one call a question: {moved:.2g}")
    print(
        f"verdicts that close to the threshold: {sum(abs(x) <= moved for x, _ in both)} of {count}"
    )
    print(f"verdicts that differ: {sum((a > 0) != (b > 0) for a, b in both)}")


def pair_claims(pair: Pair) -> list[Claim]:
    (found,), text = find_events([pair]), passage(pair, DEFAULT_CLAIMS, Extras())
    return [word_claim(text, asked, DEFAULT_CLAIMS) for asked in scored_questions(pair, found)]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="?", type=Path, help="default: the TED set")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--random-weights", choices=SHAPES, help="a shape, in place of a model")
    parser.add_argument("--device")
    parser.add_argument("--limit", type=int, help="how many pairs: 8 on a CPU, else 96")
    options = parser.parse_args(arguments)

    device = choose_device(options.device)
    limit, step = (8, 2) if device == "cpu" else (96, 32)
    limit = options.limit or limit
    asked = [claims for pair in read_pairs(options.pairs) if (claims := pair_claims(pair))]
    chosen = asked[:: max(1, len(asked) // limit)][:limit]
    if name := options.random_weights:
        texts = (claim_prompt(claim) for claims in asked for claim in claims)
        network, tokenizer = random_llama(name, device, texts)
    else:
        name = options.model
        network, tokenizer = load_pretrained(
            AutoModelForCausalLM, locate(name), Placing(device), halved=True
        )
    dtype = str(network.dtype).removeprefix("torch.")
    info = ModelInfo(name=name, family="causal", revision="", dtype=dtype, device=device)
    # The rivals get the network as `transformers` loads it.
    plain = copy.deepcopy(network) if device == "cpu" else network
    pack_weights(network)
    engine = CausalEngine(network)
    on_gpu = device.startswith("cuda")
    hardware = (
        torch.cuda.get_device_name(device) if on_gpu else f"{torch.get_num_threads()} threads"
    )
    print(f"{name}, {dtype}, {device} ({hardware}), {len(chosen)} pairs")
    if not engine.tree_limit:
        print("This architecture shares nothing: its fast path is plain batches.")
    race(
        GenerativeModel(LocalModel(engine, tokenizer, [], info)),
        Rivals(plain, tokenizer, token_budget(device)),
        network,
        [chosen[start : start + step] for start in range(0, len(chosen), step)],
    )


if __name__ == "__main__":
    try:
        main()
    except DisqError as error:
        sys.exit(str(error))
