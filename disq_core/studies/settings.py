"""The rules of a study, fixed when it opens."""

from collections.abc import Sequence
from dataclasses import dataclass

from disq_core.dcqa.material import CONDITIONS, FULL
from disq_core.errors import DisqError
from disq_core.options import Option

MAX_RATERS = 50
MAX_INSTRUCTIONS = 100_000

RULES = (
    Option(
        name="fresh_raters",
        default=True,
        flag="any-raters",
        help="admit those who met an article in another study",
        label="Give an article only to raters who have met it in no other study",
    ),
    Option(
        name="review",
        default=True,
        flag="no-review",
        help="never show raters the gold",
        label="Have them review the gold once their answers are locked",
    ),
    Option(
        name="conditions",
        default=(FULL,),
        choices=CONDITIONS,
        help="what raters see (default: full)",
        label="Conditions",
        hint="The ablations of the DCQA paper. A rater sees an article under one of them.",
    ),
)


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    """Empty `instructions` stand for the kind's own, and empty codes for random ones.

    With no `pass_mark` the owner judges the qualification round. With no `attention_misses` a
    missed attention item is shown to the owner, and ends nobody's work. The last five are for the
    kinds that have them: `fresh_raters` bars those who met an article in another study, and
    `labels` and `follow_up` are as the owner typed them.
    """

    raters: int = 2
    seed: int = 0
    quota: int | None = None
    lease_minutes: float = 30.0
    instructions: str = ""
    consent: str = ""
    pass_mark: float | None = 0.8
    attention_every: int = 10
    attention_misses: int | None = None
    completion_code: str = ""
    screened_out_code: str = ""
    fresh_raters: bool = True
    conditions: Sequence[str] = ("full",)
    review: bool = True
    labels: Sequence[str] = ()
    follow_up: str = ""

    def __post_init__(self) -> None:
        rules = {
            f"The conditions are one or more of {', '.join(CONDITIONS)}, each once.": (
                0 < len(self.conditions) == len(set(self.conditions) & set(CONDITIONS))
            ),
            f"Raters an item must be 1 to {MAX_RATERS}, not {self.raters}.": (
                1 <= self.raters <= MAX_RATERS
            ),
            f"The seed must be 0 or more, not {self.seed}.": self.seed >= 0,
            f"The quota must be 1 or more, not {self.quota}.": self.quota is None or self.quota > 0,
            f"The lease must be above 0 minutes and at most a year, not {self.lease_minutes}.": (
                0 < self.lease_minutes <= 525_600
            ),
            f"The pass mark is a share from 0 to 1, not {self.pass_mark}.": (
                self.pass_mark is None or 0 <= self.pass_mark <= 1
            ),
            f"Attention items come every 2 items or more, not {self.attention_every}.": (
                self.attention_every >= 2
            ),
            f"The misses allowed must be 0 or more, not {self.attention_misses}.": (
                self.attention_misses is None or self.attention_misses >= 0
            ),
            f"Instructions and consent text have at most {MAX_INSTRUCTIONS:,} characters each.": (
                max(len(self.instructions), len(self.consent)) <= MAX_INSTRUCTIONS
            ),
            "The completion code and the code for those screened out must differ.": (
                not self.completion_code or self.completion_code != self.screened_out_code
            ),
        }
        for message, holds in rules.items():
            if not holds:
                raise DisqError(message)

    @property
    def warnings(self) -> list[str]:
        apart = (
            "Each rater of a question will see it under another condition, so there will be no "
            f"agreement between raters. That takes {len(self.conditions) + 1} or more an item."
        )
        return [apart] * (1 < self.raters <= len(self.conditions))
