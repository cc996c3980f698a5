"""How much of a run goes into one step. A step is committed whole, and can then be cancelled."""

import math

from db.store.runs import Run
from disq_core.models.served.endpoints import concurrency

STEP_SECONDS = 1.5
_MOST = 64


def next_step(run: Run, last: int, seconds: float, *, questions_each: float = 1) -> int:
    """In pairs or questions. However slow a server is, it gets enough to keep its requests busy."""
    least = math.ceil(2 * concurrency() / max(1, questions_each)) if run.endpoint else 1
    return max(least, min(_MOST, 2 * last, int(STEP_SECONDS * last / max(seconds, 1e-9))))
