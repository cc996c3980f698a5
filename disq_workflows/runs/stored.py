"""A stored run's pairs as a sequence, which reads only those that are asked for."""

from collections.abc import Iterator, Sequence
from typing import Any

from db import results
from db.runs import Run
from disq_core.errors import DisqError
from disq_core.probes.answers import ProbedPair
from disq_core.probes.registry import PROBES
from disq_core.probes.tallies import Tallies
from disq_core.results.slices import Columns
from disq_workflows.access import User
from disq_workflows.jobs.probing import all_pairs
from disq_workflows.runs.figures import dataset_columns, shared_tallies

_AT_ONCE = 200


class StoredPairs(Sequence[ProbedPair]):
    """Those that were finished when it was made, in the file's order."""

    def __init__(self, user: User, run: Run) -> None:
        self._user, self._run = user, run
        with user.read() as connection:
            self._positions = results.finished(connection, run.id)
            self.tally = PROBES[run.probe].tallier(run.spec, all_pairs(connection, run.dataset_id))

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self._read([self._positions[index]])[0]
        return self._read(self._positions[index])

    def __iter__(self) -> Iterator[ProbedPair]:
        for start in range(0, len(self), _AT_ONCE):
            yield from self[start : start + _AT_ONCE]

    def _read(self, positions: list[int]) -> list[ProbedPair]:
        with self._user.read() as connection:
            found = list(results.read(connection, self._run, positions))
        if len(found) < len(positions):
            raise DisqError(f"Run {self._run.id} has been deleted since it was loaded.")
        return found if positions == sorted(positions) else found[::-1]

    def tallies(self) -> Tallies:
        with self._user.read() as connection:
            (tallies,) = shared_tallies(connection, [self._run]).values()
        return tallies

    def columns(self) -> Columns:
        with self._user.read() as connection:
            return dataset_columns(connection, self._run)
