"""The exports of annotation and survey tools, as plain tables with their columns named."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from disq_core.errors import DisqError
from disq_core.files.cells import display
from disq_core.files.headers import recognise
from disq_core.files.json_values import embedded_json
from disq_core.files.label_studio import annotations, chosen_value
from disq_core.files.sheets import Row, Sheet
from disq_core.report.table import counted, some_of
from disq_core.studies.ratings.doubts import named_raters
from disq_core.studies.ratings.scale import as_number

_QUALTRICS_OWN = re.compile(
    r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration.*in.seconds.*|Finished|"
    r"Recipient(LastName|FirstName|Email)|ExternalReference|Location(Lat|Long)itude|Q_.*|SC\d+|"
    r"DistributionChannel|UserLanguage|"
    r".*_(First Click|Last Click|Page Submit|Click Count|\d+_TEXT|DO(_.*)?)"
)
# A status is a sum of flags. The others mark a preview, a test, spam or a synthetic response.
_QUALTRICS_REAL_FLAGS = 4 | 16 | 32 | 128
_QUALTRICS_UNREAL = re.compile("preview|test|spam|synthetic", re.I)
_QUALTRICS_REAL = {"", "IP Address", "Imported", "Offline", "EX", "EX Offline"}
_SEEN_BUT_UNANSWERED = "-99"
_DATE = re.compile(r"\d+[-/.] ?\d+[-/.] ?\d+")
_DATE_AND_TIME = re.compile(_DATE.pattern + r"\D+\d+[:.]\d\d")
_POINTS = re.compile(r"(--|[\d.,]+) / \d+")
_FORMS_RATER = {"rater": ("emailaddress", "username", "email", "name", "yourname")}


@dataclass(frozen=True)
class ToolFile:
    """`columns` has headers by field, and `labels` those that may be the label's.

    A survey has its `questions` by header.
    """

    sheet: Sheet
    tool: str = ""
    layout: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    questions: Mapping[str, str] = field(default_factory=dict)


def opened(sheet: Sheet, *, is_plain_table: bool) -> ToolFile:
    """Any other table stays as it is. Times in the first column make it a Google form, unless its
    headers show that it `is_plain_table`."""
    headers = set(sheet.headers)
    if annotated := annotations(sheet):
        rated = _without(
            annotated.sheet, "no annotation", lambda c: not display(c.get(annotated.rater))
        )
        labels = ("label",) if "label" in annotated.labels else annotated.labels
        return ToolFile(
            rated, "Label Studio", "long", {"item": "id", "rater": annotated.rater}, labels
        )
    if {"_task_hash", "answer"} <= headers:
        return _prodigy(sheet)
    if {"HITId", "WorkerId"} <= headers:
        sheet = sheet.with_rows(replace(row, cells=_mturk_cells(row.cells)) for row in sheet.rows)
        answers = tuple(name for name in sheet.headers if name.startswith("Answer."))
        kept = _without(
            sheet, "rejected", lambda cells: cells.get("AssignmentStatus") == "Rejected"
        )
        return ToolFile(kept, "MTurk", "long", {"item": "HITId", "rater": "WorkerId"}, answers)
    if "ResponseId" in headers and headers & {"StartDate", "RecordedDate", "Status"}:
        return _qualtrics(sheet)
    first = sheet.headers[0]
    stamp = _DATE if first.lower() == "timestamp" else _DATE_AND_TIME
    is_stamped = all(map(stamp.match, _column(sheet, first)))
    if is_stamped and not is_plain_table and not named_raters(headers):
        return _google_form(sheet)
    return ToolFile(sheet)


def _column(sheet: Sheet, header: str) -> list[str]:
    return [display(row.cells.get(header)) for row in sheet.rows]


def _without(sheet: Sheet, why: str, unwanted: Callable[[Mapping[str, Any]], bool]) -> Sheet:
    rows = tuple(row for row in sheet.rows if not unwanted(row.cells))
    if not (gone := len(sheet.rows) - len(rows)):
        return sheet
    note = f"Left out {counted(gone, 'row')}: {why}."
    return replace(sheet, rows=rows, notes=(*sheet.notes, note))


def _mturk_cells(cells: Mapping[str, Any]) -> dict[str, Any]:
    """A form may come whole as JSON, and a group of buttons as true or false for each option."""
    flat, whole = dict(cells), embedded_json(cells.get("Answer.taskAnswers"))
    if isinstance(whole, list) and whole and isinstance(whole[0], dict):
        del flat["Answer.taskAnswers"]
        for name, value in whole[0].items():
            parts = value.items() if isinstance(value, dict) else [("", value)]
            flat |= {f"Answer.{name}.{part}".rstrip("."): value for part, value in parts}
    groups: dict[str, list[str]] = {}
    for name, value in list(flat.items()):
        *group, option = name.split(".")
        if group[:1] == ["Answer"] and group[1:] and display(value).lower() in ("true", "false"):
            if option == "on":
                option = group.pop()
            ticked = groups.setdefault(".".join([*group, "choice"][:2]), [])
            if display(flat.pop(name)).lower() == "true":
                ticked.append(option)
    return flat | {name: "#".join(options) for name, options in groups.items()}


def _google_form(sheet: Sheet) -> ToolFile:
    """In any language. A quiz has a total, and `QUESTION [Score]` and `QUESTION [Feedback]`."""
    written = {header: sheet.repeats.get(header, header) for header in sheet.headers[1:]}
    questions = {
        header: text
        for header, text in written.items()
        if text.rpartition(" [")[0] not in written
        and not all(map(_POINTS.fullmatch, _column(sheet, header)))
    }
    sheet = replace(sheet, headers=tuple(questions))
    rater = recognise(sheet.headers, _FORMS_RATER)
    return ToolFile(sheet, "Google Forms", "raters-in-rows", rater, questions=questions)


def _prodigy(sheet: Sheet) -> ToolFile:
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
    return ToolFile(sheet.with_rows(rows()), "Prodigy", "long", columns, ("answer",))


def _qualtrics(sheet: Sheet) -> ToolFile:
    """Under the header may stand the questions, in any language, and then their import ids."""
    headers = tuple(h for h in sheet.headers if not _QUALTRICS_OWN.fullmatch(h))
    texts = next((row.cells for row in sheet.rows if _is_qualtrics_header(row.cells)), {})
    questions = {header: display(texts.get(header)) for header in headers}
    sheet = _without(replace(sheet, headers=headers), "more headers", _is_qualtrics_header)
    sheet = _without(sheet, "a preview, a test or spam", _is_qualtrics_trial)
    statuses = {status for status in _column(sheet, "Status") if as_number(status) is None}
    if len(statuses) > 1 and not statuses <= _QUALTRICS_REAL:
        raise DisqError(
            f"{sheet.header_place}: some of the statuses {some_of(map(repr, sorted(statuses)))} "
            "may mark previews or spam. Export the responses with numeric values, or delete such "
            "rows and the column Status."
        )
    rows = tuple(
        replace(row, cells={h: c for h, c in row.cells.items() if c != _SEEN_BUT_UNANSWERED})
        for row in sheet.rows
    )
    if rows != sheet.rows:
        note = f"Read as missing: {_SEEN_BUT_UNANSWERED}, a question seen but not answered."
        sheet = replace(sheet, rows=rows, notes=(*sheet.notes, note))
    rater = {"rater": "ResponseId"}
    return ToolFile(sheet, "Qualtrics", "raters-in-rows", rater, questions=questions)


def _is_qualtrics_header(cells: Mapping[str, Any]) -> bool:
    """A response has a date, or an id that starts with R_."""
    response_id = display(cells.get("ResponseId"))
    date = display(cells.get("StartDate") or cells.get("RecordedDate") or response_id)
    return "ImportId" in date or not (re.search(r"^$|\d", date) or response_id.startswith("R_"))


def _is_qualtrics_trial(cells: Mapping[str, Any]) -> bool:
    status = display(cells.get("Status"))
    return bool(
        int(as_number(status) or 0) & ~_QUALTRICS_REAL_FLAGS
        or _QUALTRICS_UNREAL.search(status)
        or cells.get("DistributionChannel") in ("preview", "test")
    )
