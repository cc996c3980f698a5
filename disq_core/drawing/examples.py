"""Starred pairs as examples for a paper: sentences, reading and heatmap, in LaTeX or HTML."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from disq_core.corpus.pair import Event
from disq_core.drawing.html_matrices import MATRIX_STYLE, matrix_html, sentences_html
from disq_core.drawing.panels import (
    MARKS,
    Panel,
    Stripe,
    Stripes,
    link_stripes,
    panels,
    stripes_key,
)
from disq_core.drawing.readings import READING_STYLE, reading_html, reading_sentences, verdict_text
from disq_core.probes.answers import THRESHOLD, Answer, ProbedPair
from disq_core.probes.matrix import build_matrix, link_name
from disq_core.probes.readings import Reading
from disq_core.report.latex import fitted, floating, label_name, latex, latex_file
from disq_core.report.render import html_page

_STYLE = """
section { border-top: 1px solid #d9dde3; margin-top: 2rem; } section p { white-space: pre-wrap; }
"""


@dataclass(frozen=True, kw_only=True)
class StarredPair:
    """`notes` are by link, and by "" for the pair. `probed` has the answers that are drawn."""

    probed: ProbedPair
    reading: Reading | None
    notes: Mapping[str, str]
    threshold: float = THRESHOLD

    @property
    def threshold_note(self) -> str:
        return f"Links have a strength above {self.threshold:g}."

    def remarks(self) -> Iterator[str]:
        """The pair's note, then each starred link with its own."""
        answers = {link_name(a): a for a in self.probed.answers if not a.paraphrase}
        for link, note in sorted(self.notes.items()):
            said = ""
            if answer := answers.get(link):
                said = f" {answer.question} “{answer.text}” ({answer.strength:.2f})."
            if remark := f"★ {link}.{said} {note}" if link else note:
                yield remark.strip()

    def stripes(self) -> Stripes:
        def starred(answer: Answer) -> bool:
            return link_name(answer) in self.notes

        # A link that was starred at a lower threshold is drawn too.
        weak = build_matrix(self.probed, 0, lambda a: starred(a) and not a.is_link(self.threshold))
        strong = build_matrix(self.probed, self.threshold)
        stripes = dict(link_stripes(self.probed, strong, lambda a: "★" if starred(a) else ""))
        for place, of_cell in link_stripes(self.probed, weak, lambda _: "★").items():
            stripes[place] = [*stripes.get(place, ()), *of_cell]
        return stripes


def examples_html(examples: Sequence[StarredPair], model: str, name: str) -> bytes:
    sections = []
    for example in examples:
        parts = [
            f"<h2>{escape(example.probed.pair.id)}</h2>",
            sentences_html(example.probed),
            reading_html(example.reading, model) if example.reading else "",
            *(f"<p><i>{escape(remark)}</i></p>" for remark in example.remarks()),
            matrix_html(example.probed, example.stripes()),
            f'<p class="note">{example.threshold_note}</p>',
        ]
        sections.append(f"<section>{''.join(parts)}</section>")
    style = READING_STYLE + MATRIX_STYLE + _STYLE
    return html_page(f"Starred examples of {model}", "".join(sections), style)


def _box(stripe: Stripe) -> str:
    fill, ink = (",".join(map(str, bytes.fromhex(colour[1:]))) for colour in stripe.shade[1:])
    return rf"\colorbox[RGB]{{{fill}}}{{\textcolor[RGB]{{{ink}}}{{\strut {latex(stripe.text)}}}}}"


def _tabular(panel: Panel, stripes: Stripes, columns: int) -> list[str]:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    def stacked(row: Event | None, column: Event | None) -> str:
        of_cell = stripes.get(panel.place(row, column), ())
        return r"\begin{tabular}{@{}l@{}}" + r" \\ ".join(map(_box, of_cell)) + r"\end{tabular}"

    def name(event: Event | None) -> str:
        return latex(event.id if event else "no event")

    return [
        rf"\multicolumn{{{columns + 1}}}{{l}}{{\textit{{{panel.title}}}}} \\",
        line(["", *map(name, panel.columns)]),
        r"\midrule",
        *(line([name(row), *(stacked(row, c) for c in panel.columns)]) for row in panel.rows),
    ]


def examples_latex(examples: Sequence[StarredPair], model: str, name: str) -> bytes:
    figures = []
    for number, example in enumerate(examples, 1):
        probed, stripes, reading = example.probed, example.stripes(), example.reading
        lines = [rf"\textbf{{{side}}}~{latex(probed.pair.sentence(side))}" for side in (1, 2)]
        if reading:
            verdict = rf"\textbf{{{verdict_text(reading)}.}} " if reading.outcome else ""
            lines.append(verdict + latex(" ".join(reading_sentences(reading, model))))
        body = [r"\raggedright", *(rf"{line}\par\smallskip" for line in lines)]
        if stripes:
            both = panels(probed.events, stripes)
            columns = max(len(panel.columns) for panel in both)
            upper, lower = (_tabular(panel, stripes, columns) for panel in both)
            rows = [r"\toprule", *upper, r"\midrule", *lower, r"\bottomrule"]
            table = [rf"\begin{{tabular}}{{{'l' * (columns + 1)}}}", *rows, r"\end{tabular}%"]
            events = "; ".join(rf"\textbf{{{latex(e.id)}}}~{latex(e.text)}" for e in probed.events)
            key = re.sub(
                "|".join(MARKS.values()), lambda mark: latex(mark[0]), stripes_key(stripes, _box)
            )
            body += [r"\footnotesize\fboxsep=1pt", rf"{events}.\par\smallskip"]
            body += [*fitted(table, height=0.55), rf"\par\smallskip {key}\par"]
        title = f"{model} on the pair {probed.pair.id}"
        note = " ".join([*example.remarks(), example.threshold_note])
        figures.append(floating("figure", body, title, note, f"fig:{label_name(name)}-{number}"))
    return latex_file(figures, "booktabs,graphicx,xcolor")


EXAMPLE_FILES = {".tex": examples_latex, ".html": examples_html}
