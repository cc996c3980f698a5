"""What the true/false probe asks of a pair with each PDTB-3 sense."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class SenseTest:
    """A statement reads "event 2 is the ‹relation› of event 1", or if `turned` the other way round.

    `group` is the level-2 sense that it is reported under, with Cause split in two.
    """

    group: str
    targeted: str
    counterfactual: tuple[str, ...]
    turned: bool = False


def _test(group: str, targeted: str, counterfactual: str) -> SenseTest:
    return SenseTest(group, targeted, tuple(counterfactual.split()))


def _directed(sense: str, role: str, test: SenseTest) -> dict[str, SenseTest]:
    """A label that stops at level 2 is read in its usual direction."""
    return {
        sense: test,
        f"{sense}.Arg2-as-{role}": test,
        f"{sense}.Arg1-as-{role}": replace(test, turned=True),
    }


_REASON = _test("Reason", "reason", "contrast denial result example similar")
_RESULT = _test("Result", "result", "contrast denial reason example similar")

SENSE_TESTS = {
    "Expansion.Conjunction":
        _test("Conjunction", "same-situation", "contrast denial reason result example"),
    "Contingency.Cause.Reason": _REASON,
    "Contingency.Cause+Belief.Reason+Belief": _REASON,
    "Contingency.Cause.Result": _RESULT,
    "Contingency.Cause+Belief.Result+Belief": _RESULT,
    **_directed("Expansion.Instantiation", "instance",
        _test("Instantiation", "example", "contrast denial reason result similar")),
    **_directed("Expansion.Level-of-detail", "detail",
        _test("Level-of-detail", "detail", "contrast denial reason result similar")),
    "Expansion.Equivalence":
        _test("Equivalence", "similar", "contrast denial reason result example"),
    **_directed("Expansion.Substitution", "subst",
        _test("Substitution", "alternative", "contrast denial reason result similar")),
    **_directed("Comparison.Concession", "denier",
        _test("Concession", "denial", "reason result example similar detail")),
    "Comparison.Contrast":
        _test("Contrast", "contrast", "denial reason result example similar"),
    "Temporal.Asynchronous.Precedence": replace(
        _test("Asynchronous", "before", "after contrast denial result example"), turned=True),
    "Temporal.Asynchronous.Succession": replace(
        _test("Asynchronous", "after", "before contrast denial reason example"), turned=True),
    "Temporal.Synchronous":
        _test("Synchronous", "during", "before contrast denial result example"),
}  # fmt: skip

GROUPS = tuple(dict.fromkeys(test.group for test in SENSE_TESTS.values()))

NEVER_FALSE = {test.targeted for test in SENSE_TESTS.values()} - {
    relation for test in SENSE_TESTS.values() for relation in test.counterfactual
}
"""A model that says yes to just these relations scores without reading the text."""
