"""What a study is asked to be: the one place of each of its options and defaults."""

from typing import Self

from pydantic import InstanceOf, model_validator

from disq_core.dcqa.material import CONDITIONS, FULL
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.spec import Spec, option
from disq_core.studies.items import Item

MAX_RATERS = 50
MAX_INSTRUCTIONS = 100_000
RUNS_SIZE = 200
"""The items of a sample from runs, unless its size is given. Any other takes all that there are."""
_MINUTES_A_YEAR = 525_600


class StudySettings(Spec):
    """The rules of a study, fixed when it opens.

    Empty `instructions` stand for the kind's own. With no `pass_mark` the owner judges the
    qualification round. `labels` and `follow_up` are as the owner typed them.
    """

    raters: int = option(
        2, "Raters an item", "how many raters judge each item", metavar="K", ge=1, le=MAX_RATERS
    )
    seed: int = option(0, "Seed", "the same seed draws the same sample", ge=0)
    quota: int | None = option(
        None,
        "Items a rater, at most",
        "the most items that one rater gets, attention items included",
        metavar="N",
        unset="No limit",
        ge=1,
    )
    lease_minutes: float = option(
        30.0,
        "Minutes an item is held",
        "after this long with no response, an item can go to someone else",
        flag="lease",
        metavar="MINUTES",
        gt=0,
        le=_MINUTES_A_YEAR,
    )
    instructions: str = ""
    consent: str = ""
    pass_mark: float | None = 0.8
    attention_every: int = option(
        10,
        "One attention item in",
        "hide one attention item in every so many items",
        metavar="N",
        ge=2,
    )
    attention_misses: int | None = option(
        None,
        "Misses allowed",
        "screen out a rater who misses more attention items than this",
        metavar="N",
        unset="Any number",
        ge=0,
    )
    completion_code: str = option(
        "",
        "Completion code",
        "the code that raters are shown when they finish",
        metavar="CODE",
        unset="Random",
    )
    screened_out_code: str = option(
        "",
        "Code for those screened out",
        "the code that raters are shown when they fail a check",
        metavar="CODE",
        unset="Random",
    )
    fresh_raters: bool = option(
        True,
        "Give an article only to raters who have met it in no other study",
        "those who met an article in another study are barred from it",
        flag="any-raters",
    )
    conditions: list[str] = option(
        [FULL],
        "Conditions",
        "show each rater an article in one of these ways, which hide its context or anchor",
        choices=CONDITIONS,
    )
    review: bool = option(
        True,
        "Have them review the gold once their answers are locked",
        "otherwise raters never see the gold",
        flag="no-review",
    )
    labels: tuple[str, ...] = ()
    follow_up: str = ""

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if not 0 < len(self.conditions) == len(set(self.conditions) & set(CONDITIONS)):
            raise DisqError(
                f"The conditions are one or more of {', '.join(CONDITIONS)}, each once."
            )
        if self.pass_mark is not None and not 0 <= self.pass_mark <= 1:
            raise DisqError(f"The pass mark is a share from 0 to 1, not {self.pass_mark}.")
        if max(len(self.instructions), len(self.consent)) > MAX_INSTRUCTIONS:
            raise DisqError(
                f"Instructions and consent text have at most {MAX_INSTRUCTIONS:,} characters each."
            )
        if self.completion_code and self.completion_code == self.screened_out_code:
            raise DisqError("The completion code and the code for those screened out must differ.")
        return self

    @property
    def warnings(self) -> list[str]:
        if not 1 < self.raters <= len(self.conditions):
            return []
        return [
            "Each rater of a question will see it under another condition, so there will be no "
            f"agreement between raters. That takes {len(self.conditions) + 1} or more an item."
        ]


class StudySpec(StudySettings):
    """The rules, and how the sample is drawn from one of `runs`, `file`, `dataset` and `study`.

    `leave_out` names earlier studies, whose items are not drawn again. The `qualification_items`
    and `attention_items` test the raters themselves.
    """

    kind: str
    runs: tuple[int | str, ...] = ()
    file: InstanceOf[SourceFile] | None = None
    dataset: str | None = None
    study: str | None = None
    leave_out: tuple[str, ...] = ()
    qualification_items: tuple[InstanceOf[Item], ...] = ()
    attention_items: tuple[InstanceOf[Item], ...] = ()
    size: int | None = option(
        None,
        "Size",
        f"how many items to draw, or articles to ask on (default: {RUNS_SIZE} from runs, else all)",
        metavar="N",
        ge=1,
    )
    spread: str = option(
        "model",
        "Balance the sample by",
        "give each model as many items, or also each relation or flag, which favours rare ones",
        choices={"model": "model", "relation": "model and relation", "flag": "model and flag"},
    )
    foils: float = option(
        0.1,
        "Share of foils",
        "mix in this share of foils, which are real questions with an answer that no model chose",
        metavar="SHARE",
        ge=0,
        le=0.5,
    )
    below: float = option(
        0.0,
        "Share of answers under the threshold",
        "mix in this share of answers under the threshold, to see what a cautious model misses",
        metavar="SHARE",
        ge=0,
        lt=1,
    )
    unjudged: bool = option(
        False,
        "Only links that the gold does not judge",
        "skip the links that gold cells already mark as right or wrong, and mix in no foils",
    )
    last: int = option(
        20,
        "Ask up to sentence",
        "have raters ask questions up to this sentence of each article",
        flag="sentences",
        metavar="N",
        ge=2,
    )
    classifier: str | None = option(
        None,
        "Question types by",
        "the Hugging Face id of a classifier of question types",
        metavar="ID",
        unset="The built-in rules",
    )
    mix: str | None = option(
        None,
        "Mix in the questions of",
        "a second dataset or ask study on the same articles, whose questions are mixed in blind",
        metavar="NAME",
    )
    gold: bool = option(
        True,
        "Use the questions' own answers as gold",
        "without gold, raters are compared only with each other, and you adjudicate",
        flag="no-gold",
    )

    @property
    def sources(self) -> list[str]:
        """Those that are given."""
        return [name for name in ("runs", "file", "dataset", "study") if getattr(self, name)]

    @property
    def settings(self) -> StudySettings:
        return StudySettings(**self.values_of(StudySettings.model_fields))
