"""A report as files. Its zip has all that a reviewer needs to make its figures again."""

import io
import json
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from html import escape
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

from disq_core import __version__
from disq_core.errors import DisqError
from disq_core.files.archives import members_named
from disq_core.files.source import SourceFile
from disq_core.files.writing import write_rows
from disq_core.report.latex import latex, tables_latex
from disq_core.report.plain import plain
from disq_core.report.render import html_page, table_html, tables_zip
from disq_core.report.table import with_values
from disq_core.studies.items import Design, Fieldwork, Item, JudgedItem, Value
from disq_core.studies.registry import kind_under, make_report
from disq_core.studies.report import Collected, Report
from disq_core.studies.spec import StudySettings

_DATA = "study.json"
# Each release words these in its own way, and names itself in them.
_PROSE = ("methods", "lead")
_README = """\
The study "{name}"

report.*          the report; each .csv file but responses.csv is one of its tables
methods.txt       its methods paragraph
instructions.txt  what raters read
wording.json      how each run worded its questions, with its model, seed and versions
judges.txt        what each model judge was asked, and its N in corrected-by-judge-N.csv
responses.csv     the raters' responses that count, by pseudonym; judges' labels are in study.json
study.json        all that the figures are computed from, with the seed ({seed})

To compute every figure again, with no database:

    disq reproduce THIS.zip
{agreement}
Made with {versions}.
"""
_AGREEMENT = "\nOr the raters' agreement alone:\n\n    disq agreement responses.csv {options}\n"


def report_html(report: Report) -> bytes:
    tables = "".join(table_html(with_values(table)) for table in report.findings.tables)
    sentences = [escape(sentence) for sentence in report.lead]
    lead = "".join(
        f"<p>{sentence}</p>" if n else f"<p><b>{sentence}</b></p>"
        for n, sentence in enumerate(sentences)
    )
    body = f"{lead}<h2>Results</h2>{tables}<h2>Methods</h2><p>{escape(report.methods)}</p>"
    return html_page(report.study, body)


def report_latex(report: Report) -> bytes:
    methods = f"\\paragraph{{Methods}} {latex(report.methods)}"
    return tables_latex(report.findings.tables, report.study, methods)


def report_json(report: Report) -> bytes:
    return json.dumps(report.as_json(), indent=2, ensure_ascii=False).encode()


def report_zip(report: Report) -> bytes:
    files = {
        "report.html": report_html(report),
        "report.tex": report_latex(report),
        "report.json": report_json(report),
        "methods.txt": f"{report.methods}\n".encode(),
    }
    return tables_zip(report.findings.tables, files | _evidence(report))


def _evidence(report: Report) -> dict[str, bytes]:
    """Without the payment codes, or anything that may name people."""
    study = report.collected
    kind = kind_under(study.kind, study.settings)
    settings = study.settings.changed(completion_code="", screened_out_code="")
    items, rest = (list(map(_without_names, part)) for part in (study.items, study.rest))
    versions = {"DISQ Studio": __version__} | {name: version(name) for name in ("numpy", "scipy")}
    data = plain(replace(study, settings=settings, items=items, rest=rest))
    data |= {"epsilon": study.design.epsilon, "versions": versions}
    briefing = [settings.instructions, *(kind.judging.definitions if kind.judging else ())]
    if settings.follow_up:
        briefing.append(f"Follow-up after {settings.follow_up}")
    briefing += [
        f"Example (model-written): {json.dumps(example, ensure_ascii=False)}"
        for example in study.examples
    ]
    if settings.consent:
        briefing.append(f"Consent: {settings.consent}")
    rated = kind.reporting.rated(items) if kind.judging and kind.reporting.rated else None
    responses = [
        {"item": judged.item.key, "rater": rater, **value}
        | {"doc": judged.item.units.get("documents"), "pair": judged.item.units.get("pairs")}
        | {"counted": rated is None or rater in rated[number].labels}
        for number, judged in enumerate(items)
        for rater, value in judged.responses.items()
    ]
    write_rows(responses, ".csv", table := io.StringIO(newline=""), ("item", "rater"))
    options = ["--seed", str(study.seed), "--order", *map(str, report.findings.agreement.labels)]
    texts = {
        "README.txt": _README.format(
            name=study.name,
            seed=study.seed,
            agreement=(_AGREEMENT.format(options=shlex.join(options)) if rated else ""),
            versions=", ".join(f"{name} {number}" for name, number in versions.items()),
        ),
        "instructions.txt": "\n\n".join(briefing) + "\n",
        "wording.json": json.dumps(plain(study.design.runs), indent=2),
        "responses.csv": table.getvalue(),
        _DATA: json.dumps(data),
    }
    if kind.judging and (judges := _judges(report)):
        texts["judges.txt"] = judges
    return {name: text.encode() for name, text in texts.items()}


def _judges(report: Report) -> str:
    return "\n".join(
        f"== judge-{number}: {name} ==\n\n{report.collected.design.judge(name).wording}\n"
        for number, name in enumerate(report.findings.figures.get("models", ()), 1)
    )


def bare(value: Value) -> Value:
    """Without a note or a file's own columns, which may name people."""
    return {name: part for name, part in value.items() if name not in ("note", "columns")}


def without_places(design: Any) -> Any:
    """A folder by its own name, and no server's address: they would tell who the authors are."""
    if isinstance(design, Mapping):
        return {name: without_places(part) for name, part in design.items()}
    if isinstance(design, list):
        return list(map(without_places, design))
    if not isinstance(design, str):
        return design
    if design.startswith(("http://", "https://")):
        return "a server"
    return PurePath(design).name if PurePath(design).is_absolute() else design


def _without_names(judged: JudgedItem) -> JudgedItem:
    return replace(
        judged,
        item=replace(
            judged.item,
            hidden=bare(judged.item.hidden),
            gold=judged.item.gold and bare(judged.item.gold),
        ),
        responses={rater: bare(value) for rater, value in judged.responses.items()},
        decision=judged.decision and bare(judged.decision),
    )


def reproduce(file: SourceFile) -> tuple[Report, list[str]]:
    """The report from its zip alone, and the keys in which it differs from the one in there."""
    data, stated = members_named(file, _DATA, "report.json")
    try:
        record = json.loads(data)
        same_release = record.pop("versions")["DISQ Studio"] == __version__
        record |= {key: list(map(_judged, record[key])) for key in ("items", "rest")}
        record["settings"] = StudySettings(**record["settings"])
        record["fieldwork"] = Fieldwork(**record["fieldwork"])
        record["design"] = Design(**record["design"] | {"epsilon": record.pop("epsilon")})
        report = make_report(Collected(**record))
        before, now = json.loads(stated), json.loads(json.dumps(report.as_json()))
        compared = [key for key in before if same_release or key not in _PROSE]
        return report, [key for key in compared if _rounded(before[key]) != _rounded(now.get(key))]
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise DisqError(
            f"{file.name}: its {_DATA} or report.json is not as a report has it. Download the "
            "report as a zip again."
        ) from error


def _judged(record: Mapping[str, Any]) -> JudgedItem:
    return JudgedItem(**{**record, "item": Item(**record["item"])})


def _rounded(value: Any) -> Any:
    """Another machine may round the last digits otherwise, and another release word a reason."""

    def without_reason(record: dict[str, Any]) -> dict[str, Any]:
        return record | {"reason": None} if isinstance(record.get("reason"), str) else record

    return json.loads(
        json.dumps(value),
        parse_float=lambda text: round(float(text), 9),
        object_hook=without_reason,
    )


REPORT_FILES: dict[str, Callable[[Report], bytes]] = {
    ".html": report_html,
    ".tex": report_latex,
    ".json": report_json,
    ".zip": report_zip,
}
