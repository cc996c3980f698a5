"""What a kind of study gives the rest of the product, which never asks for a kind by name."""

import dataclasses
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.options import Option
from disq_core.probes.answers import ProbedPair
from disq_core.results.leaderboard import StudyFigures
from disq_core.statistics.agreement import Agreement, RatedItem
from disq_core.studies.items import Item, JudgedItem, Sample, Value, unanimous
from disq_core.studies.report import Collected, Findings
from disq_core.studies.settings import RULES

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

    `what` completes "a study draws from …". `hint` tells the owner what a file must hold.
    """

    what: str
    draw: Callable[..., Sample]
    options: tuple[Option, ...] = ()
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
    - `warning(name, made, items, design)` speaks against a judge, or is empty. `made` has the
      judge's `model` and `family`, where they are known.
    - `report(findings, collected)` adds the judges to the findings.
    - `knows(value)` says whether a response of another study is one here too.
    """

    ask: Callable[[Briefing, Sequence[Shown], Any], list[Value]]
    wording: Callable[[Briefing, str], str]
    read_file: Callable[[SourceFile], Mapping[str, Value]]
    population: Callable[[Mapping[str, Sequence[ProbedPair]], Mapping[str, Any]], list[Item]]
    warning: Callable[[str, Mapping[str, Any], Sequence[JudgedItem], Mapping[str, Any]], str]
    report: Callable[[Findings, Collected], Findings]
    knows: Callable[[Value], bool]
    definitions: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Kind:
    """Assignment, drafts, undo, adjudication and export are the engine's; these are the kind's.

    - `title`, `introduction` and `usual_name` are for the page that sets one up.
    - `sources` are by what is given: `runs` (`SharedPairs`), a `file`, or the `Material` of a
      `dataset` or of a `study`. A kind that takes a study needs questions in its datasets too.
    - `form` is the script that draws an item: it sets `FORMS[name]`, as pages' `form.js` explains.
    - `present(shown, condition)` is all of an item that reaches the browser.
    - `check(presented, value)` returns the response to store, or raises `DisqError`.
    - `field` is the part of a response on which raters agree or differ.
    - `summarise(shown)` puts an item in a line of text, for the owner.
    - `describe(value)` puts a response in words, and `parse(text)` reads a typed one. A kind with
      no `parse` has free text, which has no gold and is not adjudicated.
    - `columns(item)` is what an export says about the item.
    - `agreement(items, seed)` is the raters' agreement, and `findings` adds the rest of a report.
    - With `whole_groups`, only a rater who does all of a group keeps their place in it.
    - With `reveals_more`, each item shows what the one before must not know, so an undo reaches
      back one item only.
    - With `shows_answers`, an item gives away the gold of an answer study on its article.
    - `positions(judged)` are the responses that settle or dispute an item, and `outcome(judged)` is
      the label or answer that it ends up with, or None. `opinions(judged)` tell the adjudicator
      more than `describe` would, each in a text whose first line is its gist.
    - `read_gold(file)` gives items to test raters on; `trial(article, options)` does in its place.
    - `rated(items)` are the ratings on which each rater is set against the others.
    - `other_outcomes` are further fields of a response that are adjudicated, each with its outcome.
    - `with_labels(labels, follow_up)` is this kind under a study's own labels.
    - `questions(items)` are the anchor questions that it exports as DCQA's JSON. Those of a kind
      that `asks` are its raters' own, and can feed a kind that has a `follow_up` button.
    - `picks(judged)` are the sentences of each rater, to set beside answer finders'.
    - `standings` gives figures for a leaderboard of the runs that it drew from.
    """

    name: str
    title: str
    introduction: str
    usual_name: str
    sources: Mapping[str, ItemSource]
    form: Path
    instructions: str
    examples: Sequence[Mapping[str, Any]] = ()
    present: Callable[[Shown, str | None], Shown] = lambda shown, _: shown
    check: Callable[[Shown, Value], Value]
    field: str
    summarise: Callable[[Shown], str]
    describe: Callable[[Value], str]
    parse: Callable[[str], Value] | None = None
    columns: Callable[[Item], Mapping[str, Any]]
    agreement: Callable[[Sequence[JudgedItem], int], Agreement]
    findings: Callable[[Sequence[JudgedItem], Mapping[str, Any], int], Findings]
    positions: Callable[[JudgedItem], list[Value]] = lambda judged: list(judged.responses.values())
    opinions: Callable[[JudgedItem], list[str]] | None = None
    outcome: Callable[[JudgedItem], Any] = lambda _: None
    whole_groups: bool = False
    reveals_more: bool = False
    shows_answers: bool = False
    needs_fresh_raters: bool = False
    has_conditions: bool = False
    review: Review | None = None
    read_gold: Callable[[SourceFile], list[Item]] | None = None
    trial: Callable[[Article, Mapping[str, Any]], tuple[Item, ...]] | None = None
    rated: Callable[[Sequence[JudgedItem]], list[RatedItem]] | None = None
    other_outcomes: Mapping[str, Callable[[JudgedItem], Any]] = dataclasses.field(
        default_factory=dict
    )
    with_labels: Callable[[tuple[str, ...], str], "Kind"] | None = None
    judging: Judging | None = None
    questions: Callable[[Sequence[JudgedItem]], list[AnchorQuestion]] | None = None
    asks: bool = False
    follow_up: str = ""
    picks: Callable[[JudgedItem], dict[str, list[int]]] | None = None
    standings: Callable[..., StudyFigures | None] | None = None

    @property
    def sample_options(self) -> list[Option]:
        return list(
            {o.name: o for source in self.sources.values() for o in source.options}.values()
        )

    @property
    def rules(self) -> list[Option]:
        """Those of a study's settings that only some kinds have."""
        has = (self.needs_fresh_raters, self.review, self.has_conditions)
        return [rule for rule, wanted in zip(RULES, has, strict=True) if wanted]

    def verdict(self, value: Value) -> Hashable:
        given = value[self.field]
        return frozenset(given) if isinstance(given, list) else given

    def disputed(self, judged: JudgedItem) -> bool:
        said = ((self.verdict(v), *map(v.get, self.other_outcomes)) for v in self.positions(judged))
        return len(set(said)) > 1

    def unanimous(self, judged: JudgedItem) -> Value | None:
        return unanimous(self.positions(judged), self.field)

    def said(self, judged: JudgedItem) -> list[str]:
        """Sorted by content, so that the order names no rater."""
        if self.opinions:
            return self.opinions(judged)
        given = judged.responses.values()
        return sorted(f"A rater: {self.describe(v)}\n{v.get('note', '')}".strip() for v in given)

    def overruled(self, judged: JudgedItem) -> bool:
        """As when the rater whose dissent led to the decision was excluded afterwards."""
        if not judged.decision or not (agreed := self.unanimous(judged)):
            return False
        return self.verdict(agreed) != self.verdict(judged.decision)

    def passes(self, value: Value, gold: Value) -> bool:
        """Scores a qualification or attention item. Sets of sentences need only overlap."""
        given, right = value[self.field], gold[self.field]
        return given == right or (isinstance(given, list) and not set(given).isdisjoint(right))


def typed_text(value: Value, field: str) -> str:
    """A rater's free text, trimmed."""
    text = value.get(field) or ""
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise DisqError(f"A {field} is text of at most {MAX_TEXT:,} characters.")
    return text.encode(errors="replace").decode().replace("\0", "").strip()
