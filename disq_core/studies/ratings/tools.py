"""The exports of annotation and survey tools, as plain tables with their columns named."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from disq_core.errors import DisqError
from disq_core.files.cells import display
from disq_core.files.headers import header_key, recognise
from disq_core.files.json_values import embedded_json
from disq_core.files.label_studio import annotations, chosen_value
from disq_core.files.sheets import Row, Sheet
from disq_core.report.table import counted
from disq_core.studies.ratings.doubts import A_RATER

_QUALTRICS_OWN = {
    "startdate", "enddate", "status", "ipaddress", "progress", "durationinseconds", "finished",
    "recordeddate", "recipientlastname", "recipientfirstname", "recipientemail",
    "externalreference", "locationlatitude", "locationlongitude", "distributionchannel",
    "userlanguage",
}  # fmt: skip
_QUALTRICS_MEASURED = re.compile(
    r"Q_.*|SC\d+|.*_(First Click|Last Click|Page Submit|Click Count|DO(_.*)?)"
)
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_QUALTRICS_UNREAL = ("1", "Survey Preview", "2", "Survey Test", "8", "Spam")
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
    if found := annotations(sheet):
        rated = _without(found.sheet, "no annotation", lambda c: not display(c.get(found.rater)))
        labels = ("label",) if "label" in found.labels else found.labels
        return Export(rated, "Label Studio", "long", {"item": "id", "rater": found.rater}, labels)
    if {"_task_hash", "answer"} <= headers:
        return _prodigy(sheet)
    if {"HITId", "WorkerId"} <= headers:
        sheet = sheet.with_rows(replace(row, cells=_mturk_cells(row.cells)) for row in sheet.rows)
        answers = tuple(name for name in sheet.headers if name.startswith("Answer."))
        kept = _without(
            sheet, "rejected", lambda cells: cells.get("AssignmentStatus") == "Rejected"
        )
        return Export(kept, "MTurk", "long", {"item": "HITId", "rater": "WorkerId"}, answers)
    if {"ResponseId", "StartDate"} <= headers:
        return _qualtrics(sheet)
    if header_key(sheet.headers[0]) == "timestamp" and not has_items and _is_form(sheet):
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


def _mturk_cells(cells: Mapping[str, Any]) -> dict[str, Any]:
    """A form may come whole as JSON, and a group of buttons as true or false for each option."""
    found, whole = dict(cells), embedded_json(cells.get("Answer.taskAnswers"))
    if isinstance(whole, list) and whole and isinstance(whole[0], dict):
        del found["Answer.taskAnswers"]
        for name, value in whole[0].items():
            parts = value.items() if isinstance(value, dict) else [("", value)]
            found |= {f"Answer.{name}.{part}".rstrip("."): own for part, own in parts}
    groups: dict[str, list[str]] = {}
    for name, value in list(found.items()):
        *group, option = name.split(".")
        if group[:1] == ["Answer"] and group[1:] and display(value).lower() in ("true", "false"):
            if option == "on":
                option = group.pop()
            ticked = display(found.pop(name)).lower() == "true"
            groups.setdefault(".".join([*group, "choice"][:2]), []).extend([option] * ticked)
    return found | {name: "#".join(options) for name, options in groups.items()}


def _is_form(sheet: Sheet) -> bool:
    """Its times have dates, and its other headers are questions and not the names of people."""
    dated = all(_DATE.search(display(row.cells.get(sheet.headers[0]))) for row in sheet.rows)
    names = [
        header for header in sheet.headers[1:] if header.isalpha() or A_RATER.search(header.lower())
    ]
    return dated and len(names) < len(sheet.headers) - 1


def _prodigy(sheet: Sheet) -> Export:
    """Its `label` is what the rater was shown. Their own word is `answer`, or their choices."""

    sheet = _without(sheet, "ignored by the rater", lambda cells: cells.get("answer") == "ignore")

    def rows() -> Iterator[Row]:
        for row in sheet.rows:
            cells = row.cells
            if display(cells.get("_view_id")).endswith("_manual"):
                raise DisqError(f"{row.place}: this task marks spans, and has no label to compare.")
            chose = cells.get("answer") == "accept" and "accept" in cells
            answer = chosen_value(cells["accept"]) or "(none)" if chose else cells.get("answer")
            rater = cells.get("_annotator_id") or cells.get("_session_id")
            yield replace(row, cells={**cells, "_annotator_id": rater, "answer": answer})

    columns = {"item": "_task_hash", "rater": "_annotator_id"}
    return Export(sheet.with_rows(rows()), "Prodigy", "long", columns, ("answer",))


def _qualtrics(sheet: Sheet) -> Export:
    def heading(cells: Mapping[str, Any]) -> bool:
        return display(cells.get("ResponseId")).startswith(("Response ID", '{"ImportId"'))

    sheet = _without(sheet, "more headers", heading)
    sheet = _without(
        sheet, "a preview, a test or spam", lambda cells: cells.get("Status") in _QUALTRICS_UNREAL
    )
    questions = _dropping(sheet, _QUALTRICS_OWN)
    kept = tuple(
        header for header in questions.headers if not _QUALTRICS_MEASURED.fullmatch(header)
    )
    questions = replace(questions, headers=kept)
    return Export(questions, "Qualtrics", "raters-in-rows", {"rater": "ResponseId"})
