"""What a finished stage of training reports."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from disq_core.dcqa.finder.evaluation import Evaluation
from disq_core.dcqa.finder.recipe import Card
from disq_core.dcqa.finder.task import NEXT_SENTENCE
from disq_core.dcqa.finder.training.data import TrainingData, articles_of
from disq_core.report.plain import plain

BEFORE, AFTER = "before training", "after training"


@dataclass(frozen=True, kw_only=True)
class Stage:
    """`evaluation` is on the validation questions, and None if there were none."""

    folder: Path
    data: TrainingData
    card: Card
    evaluation: Evaluation | None

    @property
    def warnings(self) -> list[str]:
        found, last = list(self.data.notes), self.card.stages[-1]
        if self.card.threshold is not None:
            found.append(
                "The threshold was tuned on these questions, so their F1 is too high for a paper."
            )
        elif last["unanswerable"] or last["cut"]:
            found.append(
                "No threshold was tuned: that takes validation questions with and without an "
                "answer."
            )
        return found

    def record(self) -> dict[str, Any]:
        """The keys are public."""
        record = {
            "folder": str(self.folder),
            "questions": len(self.data.training),
            "articles": len(articles_of(self.data.training)),
            "validation_articles": [article.id for article in articles_of(self.data.validation)],
            "threshold": self.card.threshold,
            "stages": list(self.card.stages),
        }
        if self.evaluation is None:
            return record
        keys = {"accuracy": AFTER, "before": BEFORE, "baseline": NEXT_SENTENCE}
        record |= {key: self.evaluation.systems[name].accuracy for key, name in keys.items()}
        return dict(plain(record), **plain(self.evaluation))
