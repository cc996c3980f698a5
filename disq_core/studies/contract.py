"""What a kind of study gives the rest of the product, which never asks for a kind by name."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.probes.answers import ProbedPair
from disq_core.report.table import counted, listed
from disq_core.results.leaderboard import StudyFigures
from disq_core.statistics.agreement import Agreement, RatedItem
from disq_core.studies.items import Design, Item, JudgedItem, JudgeRecord, Sample, Value, unanimous
from disq_core.studies.report import Collected, Findings

Shown = Mapping[str, Any]
MAX_TEXT = 2000


@dataclass(frozen=True, kw_only=True)
class Review:
    """A second look at an item with its gold, once the responses to its group are locked."""

    needed: Callable[[Item, Value], bool]
    check: Callable[[Value], Value]


@dataclass(frozen=True, kw_only=True)
class ItemSource:
    """`draw(given, size=…, seed=…, leave_out=…, **options)` makes the sample.

    `options` name fields of `StudySpec`. `what` completes "a study draws from …". `hint` tells
    the owner what a file must hold.
    """

    what: str
    draw: Callable[..., Sample]
    options: tuple[str, ...] = ()
    hint: str = ""


class Briefing(NamedTuple):
    """What raters read before their first item."""

    instructions: str
    examples: Sequence[Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Judging:
    """For a kind whose items a model can judge.

    - `ask(briefing, shown, model)` gives its response to each item, and `read_file(file)` gives
      responses by item. `wording(briefing, family)` is what `ask` gives a model of that family.
    - `population(answers, design)` has every item that some pairs of the runs could have given.
    - `warning(name, judge, items, design)` speaks against a judge, or is empty.
    - `report(findings, collected)` adds the judges to the findings.
    - `knows(value)` says whether a response of another study is one here too.
    """

    ask: Callable[[Briefing, Sequence[Shown], Any], list[Value]]
    wording: Callable[[Briefing, str], str]
    read_file: Callable[[SourceFile], Mapping[str, Value]]
    population: Callable[[Mapping[str, Sequence[ProbedPair]], Design], list[Item]]
    warning: Callable[[str, JudgeRecord, Sequence[JudgedItem], Design], str]
    report: Callable[[Findings, Collected], Findings]
    knows: Callable[[Value], bool]
    definitions: Sequence[str]


class Introduction(NamedTuple):
    """For the page that sets a study up. `next_step` is an ask study's button that opens one."""

    title: str
    text: str
    usual_name: str
    next_step: str = ""


@dataclass(frozen=True, kw_only=True)
class Task:
    """What a rater gets, and may send."""

    form: Path
    """The script that draws an item. It sets `FORMS[name]`, as the pages' `form.js` explains."""
    instructions: str
    examples: Sequence[Mapping[str, Any]] = ()
    present: Callable[[Shown, str | None], Shown] = lambda shown, _: shown
    """All of an item that reaches the browser, under a condition."""
    check: Callable[[Shown, Value], Value]
    """Gives the response to store, or raises `DisqError`."""
    summarise: Callable[[Shown], str]
    """An item as a line of text, for the owner."""
    in_order: bool = False
    """Each item of a group shows what the one before must not know. So a rater keeps their place
    only by doing the whole group, and an undo reaches back one item."""
    shows_answers: bool = False
    """An item gives away the gold of an answer study on its article."""
    review: Review | None = None


@dataclass(frozen=True, kw_only=True)
class Responses:
    """How responses are read, compared and settled."""

    field: str
    """The part of a response on which raters agree or differ."""
    describe: Callable[[Value], str]
    noun: str = ""
    """What a response's numbers are, such as "sentence"."""
    parse: Callable[[str], Value] | None = None
    """Reads a typed response. Free text has none, has no gold, and is not adjudicated."""
    positions: Callable[[JudgedItem], list[Value]] = lambda judged: list(judged.responses.values())
    """The responses that settle or dispute an item."""
    remarks: Callable[[JudgedItem, str], list[str]] = lambda judged, rater: [
        judged.responses[rater].get("note") or ""
    ]
    """What the adjudicator is told of a rater's response, besides what they chose."""
    shows_gold: bool = False
    """Whether the adjudicator sees an item's gold. A label from an earlier study stays hidden."""
    outcome: Callable[[JudgedItem], Any] = lambda _: None
    """The label or answer that an item ends up with."""
    other_outcomes: Mapping[str, Callable[[JudgedItem], Any]] = dataclasses.field(
        default_factory=dict
    )
    """Further fields of a response that are adjudicated."""
    link_holds: Mapping[Any, bool] = dataclasses.field(default_factory=dict)
    """The outcomes that can become gold, with whether each says that the item's link holds."""
    picks: Callable[[JudgedItem], dict[str, list[int]]] | None = None
    """Each rater's sentences, to set beside answer finders'."""

    def verdict(self, value: Value) -> Hashable:
        part = value[self.field]
        return frozenset(part) if isinstance(part, list) else part

    def disputed(self, judged: JudgedItem) -> bool:
        verdicts = (
            (self.verdict(v), *map(v.get, self.other_outcomes)) for v in self.positions(judged)
        )
        return len(set(verdicts)) > 1

    def unanimous(self, judged: JudgedItem) -> Value | None:
        return unanimous(self.positions(judged), self.field)

    def opinions_on(self, judged: JudgedItem) -> list[str]:
        """Sorted by content, so that the order names no rater."""
        chosen = sorted(
            "\n".join([f"A rater chose {self.worded(value)}", *self.remarks(judged, rater)]).strip()
            for rater, value in judged.responses.items()
        )
        gold = judged.item.gold if self.shows_gold else None
        return [*chosen, f"The gold is {self.worded(gold)}"] if gold else chosen

    def worded(self, value: Value) -> str:
        described = self.describe(value)
        if not (self.noun and described[:1].isdecimal()):
            return described
        picks = described.split(", ")
        return f"{self.noun}{'s' if len(picks) > 1 else ''} {listed(picks)}"

    def gist(self, judged: JudgedItem) -> str:
        """Who chose what, as in "2 raters chose sentence 4; the gold is sentence 5"."""
        said = Counter(text.splitlines()[0] for text in self.opinions_on(judged))
        lines = (
            line.replace("A rater", counted(count, "rater"), 1) for line, count in said.items()
        )
        return "; ".join(line[0].lower() + line[1:] for line in lines)

    def overruled(self, judged: JudgedItem) -> bool:
        """As when the rater whose dissent led to the decision was excluded afterwards."""
        if not judged.decision or not (agreed := self.unanimous(judged)):
            return False
        return self.verdict(agreed) != self.verdict(judged.decision)

    def passes(self, value: Value, gold: Value) -> bool:
        """Scores a qualification or attention item. Sets of sentences need only overlap."""
        chosen, right = value[self.field], gold[self.field]
        return chosen == right or (isinstance(chosen, list) and not set(chosen).isdisjoint(right))


@dataclass(frozen=True, kw_only=True)
class Reporting:
    """What reports and exports get from a kind."""

    agreement: Callable[[Sequence[JudgedItem], int], Agreement]
    """Its last argument is the seed, as is that of `findings`."""
    findings: Callable[[Sequence[JudgedItem], Design, int], Findings]
    columns: Callable[[Item], Mapping[str, Any]]
    """What an export says about an item."""
    rated: Callable[[Sequence[JudgedItem]], list[RatedItem]] | None = None
    """The ratings on which each rater is set against the others."""
    questions: Callable[[Sequence[JudgedItem]], list[AnchorQuestion]] | None = None
    """The anchor questions that it exports as DCQA's JSON."""
    standings: Callable[..., StudyFigures | None] | None = None
    """Figures for a leaderboard of the runs that it drew from."""


@dataclass(frozen=True, kw_only=True)
class Kind:
    """Assignment, drafts, undo, adjudication and export are the same for every kind of study."""

    name: str
    introduction: Introduction
    sources: Mapping[str, ItemSource]
    """By what is given: `runs` (`SharedPairs`), a `file`, or the `Material` of a `dataset` or of a
    `study`. A kind that takes a study needs questions in its datasets too."""
    rules: tuple[str, ...] = ()
    """The fields of `StudySettings` that it has, and that other kinds lack."""
    task: Task
    responses: Responses
    reporting: Reporting
    asks: bool = False
    """Its questions are its raters' own, and can feed another study."""
    read_gold: Callable[[SourceFile], list[Item]] | None = None
    """Gives items to test raters on."""
    trial: Callable[[Article, int], tuple[Item, ...]] | None = None
    """In place of gold: an article's items up to a sentence, on which the owner passes raters."""
    with_labels: Callable[[tuple[str, ...], str], "Kind"] | None = None
    """This kind under a study's own labels and follow-up."""
    judging: Judging | None = None

    @property
    def options(self) -> list[str]:
        """The fields of `StudySpec` that it has, and that other kinds lack."""
        of_sources = (name for source in self.sources.values() for name in source.options)
        return list(dict.fromkeys([*of_sources, *self.rules]))


def typed_text(value: Value, field: str) -> str:
    """A rater's free text, trimmed."""
    text = value.get(field) or ""
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise DisqError(f"A {field} is text of at most {MAX_TEXT:,} characters.")
    return text.encode(errors="replace").decode().replace("\0", "").strip()
