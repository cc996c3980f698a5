"""A run, read back from its export in JSON Lines. Its answers pass through one pair at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError
from pydantic_core import from_json

from disq_core.corpus.corpus import Corpus
from disq_core.corpus.formats.collector import Identified
from disq_core.corpus.formats.rows import parse_events, parse_salient
from disq_core.corpus.pair import Event, Pair
from disq_core.errors import DisqError
from disq_core.files.archives import unread_members
from disq_core.files.json_values import storage_fault
from disq_core.files.source import UnreadFile
from disq_core.files.text import stream_lines
from disq_core.probes.answers import Answer, Control, ProbedPair
from disq_core.probes.registry import PROBES
from disq_core.probes.relations import RELATIONS
from disq_core.probes.spec import RunSpec

_Filled = Annotated[str, Field(min_length=1)]
_Probability = Annotated[float, Field(ge=0, le=1)]
_ANSWERS = ("answers", "whole_matrix", "matrix")
# For other faults, pydantic's own words are plain: "Input should be a valid number".
_FAULTS = {"missing": "is missing", "model_type": "should be an object"}


class _Origin(BaseModel, strict=True):
    """What every run needs of the key `run`, which is stored whole."""

    model: _Filled
    probe: str
    settings: dict[str, Any]
    revision: str
    dtype: str
    device: str
    parser: str
    version: str
    warnings: list[str] = []
    size: NonNegativeInt = 0
    seconds: float = Field(0, ge=0)
    reused: NonNegativeInt = 0
    prompt_tokens: NonNegativeInt = 0
    completion_tokens: NonNegativeInt = 0


class _Answer(BaseModel, allow_inf_nan=False):
    source: str
    relation: str
    target: str | None
    question: str
    text: str = Field(alias="answer")
    start: NonNegativeInt | None
    end: NonNegativeInt | None
    strength: _Probability
    logit: float
    controls: list[float]
    control_sentences: list[str]
    expected: bool | None
    paraphrase: NonNegativeInt
    mass: float | None
    prompt: str | None = None
    thinking: str | None = None
    cut: str | None = None
    reply: str | None = None
    pair_logit: float | None = None


class _Cell(BaseModel):
    source: str
    target: str
    probabilities: dict[str, _Probability]


class _Line(BaseModel):
    """Keys that are not listed, such as flags, are worked out again from these."""

    run: _Origin
    id: _Filled
    sentence1: _Filled
    sentence2: _Filled
    sense: str | None = None
    doc: str | None = None
    meta: dict[str, Any] = {}
    events: list[Any]
    salient: list[Any] = []
    events_left_out: tuple[NonNegativeInt, NonNegativeInt]
    refusal: str | None
    fitted: bool = False
    answers: list[_Answer]
    whole_matrix: list[_Answer] | None = None
    matrix: list[_Cell] = []
    control_pair: dict[str, _Probability] | None = None


class Entry(NamedTuple):
    """One line of an export. `place` names it in messages."""

    place: str
    probed: ProbedPair
    whole_matrix: ProbedPair | None


@dataclass(frozen=True, kw_only=True)
class ExportedRun:
    """`origin` is the export's `run`, and `corpus` has its pairs without their answers."""

    file: UnreadFile
    origin: Mapping[str, Any]
    corpus: Corpus
    spec: RunSpec

    def entries(self) -> Iterator[Entry]:
        """Reads the file again."""
        return _entries(self.file, self.origin)


def read_runs(files: Sequence[UnreadFile]) -> list[ExportedRun]:
    """Empty unless each file, or each member of a zip, is a run's export. Checks every line."""
    exports = []
    for file in chain.from_iterable(map(unread_members, files)):
        if (origin := _origin(file)) is None:
            return []
        exports.append((file, origin))
    return [
        ExportedRun(
            file=file, origin=origin, corpus=_corpus(file, origin), spec=_spec(file, origin)
        )
        for file, origin in exports
    ]


def _origin(file: UnreadFile) -> dict[str, Any] | None:
    """The `run` of the first line, if that is a probe's."""
    _, line = next(stream_lines(file), (0, ""))
    try:
        record = from_json(line.encode(errors="replace")) if '"run"' in line else None
    except ValueError:
        return None
    match record:
        case {"answers": _, "run": {"probe": str(probe)} as origin} if probe in PROBES:
            return dict(origin)
    return None


def _spec(file: UnreadFile, origin: Mapping[str, Any]) -> RunSpec:
    """Checked as a user's own is, except that its model is not looked for on this machine."""
    settings = dict(origin["settings"])
    with _at(f"{file.name}, line 1: `run.settings`"):
        if not isinstance(wording := settings.get("wording"), dict):
            raise DisqError("it has no wording")
        # The first exports name their relations only as the keys of their wording.
        worded = [name for name in wording if name in RELATIONS]
        settings.setdefault("relations", origin.get("relations") or worded)
        checked = RunSpec(**dict(RunSpec.restored(settings, model="-", probe=origin["probe"])))
    return checked.model_copy(update={"model": origin["model"]})


def _corpus(file: UnreadFile, origin: Mapping[str, Any]) -> Corpus:
    pairs = Identified[Pair]()
    for place, probed, _ in _entries(file, origin):
        with _at(place):
            pairs.add(probed.pair, place, spare_id="")
    return Corpus(format="jsonl", pairs=tuple(pairs.items()))


def _entries(file: UnreadFile, origin: Mapping[str, Any]) -> Iterator[Entry]:
    for number, text in stream_lines(file):
        with _at(place := f"{file.name}, line {number}"):
            line = _line(text, origin)
            probed = _probed(line)
            matrix = None
            if line.whole_matrix is not None:
                answers = _answers(line.whole_matrix, probed.events, "whole_matrix")
                matrix = replace(probed, answers=answers)
        yield Entry(place, probed, matrix)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except DisqError as error:
        raise DisqError(f"{place}: {str(error).rstrip('.')}. Nothing was imported.") from error


def _line(text: str, origin: Mapping[str, Any]) -> _Line:
    try:
        record = from_json(text.encode(), allow_inf_nan=False)
    except ValueError:
        raise DisqError("this is not valid JSON, and may be cut off. Export it again") from None
    if not isinstance(record, dict) or record.get("run") != origin:
        raise DisqError("its `run` is not that of the first line. Keep each run in its own file")
    try:
        line = _Line.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        cause = _FAULTS.get(first["type"]) or first["msg"].partition(" ")[2]
        raise DisqError(f"`{key}` {cause}") from None
    if fault := storage_fault({k: v for k, v in record.items() if k not in _ANSWERS}):
        raise DisqError(fault)
    return line


def _probed(line: _Line) -> ProbedPair:
    events = parse_events(line.events, (line.sentence1, line.sentence2))
    pair = Pair(
        id=line.id,
        sentence1=line.sentence1,
        sentence2=line.sentence2,
        sense=line.sense,
        doc=line.doc,
        meta=line.meta,
        events=events,
        salient=parse_salient(line.salient, events),
    )
    return ProbedPair(
        pair=pair,
        events=events,
        answers=_with_cells(_answers(line.answers, events, "answers"), events, line.matrix),
        left_out=line.events_left_out,
        refusal=line.refusal,
        fitted=line.fitted,
        control_pair=line.control_pair,
    )


def _with_cells(
    answers: Sequence[Answer], events: Sequence[Event], matrix: Sequence[_Cell]
) -> tuple[Answer, ...]:
    """Only a model that rates every cell has a `pair_logit`. Others' cells follow from answers."""
    cells = {(cell.source, cell.target): cell.probabilities for cell in matrix}
    sides = {event.id: event.side for event in events}

    def filled(answer: Answer) -> Answer:
        if answer.pair_logit is None or not answer.can_link:
            return answer
        row = [(answer.source, name) for name in sides if sides[name] != sides[answer.source]]
        if not all(answer.relation in cells.get(place, ()) for place in row):
            raise DisqError(f"`matrix` lacks {answer.relation} in a cell of {answer.source}")
        return replace(answer, cells=tuple(cells[place][answer.relation] for place in row))

    return tuple(map(filled, answers))


def _answers(given: Sequence[_Answer], events: Sequence[Event], key: str) -> tuple[Answer, ...]:
    ids, answers = {event.id for event in events}, []
    for number, answer in enumerate(given):
        if answer.source not in ids or answer.target not in (None, *ids):
            raise DisqError(f"the `source` or `target` of `{key}.{number}` is no event of its pair")
        if answer.relation not in RELATIONS:
            raise DisqError(f"`{key}.{number}.relation` is no relation: {answer.relation[:40]!r}")
        if len(answer.controls) != len(answer.control_sentences):
            raise DisqError(f"`{key}.{number}.controls` and its sentences differ in number")
        fields = dict(vars(answer))
        controls = zip(fields.pop("control_sentences"), fields["controls"], strict=True)
        fields["controls"] = tuple(Control(sentence=text, logit=logit) for text, logit in controls)
        answers.append(Answer(**fields))
    return tuple(answers)
