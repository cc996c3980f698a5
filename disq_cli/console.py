"""What a command reads from and gives to the terminal and the disk."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from textwrap import fill
from typing import Any

from tqdm import tqdm

from disq_core.errors import DisqError
from disq_core.files.source import SourceFile, load_files
from disq_core.report.render import table_text
from disq_core.report.table import Table, cell_text
from disq_workflows.access import User, local_owner
from disq_workflows.jobs.registry import JOBS
from disq_workflows.opening import open_database
from disq_workflows.records import Run

WIDTH = 100


@dataclass(frozen=True)
class Output:
    """`data` is printed under --json, else `text`."""

    data: Any
    text: str

    def show(self, *, as_json: bool) -> None:
        print(json.dumps(self.data, allow_nan=False) if as_json else self.text, flush=True)


def owner(args: Namespace) -> User:
    return local_owner(open_database(args.db))


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        print(message, file=sys.stderr)


def confirm(args: Namespace, loss: str) -> None:
    """Returns only if the user accepts the `loss`, which is in whole sentences."""
    if args.yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise DisqError(f"{loss} It cannot be undone. To go ahead, add --yes.")
    print(f"{loss} It cannot be undone. Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise DisqError("Nothing was deleted.")


def tables_text(tables: Iterable[Table]) -> str:
    return "\n\n".join(map(table_text, tables))


def screen_text(*blocks: str | Table) -> str:
    """Paragraphs and tables, wrapped to `WIDTH`. Those that are empty are left out."""
    texts = []
    for block in blocks:
        parts = [block] if isinstance(block, str) else map(table_text, _narrowed(block))
        for part in filter(None, parts):
            lines = (fill(line, WIDTH, break_on_hyphens=False) for line in part.splitlines())
            texts.append("\n".join(lines))
    return "\n\n".join(texts)


def _narrowed(table: Table) -> list[Table]:
    """A wide table goes on in further ones, each of which repeats the column that names a row."""
    widths = [
        2 + max([len(title), *(len(cell_text(row[place])) for row in table.rows)])
        for place, title in enumerate(table.columns)
    ]
    fitting = sum(total <= WIDTH + 2 for total in accumulate(widths))
    names = 1 if table.numeric()[:2] == [True, False] else 0
    if (fitting := max(fitting, names + 2)) >= len(widths):
        return [table]
    left, right = range(fitting), [names, *range(fitting, len(widths))]
    return [replace(table.only(left), note=""), *_narrowed(replace(table.only(right), title=""))]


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


def queued(*runs: Run) -> str:
    numbers = ", ".join(str(run.id) for run in runs)
    return f"Queued run {numbers}, for `disq serve` or `disq worker`."
