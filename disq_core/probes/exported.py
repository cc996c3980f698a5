"""A run, read back from its export in JSON Lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from disq_core.corpus.corpus import Corpus, ReadOptions
from disq_core.corpus.formats.rows import parse_events
from disq_core.corpus.pair import Pair
from disq_core.corpus.reading import read_corpus
from disq_core.errors import DisqError
from disq_core.files.archives import unpack
from disq_core.files.content import Content
from disq_core.files.source import SourceFile
from disq_core.probes.answers import Answer, Control, ProbedPair
from disq_core.probes.registry import PROBES
from disq_core.probes.relations import RELATIONS


@dataclass(frozen=True, kw_only=True)
class ExportedRun:
    """`origin` is the export's `run`. `matrices` are the whole ones, by their pair's position."""

    name: str
    origin: Mapping[str, Any]
    corpus: Corpus
    probed: Sequence[ProbedPair]
    matrices: Mapping[int, ProbedPair]


def read_runs(files: Sequence[SourceFile], options: ReadOptions) -> list[ExportedRun]:
    """Empty unless each file is the export of one run."""
    contents = []
    for file in unpack(files):
        if b'"run"' not in file.data.replace(b"\0", b"") or not _is_export(
            content := Content(file)
        ):
            return []
        contents.append(content)
    return [_run(content, options) for content in contents]


def _is_export(content: Content) -> bool:
    origin = content.first_object.get("run")
    return (
        isinstance(origin, dict)
        and origin.get("probe") in tuple(PROBES)
        and all(isinstance(r.value, dict) and r.value.get("run") == origin for r in content.records)
        and all("answers" in record.value for record in content.records)
    )


def _run(content: Content, options: ReadOptions) -> ExportedRun:
    corpus, probed, matrices = (
        read_corpus([content.file], replace(options, skip_invalid=False)),
        [],
        {},
    )
    for position, (record, pair) in enumerate(zip(content.records, corpus.pairs, strict=True)):
        try:
            probed.append(_probed(pair, record.value, "answers"))
            if "whole_matrix" in record.value:
                matrices[position] = _probed(pair, record.value, "whole_matrix")
        except (LookupError, TypeError, ValueError) as error:
            raise DisqError(
                f"{content.place(record.line)}: its answers are not as a run's export has them "
                f"({error!r}). Export the run again, or remove the key `run` to import its pairs."
            ) from error
    origin = content.first_object["run"]
    return ExportedRun(
        name=content.name, origin=origin, corpus=corpus, probed=probed, matrices=matrices
    )


def _probed(pair: Pair, record: Mapping[str, Any], key: str) -> ProbedPair:
    events = parse_events(record["events"], (record["sentence1"], record["sentence2"]))
    first, second = map(int, record["events_left_out"])
    answers, ids = tuple(map(_answer, record[key])), {event.id for event in events}
    if any(a.source not in ids or a.target not in (None, *ids) for a in answers):
        raise ValueError("an answer names no event of its pair")
    refusal = record["refusal"] and str(record["refusal"])
    return ProbedPair(
        pair=pair, events=events, answers=answers, left_out=(first, second), refusal=refusal
    )


def _answer(record: Mapping[str, Any]) -> Answer:
    if not (0 <= record["strength"] <= 1 and abs(record["logit"]) < float("inf")):
        raise ValueError("a strength is from 0 to 1, and a logit is a finite number")
    controls = zip(record["control_sentences"], record["controls"], strict=True)
    same = (
        "source",
        "target",
        "start",
        "end",
        "strength",
        "logit",
        "expected",
        "paraphrase",
        "mass",
    )
    own = {name: record[name] for name in same}
    own |= {
        name: record.get(name) and str(record[name])
        for name in ("prompt", "thinking", "cut", "reply")
    }
    return Answer(
        relation=RELATIONS[record["relation"]].name,
        question=str(record["question"]),
        text=str(record["answer"]),
        controls=tuple(Control(sentence=str(s), logit=float(logit)) for s, logit in controls),
        **own,
    )
