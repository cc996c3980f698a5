"""How a finder is trained, and its folder: the record of that, and the checkpoints to resume."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from disq_core.dcqa.material import FULL
from disq_core.errors import DisqError
from disq_core.models.contract import FINDER_CARD
from disq_core.spec import Spec, option

CHECKPOINTS, _PLAN, _SEEN = "checkpoints", "stage.json", "seen.txt"
_FORMAT = 1
_PRECISIONS = ("fp32", "bf16", "fp16")

Reporter = Callable[[str, int, int, float | None], bool | None]
"""Told what a training is doing, how much of that is done, of how much, and the latest loss.

It returns True to have the training save a checkpoint and stop.
"""


class Recipe(Spec):
    """The learning rate is the paper's."""

    base: str
    epochs: float = option(3, "Epochs", "how many times to go through the questions")
    learning_rate: float = option(
        5e-5, "Learning rate", "the learning rate at its peak", metavar="RATE"
    )
    batch_size: int = option(
        8, "Batch size", "how many windows a device reads at once", metavar="N"
    )
    accumulate: int = option(
        1, "Batches to accumulate", "how many batches make one update", metavar="N"
    )
    window: int | None = option(
        None,
        "Window",
        "read this many tokens at once (default: all that the encoder can)",
        metavar="TOKENS",
    )
    precision: str = option(
        "fp32",
        "Precision",
        "the number type to train in",
        choices={name: name for name in _PRECISIONS},
    )
    condition: str = FULL
    unanswerable: bool = option(False, "Unanswerable", "also learn from questions with no answer")
    cut: int | None = None
    seed: int = 0

    @model_validator(mode="after")
    def _sound(self) -> Self:
        amounts = {
            "number of epochs": self.epochs,
            "learning rate": self.learning_rate,
            "batch size": self.batch_size,
            "number of batches to accumulate": self.accumulate,
        }
        for name, amount in amounts.items():
            if not 0 < amount < float("inf"):
                raise DisqError(f"The {name} must be above 0, not {amount}.")
        if not 0 <= self.seed < 2**32:
            raise DisqError(f"The seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        return self


@dataclass(frozen=True, kw_only=True)
class Card:
    """`stages` describes each training so far, the earliest first.

    `seen` has the fingerprints of the articles of every stage. Under `threshold`, a confidence
    means that there is no answer; it is None unless the last stage had unanswerable questions.
    `tuned_on` has the fingerprints of the articles on which it was chosen.
    """

    window: int
    condition: str
    threshold: float | None = None
    tuned_on: Sequence[str] = field(default=(), repr=False)
    stages: Sequence[Mapping[str, Any]] = ()
    seen: Collection[str] = field(default=frozenset(), repr=False)


def read_card(folder: Path) -> Card | None:
    """None for a folder that `disq train` did not write."""
    if not (folder / FINDER_CARD).is_file():
        return None
    try:
        record = json.loads((folder / FINDER_CARD).read_bytes())
        if record.pop("format") > _FORMAT:
            raise DisqError(f"{folder} was trained by a newer DISQ Studio. Upgrade to use it.")
        seen = (folder / _SEEN).read_text().split() if (folder / _SEEN).is_file() else ()
        return Card(**record, seen=frozenset(seen))
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise DisqError(
            f"{folder / FINDER_CARD} is damaged. Restore it, or train again."
        ) from error


def write_card(card: Card, folder: Path) -> None:
    """The card comes last and at once, so that a folder which has one is complete."""
    record = asdict(card)
    (folder / _SEEN).write_text("".join(f"{mark}\n" for mark in sorted(record.pop("seen"))))
    partial = folder / f".{FINDER_CARD}"
    partial.write_text(json.dumps({"format": _FORMAT} | record, indent=2))
    partial.replace(folder / FINDER_CARD)


def check_folder(folder: Path) -> None:
    """A folder is never emptied or trained over."""
    plan = folder / CHECKPOINTS / _PLAN
    if (folder / FINDER_CARD).exists():
        raise DisqError(f"{folder} holds a trained finder already. Choose a new folder with --to.")
    if folder.exists() and not plan.exists() and (folder.is_file() or any(folder.iterdir())):
        raise DisqError(f"{folder} is not an empty folder. Choose a new one with --to.")


def claim_folder(folder: Path, stage: dict[str, Any]) -> str | None:
    """The checkpoint to go on from."""
    checkpoints = folder / CHECKPOINTS
    plan = checkpoints / _PLAN
    # The Trainer writes its state last, so a checkpoint without it was cut short.
    whole = [path.parent for path in checkpoints.glob("checkpoint-*/trainer_state.json")]
    check_folder(folder)
    if whole and (begun := json.loads(plan.read_bytes())) != stage:
        changed = ", ".join(name for name in stage if begun.get(name) != stage[name])
        raise DisqError(
            f"{folder} holds an unfinished training that differs in: {changed}. Repeat its command "
            "to resume it, or choose a new folder."
        )
    try:
        checkpoints.mkdir(parents=True, exist_ok=True)
        # Other processes of the same training may be reading it.
        if not whole:
            plan.write_text(json.dumps(stage))
    except OSError as error:
        raise DisqError(f"{folder} could not be written: {error.strerror}.") from error
    return str(max(whole, key=lambda path: int(path.name.split("-")[1]))) if whole else None
