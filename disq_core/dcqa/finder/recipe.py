"""How a finder is trained, and its folder: the record of that, and the checkpoints to resume."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from disq_core.dcqa.material import FULL
from disq_core.errors import DisqError
from disq_core.models.contract import FINDER_CARD

CHECKPOINTS, _PLAN, _SEEN = "checkpoints", "stage.json", "seen.txt"
_FORMAT = 1

Reporter = Callable[[str, int, int, float | None], bool | None]
"""Told what a training is doing, how much of that is done, of how much, and the latest loss.

It returns True to have the training save a checkpoint and stop.
"""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The learning rate is the paper's. With no `window`, the encoder reads as much as it can."""

    base: str
    epochs: float = 3
    learning_rate: float = 5e-5
    batch_size: int = 8
    accumulate: int = 1
    window: int | None = None
    precision: str = "fp32"
    condition: str = FULL
    unanswerable: bool = False
    cut: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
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
