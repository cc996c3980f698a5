"""Events against QA-SRL Gold's verbs and arguments: `python -m benchmarks.events`."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Any

from disq_core.corpus.pair import Event, Pair, Range
from disq_core.english import pipeline_name
from disq_core.events.finding import find_events


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """Each list has one entry a case, so that its mean is the figure and its length the n."""

    verbs: list[bool]
    arguments: list[bool]
    lengths: list[float]


def read_sentences(corpora: Path) -> list[dict[str, Any]]:
    lines = (corpora / "qasrl" / "sentences.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def measure(sentences: Sequence[dict[str, Any]]) -> Coverage:
    texts = [" ".join(sentence["tokens"]) for sentence in sentences]
    pairs = [Pair(id=str(n), sentence1=text, sentence2=text) for n, text in enumerate(texts)]
    coverage = Coverage(verbs=[], arguments=[], lengths=[])
    for sentence, text, found in zip(sentences, texts, find_events(pairs), strict=True):
        events = [event for event in found.events if event.side == 1]
        starts = [0, *accumulate(len(token) + 1 for token in sentence["tokens"])]
        if len(events) > 1:
            coverage.lengths.extend(_length(event) / len(text) for event in events)
        for verb in sentence["verbs"]:
            word = (starts[verb["index"]], starts[verb["index"] + 1] - 1)
            event = next((e for e in events if _overlap([e.predicate], [word])), None)
            coverage.verbs.append(event is not None)
            for role in verb["roles"]:
                if event and role["question"].split()[0] in ("Who", "What"):
                    spans = [(starts[start], starts[end] - 1) for start, end in role["spans"]]
                    coverage.arguments.append(_overlap(event.ranges, spans))
    return coverage


def _length(event: Event) -> int:
    return sum(end - start for start, end in event.ranges)


def _overlap(ranges: Sequence[Range], others: Sequence[Range]) -> bool:
    return any(a < d and c < b for a, b in ranges for c, d in others)


def main() -> None:
    sentences = read_sentences(Path(os.environ.get("DISQ_TEST_DATA", "../shared/data")))
    half = len(sentences) // 2
    print(pipeline_name())
    for name, part in (
        ("first half (development)", sentences[:half]),
        ("second half (held out)", sentences[half:]),
        ("all", sentences),
    ):
        coverage = measure(part)
        print(f"{name}: {len(part)} sentences")
        for label, cases in (
            ("gold verbs that are an event's predicate", coverage.verbs),
            ("their who/what arguments that the event overlaps", coverage.arguments),
            ("event length over sentence length, where there are several", coverage.lengths),
        ):
            print(f"  {fmean(cases):6.1%}  {label} (n = {len(cases)})")


if __name__ == "__main__":
    main()
