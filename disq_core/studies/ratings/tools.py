"""The exports of annotation and survey tools, as plain tables with their columns named."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from disq_core.errors import DisqError
from disq_core.files.cells import display
from disq_core.files.headers import header_key, recognise
from disq_core.files.json_values import embedded_json
from disq_core.files.sheets import Row, Sheet
from disq_core.report.table import counted

_STUDIO_OWN = {"annotation_id", "annotator", "created_at", "updated_at", "id", "lead_time"}
_QUALTRICS_OWN = {
    "startdate", "enddate", "status", "ipaddress", "progress", "durationinseconds", "finished",
    "recordeddate", "recipientlastname", "recipientfirstname", "recipientemail",
    "externalreference", "locationlatitude", "locationlongitude", "distributionchannel",
    "userlanguage",
}  # fmt: skip
_FORMS_OWN = {"timestamp", "score", "totalscore"}
_FORMS_RATER = {"rater": ("emailaddress", "username", "email", "name", "yourname")}


@dataclass(frozen=True)
class Export:
    """`columns` has headers by field, and `labels` those that may be the label's."""

    sheet: Sheet
    tool: str = ""
    layout: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    labels: tuple[str, ...] = ()


def opened(sheet: Sheet, *, has_items: bool) -> Export:
    """Any other table stays as it is. One that `has_items` in a column is no survey."""
    headers = set(sheet.headers)
    if {"annotations", "data"} <= headers:
        return _studio_json(sheet)
    if {"annotation_id", "annotator", "id"} <= headers and "label" not in headers:
        return _studio_table(sheet)
    if {"_task_hash", "answer"} <= headers:
        return _prodigy(sheet)
    if {"HITId", "WorkerId"} <= headers:
        answers = tuple(name for name in sheet.headers if name.startswith("Answer."))
        kept = _without(
            sheet, "rejected", lambda cells: cells.get("AssignmentStatus") == "Rejected"
        )
        return Export(kept, "MTurk", "long", {"item": "HITId", "rater": "WorkerId"}, answers)
    if {"ResponseId", "StartDate"} <= headers:
        return _qualtrics(sheet)
    if header_key(sheet.headers[0]) == "timestamp" and not has_items:
        questions = _dropping(sheet, _FORMS_OWN)
        return Export(
            questions, "Google Forms", "raters-in-rows", recognise(sheet.headers, _FORMS_RATER)
        )
    return Export(sheet)


def _without(sheet: Sheet, why: str, unwanted: Callable[[Mapping[str, Any]], bool]) -> Sheet:
    rows = tuple(row for row in sheet.rows if not unwanted(row.cells))
    gone = len(sheet.rows) - len(rows)
    notes = (f"Left out {counted(gone, 'row')}: {why}.",) * bool(gone)
    return replace(sheet, rows=rows, notes=sheet.notes + notes)


def _dropping(sheet: Sheet, keys: set[str]) -> Sheet:
    return replace(sheet, headers=tuple(h for h in sheet.headers if header_key(h) not in keys))


def _made(sheet: Sheet, rows: Iterator[Row]) -> Sheet:
    found = tuple(rows)
    headers = tuple(dict.fromkeys(header for row in found for header in row.cells))
    return replace(sheet, headers=headers, rows=found)


def _records(value: Any) -> list[dict[str, Any]]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _chosen(value: Any) -> Any:
    """What a Label Studio result holds. Several choices make a set."""
    if isinstance(value, dict):
        held = (value[key] for key in ("choices", "rating", "number") if key in value)
        return _chosen(next(held, None))
    return "#".join(display(_chosen(one)) for one in value) if isinstance(value, list) else value


def _studio_json(sheet: Sheet) -> Export:
    def rows() -> Iterator[Row]:
        for number, row in enumerate(sheet.rows, 1):
            for one in _records(row.cells.get("annotations")):
                by = one.get("completed_by")
                results = () if one.get("was_cancelled") else _records(one.get("result"))
                given = {display(r.get("from_name")): _chosen(r.get("value")) for r in results}
                cells = {name: value for name, value in given.items() if value is not None}
                cells["id"] = row.cells.get("id", number)
                cells["completed_by"] = (
                    by.get("email", by.get("id")) if isinstance(by, dict) else by
                )
                yield replace(row, cells=cells)

    flat, columns = _made(sheet, rows()), {"item": "id", "rater": "completed_by"}
    labels = tuple(name for name in flat.headers if name not in columns.values())
    return Export(flat, "Label Studio", "long", columns, labels)


def _studio_table(sheet: Sheet) -> Export:
    """A task's own data is the same in all its rows, which tells it from the labels."""
    sheet = _without(sheet, "no annotation", lambda cells: not display(cells.get("annotator")))
    seen: dict[tuple[str, str], set[str]] = defaultdict(set)
    others = [name for name in sheet.headers if name not in _STUDIO_OWN]
    for row in sheet.rows:
        for name in others:
            seen[name, display(row.cells.get("id"))].add(display(row.cells.get(name)))
    varied = tuple(dict.fromkeys(name for (name, _), own in seen.items() if len(own) > 1))
    rows = (
        replace(row, cells={name: _chosen(embedded_json(v)) for name, v in row.cells.items()})
        for row in sheet.rows
    )
    columns = {"item": "id", "rater": "annotator"}
    return Export(_made(sheet, rows), "Label Studio", "long", columns, varied or tuple(others))


def _prodigy(sheet: Sheet) -> Export:
    """Its `label` is what the rater was shown. Their own word is `answer`, or their choices."""

    def rows() -> Iterator[Row]:
        for row in sheet.rows:
            cells = row.cells
            if cells.get("answer") == "ignore":
                continue
            if display(cells.get("_view_id")).endswith("_manual"):
                raise DisqError(f"{row.place}: this task marks spans, and has no label to compare.")
            chose = cells.get("answer") == "accept" and "accept" in cells
            answer = _chosen(cells["accept"]) or "(none)" if chose else cells.get("answer")
            rater = cells.get("_annotator_id") or cells.get("_session_id")
            yield replace(row, cells={**cells, "_annotator_id": rater, "answer": answer})

    columns = {"item": "_task_hash", "rater": "_annotator_id"}
    return Export(_made(sheet, rows()), "Prodigy", "long", columns, ("answer",))


def _qualtrics(sheet: Sheet) -> Export:
    def heading(cells: Mapping[str, Any]) -> bool:
        return display(cells.get("ResponseId")).startswith(("Response ID", '{"ImportId"'))

    sheet = _without(sheet, "more headers", heading)
    sheet = _without(
        sheet, "a preview", lambda cells: cells.get("Status") in ("1", "Survey Preview")
    )
    questions = _dropping(sheet, _QUALTRICS_OWN)
    return Export(questions, "Qualtrics", "raters-in-rows", {"rater": "ResponseId"})
