"""The kinds of study, by name."""

from disq_core.studies.answer.task import ANSWER
from disq_core.studies.label.task import LABEL

KINDS = {kind.name: kind for kind in (LABEL, ANSWER)}
