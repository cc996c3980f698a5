"""Training an answer finder on stored datasets."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from db.workflows.access import User
from db.workflows.data.articles import named_material
from disq_core.dcqa.finder.evaluation import Evaluation, System, evaluate
from disq_core.dcqa.finder.recipe import Card, Recipe, Report, read_card
from disq_core.dcqa.finder.training.data import HOLD_OUT, TrainingData, plan_stage
from disq_core.models.contract import Progress
from disq_core.models.files import locate

BEFORE, AFTER = "before training", "after training"


@dataclass(frozen=True, kw_only=True)
class Stage:
    """`evaluation` is on the validation questions, and None if there were none."""

    data: TrainingData
    card: Card
    evaluation: Evaluation | None


def train_finder(
    user: User,
    names: Sequence[str],
    recipe: Recipe,
    folder: Path,
    *,
    validation: str | float = HOLD_OUT,
    tests: Sequence[str] = (),
    drop_overlap: bool = False,
    device: str | None = None,
    on_download: Progress | None = None,
    on_step: Report,
) -> Stage | None:
    """`validation` names a dataset, or is a share of the articles. None in all but one process."""
    sources = [named_material(user, name) for name in dict.fromkeys(names)]
    apart = [named_material(user, name) for name in tests]
    checked = named_material(user, validation) if isinstance(validation, str) else validation
    base = locate(recipe.base)
    earlier = read_card(base.folder)
    data = plan_stage(
        sources,
        recipe,
        validation=checked,
        tests=apart,
        drop_overlap=drop_overlap,
        seen_before=earlier.seen if earlier else (),
    )
    # Only now, so that a mistake in the request is told without waiting for torch.
    from disq_core.dcqa.finder.training.trainer import train

    base.download(on_download)
    trained = train(base, data, recipe, folder, device=device, report=on_step)
    if trained is None:
        return None
    systems = {
        AFTER: System(predictions=trained.after, threshold=trained.card.threshold),
        BEFORE: System(predictions=trained.before),
    }
    held = data.validation
    evaluation = evaluate(held, systems, recipe.seed) if held else None
    return Stage(data=data, card=trained.card, evaluation=evaluation)
