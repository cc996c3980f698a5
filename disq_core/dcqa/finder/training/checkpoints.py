"""The folder that a training writes, and resuming one that was stopped there."""

import json
from pathlib import Path
from typing import Any

from disq_core.errors import DisqError
from disq_core.models.contract import FINDER_CARD

CHECKPOINTS, _PLAN = "checkpoints", "stage.json"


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
