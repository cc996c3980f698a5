"""What a run of a probe is asked to be: the one place of each of its options and defaults."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import field_validator

from disq_core.corpus.corrections import MAX_EVENTS
from disq_core.events.finding import EVENT_LIMIT
from disq_core.models.spec import ModelSpec
from disq_core.probes.relations import RELATIONS, chosen_relations
from disq_core.spec import option

MOST_CONTEXT = 20


class RunSpec(ModelSpec):
    """`registry.complete` checks it against its probe, and writes its wordings out."""

    probe: str = "open"
    event_limit: int = option(
        EVENT_LIMIT,
        "Events a sentence, at most",
        "keep at most this many events of a sentence",
        flag="events",
        metavar="N",
        ge=1,
        le=MAX_EVENTS,
    )
    seed: int = option(0, "Seed", "the same seed gives the same chance levels and intervals", ge=0)
    wording: dict[str, Any] = {}
    relations: list[str] = option(
        list(RELATIONS),
        "Relations",
        "ask only these relations",
        metavar="NAME",
        choices={name: name for name in RELATIONS},
    )
    readout_file: str | None = option(
        None,
        "A read-out of your own",
        "for a masked model, a file that `disq calibrate` wrote, or `none` to turn the fit off",
        flag="readout",
        metavar="FILE",
    )
    readout: str | None = None
    """The name of what that file held when the run was made."""
    controls: bool = option(
        True,
        "Check links against unrelated sentences",
        "without this check a run is quicker, and cannot tell which links would be made anyway",
        flag="no-controls",
    )
    paraphrases: bool = option(
        False,
        "Ask in two more wordings",
        "also ask in two other wordings, which takes three times as long; a masked model reads no "
        "question, and so does no more",
    )
    other_wordings: list[dict[str, Any]] = []
    connective: bool = option(
        False,
        "Show the model the connective",
        "add each pair's connective, from a column `connective` or `Conn`",
    )
    context: int = option(
        0,
        "Sentences of wider context, on each side",
        "add this many sentences on each side, from neighbouring pairs or the columns "
        "`context_before` and `context_after`",
        metavar="N",
        ge=0,
        le=MOST_CONTEXT,
    )

    @field_validator("relations", mode="before")
    @classmethod
    def _known_relations(cls, names: str | Iterable[str]) -> list[str]:
        return chosen_relations(names or "all")

    @property
    def wordings(self) -> list[dict[str, Any]]:
        return [self.wording, *self.other_wordings]

    def settings(self) -> dict[str, Any]:
        """The other wordings are stored, and exported, as `paraphrases`."""
        settings = {name: value for name, value in super().settings().items() if value is not None}
        del settings["probe"]
        if self.controls:
            del settings["controls"]
        settings["paraphrases"] = settings.pop("other_wordings")
        return settings

    @classmethod
    def restored(cls, settings: Mapping[str, Any], **columns: Any) -> Self:
        others = settings.get("paraphrases", [])
        wordings = {"paraphrases": bool(others), "other_wordings": others}
        return super().restored({**settings, **wordings}, **columns)
