"""A pair's matrix as plain HTML tables."""

from collections.abc import Callable, Mapping
from html import escape

from disq_core.corpus.pair import Event
from disq_core.drawing.panels import (
    SHADES,
    Stripe,
    Stripes,
    link_stripes,
    panels,
    stripes_key,
    tints,
    with_gold,
)
from disq_core.drawing.readings import reading_html
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.probes.contract import Probe
from disq_core.probes.matrix import Matrix, Place, build_matrix, place_name
from disq_core.report.render import table_html

MATRIX_STYLE = """
.heatmap { margin-bottom: 1rem; font-size: .875rem; print-color-adjust: exact; }
.heatmap caption { text-align: left; font-weight: 600; white-space: nowrap; }
.heatmap th { font-weight: 400; max-width: 16rem; } .heatmap td { padding: 2px; }
.heatmap span, .key span { padding: 0 .5rem; margin: 1px 0; white-space: nowrap; }
.heatmap span { display: block; }
"""
_CORNER = "How B relates to A: “before” says that B comes first."
_WEAK_ANSWERS = 3


def matrix_html(
    probed: ProbedPair,
    stripes: Stripes,
    cell: Callable[[Place, str], str] = lambda place, drawn: drawn,
) -> str:
    """Both panels, and their key. `cell` gives what stands around the stripes of a place."""
    tables, colours = [], tints(probed.events)
    for panel in panels(probed.events, stripes):
        corner = _CORNER if panel.side == 1 else ""
        rows = [
            f'<td class="note corner">{corner}</td>'
            + "".join(_head(column, colours) for column in panel.columns)
        ]
        for row in panel.rows:
            places = (panel.place(row, column) for column in panel.columns)
            cells = (cell(place, "".join(map(_box, stripes.get(place, ())))) for place in places)
            rows.append(_head(row, colours) + "".join(f"<td>{drawn}</td>" for drawn in cells))
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        tables.append(f'<table class="heatmap"><caption>{panel.title}</caption>{body}</table>')
    key = f'<p class="note key">{stripes_key(stripes, _box)}</p>'
    return f'<div class="scroll">{"".join(tables)}{key}</div>'


def sentences_html(probed: ProbedPair) -> str:
    sentences = {side: escape(probed.pair.sentence(side)) for side in (1, 2)}
    return "".join(f"<p><b>{side}</b> <span>{text}</span></p>" for side, text in sentences.items())


def _head(event: Event | None, colours: Mapping[str, str]) -> str:
    if event is None:
        return "<th>no event</th>"
    tint = f"background:{colours[event.id]}"
    return f'<th style="{tint}"><b>{escape(event.id)}</b> {escape(event.text)}</th>'


def _box(stripe: Stripe) -> str:
    """By its class, a page with a dark theme can draw a shade in its own way."""
    shade = stripe.shade
    look = f"step-{SHADES.index(shade)}" if shade in SHADES else shade.name.split()[0]
    style, tip = f"background:{shade.fill};color:{shade.ink}", escape(stripe.tip)
    return f'<span class="{look}" style="{style}" title="{tip}">{escape(stripe.text)}</span>'


def pair_html(probe: Probe, runs: Mapping[str, ProbedPair], thresholds: Mapping[str, float]) -> str:
    """Each run's reading and matrix. A cell is a button, followed by a template of its answers."""
    first = next(iter(runs.values()))
    parts = [sentences_html(first)]
    for name, probed in runs.items():
        parts.append(f"<h3>{escape(name)}</h3>")
        if reading := probe.reading(probed):
            parts.append(reading_html(reading, name))
        if not probed.answers:
            parts.append("<p>It was asked nothing about this pair.</p>")
            continue
        parts.append(_clickable(probed, build_matrix(probed, thresholds[name])))
        if not probe.asks_every_cell:
            parts.append('<p class="note">Only the cells of these claims were asked.</p>')
            parts += map(table_html, probe.pair_tables({name: probed}, thresholds[name], None))
    return f'<section class="pair" data-id="{escape(first.pair.id)}">{"".join(parts)}</section>'


def _clickable(probed: ProbedPair, matrix: Matrix) -> str:
    def cell(place: Place, drawn: str) -> str:
        name = escape(place_name(place))
        button = f'<button data-cell="{name}" title="{name}">{drawn}</button>'
        return f"{button}<template>{_answers(probed, matrix, place)}</template>"

    drawn = matrix_html(probed, with_gold(probed, link_stripes(probed, matrix)), cell)
    return f'<div class="run">{drawn}<aside aria-live="polite"></aside></div>'


def _answers(probed: ProbedPair, matrix: Matrix, place: Place) -> str:
    """Its links, and the strongest of its other answers."""
    links = matrix.cells.get(place, ())
    linking = [link.answer for link in links]
    here = (a for a in probed.answers if (a.source, a.target) == place and a.can_link)
    weak = sorted((a for a in here if a not in linking), key=lambda a: -a.strength)
    parts = [f"<p><b>{escape(place[0])} → {escape(place[1] or 'no event')}</b></p>"]
    parts += [_answer(link.answer, *link.flags) for link in links] or ["<p>No link here.</p>"]
    return "".join([*parts, *(_answer(a, "under the threshold") for a in weak[:_WEAK_ANSWERS])])


def _answer(answer: Answer, *remarks: str) -> str:
    facts = escape(", ".join([answer.relation, f"strength {answer.strength:.2f}", *remarks]))
    return f"<p>{escape(answer.question)} <mark>{escape(answer.text)}</mark><br><i>{facts}</i></p>"
