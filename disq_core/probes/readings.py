"""What a model makes of a whole pair, set against what people or the gold sense say."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from disq_core.corpus.pair import Pair
from disq_core.corpus.senses import votes_or_gold
from disq_core.probes.relations import NONE, RELATIONS, is_undirected, voted_relation

RIGHT, WRONG, REVERSED = "right", "wrong", "reversed"
"""A reversed reading is a wrong one that has the converse of a most-voted relation."""
OTHER, UNDECIDED = "other", "undecided"
"""People chose a sense that has no relation; the model has several relations level at the top."""


@dataclass(frozen=True, kw_only=True)
class Reading:
    """`chances` has a probability for each relation asked, from sentence 1 to 2, and may have none.

    `votes` are as `relation_votes` gives them, and `gold` is the relation of the pair's sense.
    """

    chances: Mapping[str, float]
    votes: Counter[str]
    gold: str | None = None

    @cached_property
    def top(self) -> str:
        first, *others = top_relations(self.chances)
        return UNDECIDED if others else first

    @property
    def confidence(self) -> float:
        return self.chances.get(self.top, 0.0)

    @cached_property
    def chosen(self) -> list[str]:
        """The most-voted: several where they tie."""
        return highest(self.votes) if self.votes else []

    @cached_property
    def people(self) -> str | None:
        """One of `chosen`. A tie goes to the model's relation, its converse, then the sense."""
        converse = RELATIONS[self.top].converse if self.top in RELATIONS else None
        ranked = (self.top, converse, self.gold, *RELATIONS)
        return next((r for r in ranked if r in self.chosen), OTHER if self.chosen else None)

    @property
    def outcome(self) -> str | None:
        if self.people is None:
            return None
        if self.people == self.top:
            return RIGHT
        turned = self.top in RELATIONS and RELATIONS[self.top].converse == self.people
        return REVERSED if turned else WRONG

    @property
    def unasked(self) -> bool:
        """Whether no answer could have been right."""
        return bool(self.chosen) and self.chances.keys().isdisjoint(self.chosen)


def top_relations(chances: Mapping[str, float]) -> list[str]:
    """The likeliest other than none; several where they tie."""
    return highest({name: chance for name, chance in chances.items() if name != NONE})


def highest(amounts: Mapping[str, float]) -> list[str]:
    most = max(amounts.values())
    return [name for name, amount in amounts.items() if amount == most]


def relation_votes(pair: Pair) -> Counter[str]:
    """A sense that has no relation stands for itself, in brackets.

    There are none where a most-voted sense does not say which relation is right.
    """
    given = votes_or_gold(pair)
    if given and any(map(is_undirected, highest(given))):
        return Counter()
    votes: Counter[str] = Counter()
    for sense, count in given.items():
        as_named = sense.lower() if sense.lower() in RELATIONS else f"({sense})"
        votes[voted_relation(sense) or as_named] += count
    return votes
