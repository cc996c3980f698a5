"""Batched answers against one `transformers` call a question: `python -m benchmarks.batching`."""

import argparse
import math
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from benchmarks.baselines.products import share_of_limit
from benchmarks.corpora import GUM_PAIRS
from disq_core.corpus.pair import other_side
from disq_core.events.finding import find_events
from disq_core.events.phrasing import phrase_events
from disq_core.models.contract import Query, Reply
from disq_core.models.loading import QA_MODEL, load_model
from disq_core.notebook.asking import read_pairs
from disq_core.probes.open.wording import DEFAULT_WORDING
from disq_core.probes.relations import RELATIONS

_TURN = 72


class OneAtATime:
    """Plain `transformers` and a search of every span, sharing no code with the product.

    Its words are runs of letters and digits, with inner apostrophes and decimal marks.
    """

    def __init__(self, folder_or_id: str, revision: str | None = None) -> None:
        options = {"revision": revision, "local_files_only": True}
        self.tokenizer = AutoTokenizer.from_pretrained(folder_or_id, **options)
        self.network = AutoModelForQuestionAnswering.from_pretrained(
            folder_or_id, dtype=torch.float32, **options
        )

    def answer(self, query: Query) -> tuple[str, float]:
        """The answer's text and strength."""
        context = f"{query.sentence1} {query.sentence2}"
        inputs = self.tokenizer(
            query.question, context, return_offsets_mapping=True, return_tensors="pt"
        )
        offsets = inputs.pop("offset_mapping")[0].tolist()
        with torch.inference_mode():
            output = self.network(**inputs)
        starts, ends = output.start_logits[0].tolist(), output.end_logits[0].tolist()
        tokens = [
            (n, start, end)
            for n, (start, end) in enumerate(offsets)
            if inputs.token_to_sequence(n) == 1
            and context[start:end].strip()
            and (end > len(query.sentence1)) == (query.answer_side == 2)
        ]
        firsts = [(n, start) for n, start, _ in tokens if not _cuts_word(context, start)]
        lasts = [(n, end) for n, _, end in tokens if not _cuts_word(context, end)]
        score, text = max(
            (starts[first] + ends[last], context[start:end])
            for first, start in firsts
            for last, end in lasts
            if first <= last and any(map(str.isalnum, context[start:end]))
        )
        return text, 1 / (1 + math.exp(starts[0] + ends[0] - score))


def _cuts_word(text: str, at: int) -> bool:
    padded = f"  {text}   "

    def joins(n: int) -> bool:
        before, character, after = padded[n - 1], padded[n], padded[n + 1]
        if character in "'’":
            possessive = after == "s" and not padded[n + 2].isalnum()
            return before.isalnum() and after.isalnum() and not possessive
        return character.isalnum() or (character in ".," and (before + after).isdigit())

    return joins(at + 1) and joins(at + 2)


def product_queries(path: Path, count: int) -> Sequence[Query]:
    pairs = read_pairs(path)[:count]
    return [
        Query(
            question=DEFAULT_WORDING.question(relation, phrase_events([event.text])[0]),
            sentence1=pair.sentence1,
            sentence2=pair.sentence2,
            answer_side=other_side(event.side),
        )
        for pair, found in zip(pairs, find_events(pairs), strict=True)
        for event in found.events
        for relation in RELATIONS
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="?", type=Path, default=GUM_PAIRS)
    parser.add_argument("--model", default=QA_MODEL)
    parser.add_argument("--limit", type=int, default=10, help="how many pairs")
    options = parser.parse_args()

    queries = product_queries(options.pairs, options.limit)
    model = load_model(options.model, device="cpu")
    plain = OneAtATime(options.model)
    plain.answer(queries[0])

    replies: list[Reply] = []
    expected: list[tuple[str, float]] = []
    batched = single = 0.0
    # In turns, so that a busy spell slows both alike.
    for start in range(0, len(queries), _TURN):
        turn, started = queries[start : start + _TURN], time.perf_counter()
        replies += [reply for reply in model.answer(turn) if isinstance(reply, Reply)]
        between = time.perf_counter()
        expected += [plain.answer(query) for query in turn]
        batched += between - started
        single += time.perf_counter() - between

    both = list(zip(replies, expected, strict=True))
    difference = max(abs(reply.strength - strength) for reply, (_, strength) in both)
    print(f"{options.model}: {len(queries)} questions, {torch.get_num_threads()} CPU threads")
    print(f"largest difference in strength: {difference:.1e}")
    print(f"answers that differ: {sum(reply.text != text for reply, (text, _) in both)}")
    print(f"one at a time: {len(queries) / single:.1f} questions/s")
    print(f"batched: {len(queries) / batched:.1f} questions/s ({single / batched:.2f}×)")
    texts = [(query.question, f"{query.sentence1} {query.sentence2}") for query in queries]
    tokens = sum(map(len, plain.tokenizer(texts)["input_ids"]))
    weights = plain.network.base_model.num_parameters(exclude_embeddings=True)
    print(share_of_limit(plain.network, 2 * weights * tokens, batched))


if __name__ == "__main__":
    main()
