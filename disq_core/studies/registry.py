"""The kinds of study, by name."""

from disq_core.studies.answer.kind import ANSWER
from disq_core.studies.ask.kind import ASK
from disq_core.studies.label.kind import LABEL
from disq_core.studies.similarity.kind import SIMILARITY

KINDS = {kind.name: kind for kind in (LABEL, ASK, SIMILARITY, ANSWER)}
