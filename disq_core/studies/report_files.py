"""A report as files: one HTML page, CSV tables, LaTeX tables, and all of them in a zip."""

import json
from collections.abc import Callable
from html import escape

from disq_core.report.latex import latex, tables_latex
from disq_core.report.render import html_page, table_html, tables_zip
from disq_core.results.tables import with_values
from disq_core.studies.evidence import evidence_files
from disq_core.studies.report import Report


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
    return tables_zip(report.findings.tables, files | evidence_files(report))


REPORT_FILES: dict[str, Callable[[Report], bytes]] = {
    ".html": report_html,
    ".tex": report_latex,
    ".json": report_json,
    ".zip": report_zip,
}
