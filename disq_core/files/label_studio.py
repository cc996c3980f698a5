"""Label Studio's exports, in JSON or as a table, which have several annotations for a task."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from disq_core.files.cells import display
from disq_core.files.json_values import embedded_json
from disq_core.files.sheets import Row, Sheet

_OWN = {"annotation_id", "annotator", "created_at", "updated_at", "id", "lead_time"}


class Annotations(NamedTuple):
    """`sheet` has a row for each, under its task's `id`. `labels` are the headers that may be."""

    sheet: Sheet
    rater: str
    labels: tuple[str, ...]


def annotations(sheet: Sheet) -> Annotations | None:
    """None for any other table. A task that nobody has annotated has one row, with no rater."""
    if {"annotations", "data"} <= set(sheet.headers):
        names: dict[str, None] = {}
        return Annotations(sheet.with_rows(_flat(sheet, names)), "completed_by", tuple(names))
    if not {"annotation_id", "annotator", "id"} <= set(sheet.headers):
        return None
    # A task's own data is the same in all its rows, which tells it from the labels.
    others, tasks = [name for name in sheet.headers if name not in _OWN], _by_task(sheet)
    varied = [
        name for name in others if any(len(_given(task_rows, name)) > 1 for task_rows in tasks)
    ]
    rows = (
        replace(row, cells={name: _unpacked(value) for name, value in row.cells.items()})
        for row in sheet.rows
    )
    return Annotations(sheet.with_rows(rows), "annotator", tuple(varied or others))


def as_tasks(sheet: Sheet) -> Sheet:
    """An export with a row for each task; any other table as it is.

    Where annotations differ, a column has what most of them say, and `NAME_by_rater` has them all.
    """
    if not (annotated := annotations(sheet)) or any(row.fault for row in sheet.rows):
        return sheet
    rows, differing = [], dict[str, None]()
    for task_rows in _by_task(annotated.sheet):
        cells = {}
        for name in annotated.sheet.headers:
            counts = _given(task_rows, name)
            if len(counts) < 2:
                cells[name] = next((r.cells[name] for r in task_rows if name in r.cells), None)
            elif name in annotated.labels:
                (most, count), differing[name] = counts.most_common(1)[0], None
                cells[name] = most if 2 * count > counts.total() else ""
                by_rater = {
                    display(r.cells.get(annotated.rater)): r.cells.get(name) for r in task_rows
                }
                cells[f"{name}_by_rater"] = by_rater
        rows.append(replace(task_rows[0], cells=cells))
    note = (
        f"Read as Label Studio's export, a task a row. Annotators differ in "
        f"{', '.join(differing)}, which has the label of their majority, or none."
    )
    return replace(sheet.with_rows(rows), notes=sheet.notes + ((note,) if differing else ()))


def _by_task(sheet: Sheet) -> list[list[Row]]:
    tasks = defaultdict(list)
    for row in sheet.rows:
        tasks[display(row.cells.get("id"))].append(row)
    return list(tasks.values())


def _given(rows: list[Row], name: str) -> Counter[str]:
    return Counter(filter(None, (display(row.cells.get(name)) for row in rows)))


def _flat(sheet: Sheet, names: dict[str, None]) -> Iterator[Row]:
    """Adds to `names` those of the results."""
    for number, row in enumerate(sheet.rows, 1):
        data = row.cells.get("data")
        task = (data if isinstance(data, dict) else {}) | {"id": row.cells.get("id", number)}
        submitted = [
            annotation
            for annotation in _records(row.cells.get("annotations"))
            if not annotation.get("was_cancelled")
        ]
        for annotation in submitted or [{}]:
            by, results = annotation.get("completed_by"), _records(annotation.get("result"))
            chosen = {display(r.get("from_name")): chosen_value(r.get("value")) for r in results}
            chosen = {name: value for name, value in chosen.items() if value is not None}
            names |= dict.fromkeys(chosen)
            rater = by.get("email", by.get("id")) if isinstance(by, dict) else by
            # What a task was given under a result's name, such as a suggestion, is no annotation.
            columns = {f"data_{name}" if name in chosen else name: v for name, v in task.items()}
            yield replace(row, cells=columns | chosen | {"completed_by": rater})


def _unpacked(cell: Any) -> Any:
    held = embedded_json(cell)
    return chosen_value(held) or cell if isinstance(held, dict | list) else cell


def _records(value: Any) -> list[dict[str, Any]]:
    members = value if isinstance(value, list) else []
    return [member for member in members if isinstance(member, dict)]


def chosen_value(value: Any) -> Any:
    """What a result holds for its whole task. Several choices make a set."""
    if isinstance(value, list):
        return "#".join(display(chosen_value(choice)) for choice in value)
    if not isinstance(value, dict):
        return value
    if "start" in value:
        return None
    if isinstance(paths := value.get("taxonomy"), list):
        steps = (path if isinstance(path, list) else [path] for path in paths)
        return "#".join(" > ".join(map(display, path)) for path in steps)
    held = (value[key] for key in ("choices", "rating", "number", "selected") if key in value)
    return chosen_value(next(held, None))
