"""A probed pair as a run's export has it. The keys are a public format."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from disq_core.corpus.records import event_record, pair_record
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.contract import Probe
from disq_core.probes.flags import find_links
from disq_core.probes.matrix import cell_probabilities

_COLUMNS = (
    "id", "doc", "sense", "sentence1", "sentence2", "source", "source_text", "relation", "target",
    "target_text", "question", "answer", "start", "end", "strength", "logit", "controls", "link",
    "flags", "hallucination", "refusal", "prompt", "expected", "paraphrase", "mass",
)  # fmt: skip
_OUTCOME = ("top_relation", "people_relation", "outcome")
_LAST_COLUMNS = ("thinking", "cut", "reply", "fitted", "gold", "threshold")


def probed_record(probe: Probe, probed: ProbedPair, threshold: float = THRESHOLD) -> dict[str, Any]:
    links = {link.answer: link for link in find_links(probed, threshold)}
    answers = []
    for answer in probed.answers:
        link = links.get(answer)
        answers.append(
            {
                "source": answer.source,
                "relation": answer.relation,
                "target": answer.target,
                "question": answer.question,
                "prompt": answer.prompt,
                "answer": answer.text,
                "start": answer.start,
                "end": answer.end,
                "strength": answer.strength,
                "logit": answer.logit,
                "controls": [control.logit for control in answer.controls],
                "control_sentences": [control.sentence for control in answer.controls],
                "link": link is not None,
                "flags": list(link.flags) if link else [],
                "hallucination": link.hallucination if link else None,
                "weaker": link.weaker if link else None,
                "expected": answer.expected,
                "paraphrase": answer.paraphrase,
                "mass": answer.mass,
                "thinking": answer.thinking,
                "cut": answer.cut,
                "reply": answer.reply,
                "pair_logit": answer.pair_logit,
                "gold": probed.gold_verdict(answer),
            }
        )
    return pair_record(probed.pair) | {
        "events": [event_record(event) for event in probed.events],
        "salient": probed.pair.salient,
        "events_left_out": list(probed.left_out),
        "answers": answers,
        "refusal": probed.refusal,
        "fitted": probed.fitted,
        "threshold": threshold,
        **_reading_keys(probe, probed),
    }


def _reading_keys(probe: Probe, probed: ProbedPair) -> dict[str, Any]:
    """Only a probe that asks every cell has probabilities that add up to 1."""
    reading = probe.reading(probed)
    values = (reading.top, reading.people, reading.outcome) if reading else (None, None, None)
    keys: dict[str, Any] = dict(zip(_OUTCOME, values, strict=True))
    if not probe.asks_every_cell:
        return keys
    matrix = [
        {"source": source, "target": target, "probabilities": chances}
        for (source, target), chances in cell_probabilities(probed).items()
    ]
    chances = reading and reading.chances
    return {"reading": chances, **keys, "matrix": matrix, "control_pair": probed.control_pair}


class AnswerTable:
    """A row an answer; a pair that was refused or left out has one row.

    The user's columns come last; one with a name of ours gets `pair_` before it.
    """

    def __init__(self, probe: Probe, users_names: Sequence[str]) -> None:
        self._probe = probe
        reading = ["reading"] if probe.asks_every_cell else []
        self._ours = [*_COLUMNS, *reading, "weaker", *_OUTCOME, *_LAST_COLUMNS]
        self._users: dict[str, str] = {}
        for name in users_names:
            column, taken = name, {*self._ours, *self._users, *users_names} - {name}
            while column in taken or column in self._ours:
                column = f"pair_{column}"
            self._users[column] = name
        self.columns = [*self._ours, *self._users]

    def rows(
        self, pairs: Iterable[ProbedPair], threshold: float = THRESHOLD
    ) -> Iterator[dict[str, Any]]:
        for probed in pairs:
            record = probed_record(self._probe, probed, threshold)
            texts = {event.id: event.text for event in probed.events}
            users = {column: probed.pair.meta.get(name) for column, name in self._users.items()}
            for answer in record["answers"] or [{}]:
                row = record | answer
                row["source_text"] = texts.get(row.get("source", ""))
                row["target_text"] = texts.get(row.get("target", ""))
                row["flags"] = " ".join(row.get("flags", ()))
                yield {column: row.get(column) for column in self._ours} | users
