"""The kinds of study, by name."""

from disq_core.studies.answer.task import ANSWER
from disq_core.studies.ask.task import ASK
from disq_core.studies.label.task import LABEL
from disq_core.studies.similarity.task import SIMILARITY

KINDS = {kind.name: kind for kind in (LABEL, ASK, SIMILARITY, ANSWER)}
