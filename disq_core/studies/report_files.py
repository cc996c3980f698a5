"""A report as files: one HTML page, CSV tables, LaTeX tables, and all of them in a zip."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from html import escape

from disq_core.report.render import latex, table_html, tables_latex, tables_zip
from disq_core.studies.report import Report

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem;
       color: #1d2430; }
h3 { margin: 2rem 0 .4rem; } .scroll { overflow-x: auto; } table { border-collapse: collapse; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #d9dde3; text-align: left; }
.figure { text-align: right; font-variant-numeric: tabular-nums; }
small { white-space: nowrap; } small, .note { color: #586272; } .note { font-size: .875rem; }
"""


def report_html(report: Report) -> bytes:
    name = escape(report.study)
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{name}</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{_STYLE}</style></head><body><h1>{name}</h1><h2>Methods</h2>"
        f"<p>{escape(report.methods)}</p><h2>Results</h2>"
        f"{''.join(map(table_html, report.findings.tables))}</body></html>\n"
    ).encode()


def report_latex(report: Report) -> bytes:
    methods = f"\\paragraph{{Methods}} {latex(report.methods)}"
    # Two studies' tables may stand in one paper, so their labels differ.
    name = "-".join(re.findall(r"[a-z0-9]+", report.study.lower())) or report.kind
    tables = (replace(table, key=f"{name}-{table.key}") for table in report.findings.tables)
    return tables_latex(tables, methods).encode()


def report_json(report: Report) -> bytes:
    return json.dumps(report.as_json(), indent=2, ensure_ascii=False).encode()


def report_zip(report: Report) -> bytes:
    files = {
        "report.html": report_html(report),
        "report.tex": report_latex(report),
        "report.json": report_json(report),
        "methods.txt": f"{report.methods}\n".encode(),
    }
    return tables_zip(report.findings.tables, files)


REPORT_FILES: dict[str, Callable[[Report], bytes]] = {
    ".html": report_html,
    ".tex": report_latex,
    ".json": report_json,
    ".zip": report_zip,
}
