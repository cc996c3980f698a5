"""Figures and pairs as one HTML file: the finding first, and the method one click away."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from disq_core.drawing.html_matrices import MATRIX_STYLE, pair_html
from disq_core.drawing.readings import READING_STYLE
from disq_core.probes.answers import ProbedPair
from disq_core.probes.flags import FLAGS
from disq_core.report.render import html_page, table_html
from disq_core.report.table import cell_text, counted, with_rows, with_values
from disq_core.results.leaderboard import Leaderboard
from disq_core.results.tables import main_table, meanings, method_note, summary_tables

MOST_PAIRS = 200
_SCRIPT, _STYLE = (Path(__file__).with_suffix(ending) for ending in (".js", ".css"))
_CONTROLS = (
    '<p class="controls"><button id="previous">Previous</button>'
    '<select id="chosen" aria-label="Pair"></select><button id="next">Next</button>'
    '<input id="search" type="search" placeholder="Search the sentences" aria-label="Search"></p>'
)


def results_page(
    title: str,
    board: Leaderboard,
    *,
    findings: Sequence[str],
    methods: Sequence[str],
    pairs: Mapping[str, Sequence[ProbedPair]],
) -> bytes:
    """`pairs` has the same pairs for each run: at most `MOST_PAIRS` of those that count."""
    figures = board.figures
    tables = board.all_tables() if len(figures.runs) > 1 else summary_tables(figures)
    notes = [*meanings(figures), method_note(figures), board.labels.note() if board.labels else ""]
    notes += [f"A link has the flag “{flag}” if {meaning}." for flag, meaning in FLAGS.items()]
    parts = [
        f'<div class="findings">{_paragraphs(findings)}</div>',
        _chart(board),
        table_html(main_table(figures, board.metric, board.ranking)),
        "<details><summary>Every figure, and the tests</summary>",
        *(table_html(with_values(table)) for table in with_rows(*tables)),
        f"</details><details><summary>Methods</summary>{_paragraphs([*methods, *notes])}</details>",
        f"<h2>The pairs</h2>{_paragraphs([_on_pairs(board, len(pairs[figures.runs[0]]))])}",
        _CONTROLS,
        *(
            pair_html(figures.probe, dict(zip(pairs, answered, strict=True)), figures.thresholds)
            for answered in zip(*pairs.values(), strict=True)
        ),
        f'<script type="module">{_SCRIPT.read_text("utf-8")}</script>',
    ]
    style = READING_STYLE + MATRIX_STYLE + _STYLE.read_text("utf-8")
    return html_page(title, "\n".join(parts), style)


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts if text)


def _on_pairs(board: Leaderboard, shown: int) -> str:
    scored, thresholds = board.figures.whole.pairs, board.figures.thresholds
    which = f"This page has the {counted(scored, 'pair')} that the figures are computed on."
    if shown < scored:
        which = (
            f"A page holds at most {MOST_PAIRS} pairs, so these are a random {shown} of the "
            f"{scored:,}. The figures are computed on all of them."
        )
    above = ", ".join(f"{threshold:g} for {name}" for name, threshold in thresholds.items())
    if len(set(thresholds.values())) == 1:
        above = f"{min(thresholds.values()):g}"
    return (
        f"{which} A link is an answer with a strength above {above}. Click a cell for its "
        "questions and answers, or reach it with Tab and the arrow keys."
    )


def _chart(board: Leaderboard) -> str:
    """A bar for each run and baseline, with a line for its interval."""
    figures, metric = board.figures, board.metric
    rows = {run: figures.whole.figures[metric.name].get(run) for run in board.ranking}
    rows |= {f"({name})": e for name, e in figures.baselines(metric, board.ranking[0]).items()}
    known = {name: e for name, e in rows.items() if e and e.value is not None}
    if not (most := max((e.high or e.value or 0 for e in known.values()), default=0)):
        return ""
    lines = []
    for name, estimate in known.items():
        value, low, high = (
            100 * (end or 0) / most for end in (estimate.value, estimate.low, estimate.high)
        )
        kind = "bar" if name in figures.runs else "bar baseline"
        lines.append(
            f'<span>{escape(name)}</span><div><i class="{kind}" style="width:{value:.1f}%"></i>'
            f'<i class="interval" style="left:{low:.1f}%;width:{high - low:.1f}%"></i></div>'
            f"<span>{escape(cell_text(metric.cell(estimate)))}</span>"
        )
    return f'<h2>{escape(metric.title)}</h2><div class="chart">{"".join(lines)}</div>'
