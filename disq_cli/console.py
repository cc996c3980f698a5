"""What a command reads from and gives to the terminal and the disk."""

import json
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from tqdm import tqdm

from disq_cli.options.command import WIDTH, wrapped
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile, load_files
from disq_core.models.spec import ModelSpec
from disq_core.report.render import table_text
from disq_core.report.table import Table, cell_text, counted, with_values
from disq_workflows.access import User, local_owner
from disq_workflows.jobs.registry import JOBS
from disq_workflows.jobs.runner import run_now
from disq_workflows.opening import open_database
from disq_workflows.records import Dataset, Run, Study
from disq_workflows.studies.setup import find_study

ROWS = 15
# Any three columns fit, or a wide key and one more, so each further table takes a new column.
_NARROWEST, _WIDEST_UNBROKEN, _WIDEST_KEY = 14, 32, 64

Block = str | Table | Mapping[str, str]
"""A paragraph, a table, or the commands to run next with what each gives."""


class Output:
    """`data` is printed under --json, else the `blocks`."""

    def __init__(self, data: Any, *blocks: Block) -> None:
        self.data, self.blocks = data, blocks

    def show(self, *, as_json: bool) -> None:
        text = json.dumps(self.data, allow_nan=False) if as_json else screen_text(*self.blocks)
        print(text, flush=True)


def owner(args: Namespace) -> User:
    return local_owner(open_database(args.db))


def owner_and_study(args: Namespace) -> tuple[User, Study]:
    user = owner(args)
    return user, find_study(user, args.name)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        print(wrapped(message), file=sys.stderr)


def confirm(args: Namespace, loss: str) -> None:
    """Returns only if the user accepts the `loss`, which is in whole sentences."""
    if args.yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise DisqError(f"{loss} It cannot be undone. To go ahead, add --yes.")
    question = wrapped(f"{loss} It cannot be undone. Go ahead? [y/N]")
    print(question, end=" ", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise DisqError("Nothing was deleted.")


def screen_text(*blocks: Block) -> str:
    """Fitted to `WIDTH`. Empty blocks, and columns without values, are left out."""
    texts = []
    for block in blocks:
        if isinstance(block, Table):
            texts += _fitted(with_values(block)) if block.rows else []
        elif block:
            texts.append(block if isinstance(block, str) else _next_steps(block))
    return wrapped("\n\n".join(texts))


def _fitted(table: Table) -> list[str]:
    """Words wrap in their cells. Figures that find no room go on in a further table."""
    numeric, wanted, least = table.numeric(), [], []
    for place, title in enumerate(table.columns):
        cells = [cell_text(row[place]) for row in table.rows]
        wanted.append(max(map(len, [title, *cells])))
        unbroken = cells if numeric[place] else " ".join(cells).split()
        # The first column names the row, and is copied into the next command.
        widest = _WIDEST_UNBROKEN if place else _WIDEST_KEY
        longest = min(max(map(len, unbroken), default=0), widest)
        least.append(min(wanted[-1], max(longest, _NARROWEST)))
    fitting = sum(total <= WIDTH + 2 for total in accumulate(width + 2 for width in least))
    if fitting < len(least):
        left, right = table.cut(fitting, names=[0] if least[0] > _WIDEST_UNBROKEN else ())
        return [*_fitted(left), *_fitted(right)]
    while sum(wanted) + 2 * len(wanted) > WIDTH + 2:
        loose = (place for place, width in enumerate(wanted) if width > least[place])
        wanted[max(loose, key=wanted.__getitem__)] -= 1
    return [table_text(table, wanted)]


def _next_steps(steps: Mapping[str, str]) -> str:
    width = max(map(len, steps))
    if width + max(map(len, steps.values())) + 4 > WIDTH:
        return "\n".join(["Next:", *(f"  {step}\n      {gain}" for step, gain in steps.items())])
    return "\n".join(["Next:", *(f"  {step:{width}}  {gain}" for step, gain in steps.items())])


def screenful(table: Table, args: Namespace, rows: int = ROWS) -> Table:
    """Its first rows, unless --full was given."""
    if args.full or len(table.rows) <= rows:
        return table
    more = f"--full has {counted(len(table.rows) - rows, 'more row')}."
    return replace(table, rows=table.rows[:rows], note=f"{table.note} {more}".strip())


def typed(name: object, placeholder: str = "NAME") -> str:
    """For a command to copy, which a long name would break across lines."""
    return quoted if len(quoted := shlex.quote(str(name))) <= 40 else placeholder


def mapped_columns(mappings: list[str]) -> dict[str, str]:
    """The headers by field, from each --column."""
    if wrong := [mapping for mapping in mappings if "=" not in mapping]:
        raise DisqError(f"--column takes FIELD=HEADER, such as doc=Source, not {wrong[0]!r}.")
    return dict(mapping.split("=", 1) for mapping in mappings)


def one_file(path: str | Path, encoding: str | None = None) -> SourceFile:
    if Path(path).is_dir():
        raise DisqError(f"{path} is a folder. Name one file.")
    return load_files([Path(path)], encoding)[0]


class Bars:
    """One bar at a time: for a download, then for the work."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._title = ""

    def show(
        self, title: str, done: int, total: int | None, note: str = "", **options: Any
    ) -> None:
        if self._bar is None or self._title != title:
            self.close()
            self._title, pace = title, 0.2 if sys.stderr.isatty() else 10
            self._bar = tqdm(desc=title, initial=done, total=total, mininterval=pace, **options)
        self._bar.total = total
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(done - self._bar.n)

    def download(self, done: int, total: int | None) -> None:
        self.show("Downloading", done, total, unit="B", unit_scale=True)

    def run(self, run: Run) -> None:
        self.show(f"Run {run.id}", run.done, run.size, unit=JOBS[run.job].unit)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def run_here(user: User, dataset: Dataset, *specs: ModelSpec) -> list[Run]:
    with closing(Bars()) as bars:
        return run_now(user, dataset, specs, on_download=bars.download, on_step=bars.run)


def queued(*runs: Run) -> str:
    numbers = ", ".join(str(run.id) for run in runs)
    return f"Queued run {numbers}, for `disq serve` or `disq worker`. Follow it with `disq jobs`."
