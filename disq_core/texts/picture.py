"""A map, or two side by side, as SVG, PNG and HTML. The page shows the same SVG."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from html import escape
from itertools import accumulate, pairwise
from textwrap import wrap
from typing import Any, NamedTuple

from disq_core.errors import DisqError
from disq_core.files.writing import check_ending
from disq_core.report.render import html_page
from disq_core.texts.maps import MappedSentence, MapRow, TextMap, differences, side_by_side

ENDINGS = (".svg", ".png", ".html")
_LEGEND = (
    "Each sentence answers the question under it, whose tag names the relation. Its arc comes "
    "from the earlier sentence that raised the question, and is dashed where the model doubts any "
    "relation. Fit is how sure the model is that a sentence belongs with its neighbours; compare "
    "fits only within a text. Red marks a dip: a fit that is lower than its neighbours', and far "
    "below what is usual in the text."
)
_INK, _GREY, _BLUE, _RED, _YELLOW = "#1d2430", "#646c78", "#2b74bd", "#d1342f", "#f5c828"
_ORANGE = "#e69f00"
_FONTS = ("Arial.ttf", "arial.ttf", "LiberationSans-Regular.ttf", "DejaVuSans.ttf")
_WIDTHS, NARROW = {1: 900, 2: 520}, 380
_ARCS, _TEXT, _FIT, _LINE, _SIZE = 48, 78, 46, 19, 14
_TALLEST_PNG = 60_000

Maps = Sequence[TextMap]
"""One map, or two that stand side by side."""


class _Words(NamedTuple):
    x: float
    y: float
    text: str
    size: int = _SIZE
    colour: str = _INK
    style: str = ""
    centred: bool = False


class _Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str
    opacity: float = 1
    link: str = ""


class _Curve(NamedTuple):
    points: list[tuple[float, float]]
    colour: str
    dashed: bool
    link: str


_Shape = _Words | _Box | _Curve


def _lines(text: str, width: float, size: int, indent: float = 0) -> list[str]:
    """An average letter is under half as wide as it is high, and a capital is wider."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    letter = size * (0.49 + 0.25 * sum(map(str.isupper, text)) / max(1, len(text)))
    return wrap(text, int(width / letter), initial_indent=" " * math.ceil(indent / letter))


def _captions(sentence: MappedSentence | None, width: float) -> list[_Words]:
    """The lines of a row, not yet placed."""
    if sentence is None:
        return []
    style = "bold" if sentence.heading else ""
    words = [_Words(0, 0, line, style=style) for line in _lines(sentence.text, width, _SIZE)]
    tag = _tag_width(sentence)
    for line in _lines(sentence.question or "", width, 12, tag + 6) or ([" "] if tag else []):
        words.append(_Words(tag + 6 if line[0] == " " else 0, 0, line.strip(), 12, _GREY, "italic"))
    unread = sentence.refusal and f"Not read beside every neighbour: {sentence.refusal}."
    return words + [_Words(0, 0, line, 12, _GREY) for line in _lines(unread or "", width, 12)]


def _tag_width(sentence: MappedSentence) -> float:
    return 14 + 5.6 * len(sentence.relation) if sentence.anchor and sentence.relation else 0


def _panel(
    rows: Sequence[MapRow], tops: Sequence[float], side: int, width: int
) -> Iterator[_Shape]:
    """The rows of one map, with their arcs."""
    left, room, middles = side * width, width - _TEXT - _FIT - 8, {}
    for row, (top, bottom) in zip(rows, pairwise(tops), strict=True):
        if (sentence := row.sentences[side]) is None:
            continue
        y = middles[sentence.number] = top + 16
        colour, bar = _RED if sentence.weak else _BLUE, left + width - _FIT
        if sentence.weak:
            yield _Box(left + _ARCS, top + 2, width - _ARCS - 6, bottom - top - 4, _RED, 0.14)
        if row.other_text:
            yield _Box(left + _TEXT - 5, top + 2, room + 8, bottom - top - 4, _YELLOW, 0.2)
        yield _Words(left + _ARCS + 15, y, str(sentence.number), 12, style="bold", centred=True)
        for line, words in enumerate(_captions(sentence, room)):
            yield words._replace(x=left + _TEXT + words.x, y=y + line * _LINE)
        if sentence.fit is not None:
            yield _Words(bar, y - 2, f"{sentence.fit:.0%}", 12)
            yield _Box(bar, y + 6, 36, 6, _GREY, 0.25)
            yield _Box(bar, y + 6, 36 * sentence.fit, 6, colour)
        if sentence.anchor and sentence.relation:
            link = f"{side} {sentence.anchor} {sentence.number}"
            reach = _ARCS * (1 - 0.65 / (sentence.number - sentence.anchor))
            half = (y - middles[sentence.anchor]) / 2
            turns = (step * math.pi / 32 for step in range(33))
            arc = [
                (left + _ARCS - reach * math.sin(t), y - half - half * math.cos(t)) for t in turns
            ]
            yield _Curve(arc, colour, (sentence.tie or 0) < 0.5, link)
            y, size = y + _LINE * len(_lines(sentence.text, room, _SIZE)), _tag_width(sentence)
            tint = (_ORANGE, 0.6) if row.other_arc else (_BLUE, 0.25)
            yield _Box(left + _TEXT, y - 8, size, 17, *tint, link)
            yield _Words(left + _TEXT + size / 2, y, sentence.relation, 11, centred=True)


def _scene(groups: Sequence[Maps], width: int = 0) -> tuple[list[_Shape], int, int]:
    """The shapes, their width and their height. Each group stands under the last."""
    shapes: list[_Shape] = []
    top, width = 0, width or _WIDTHS[len(groups[0])]
    for maps in groups:
        alone = [MapRow((sentence,)) for sentence in maps[0].sentences]
        rows = side_by_side(*maps) if len(maps) > 1 else alone
        room = width - _TEXT - _FIT - 8
        lines = (max(1, *(len(_captions(each, room)) for each in row.sentences)) for row in rows)
        tops = list(accumulate((13 + count * _LINE for count in lines), initial=top + 30))
        for side, mapped in enumerate(maps):
            title = _lines(f"{mapped.model} · {mapped.title}", room, 12)[0]
            shapes.append(_Words(side * width + _TEXT, top + 16, title, 12, _GREY, "bold"))
            shapes.append(_Words((side + 1) * width - _FIT, top + 16, "Fit", 12, _GREY, "bold"))
            shapes += _panel(rows, tops, side, width)
        top = tops[-1] + 12
    for line in _lines(_LEGEND, width * len(groups[0]) - 16, 12):
        shapes.append(_Words(8, top := top + 17, line, 12, _GREY))
    return shapes, width * len(groups[0]), top + 16


def _element(shape: _Shape) -> str:
    if isinstance(shape, _Words):
        # The page's theme gives the ink its colour.
        inks = {_INK: '"currentColor"', _GREY: '"currentColor" fill-opacity="0.7"'}
        colour = inks.get(shape.colour, f'"{shape.colour}"')
        style = {"bold": ' font-weight="bold"', "italic": ' font-style="italic"'}.get(
            shape.style, ""
        )
        return (
            f'<text x="{shape.x:.1f}" y="{shape.y + 0.35 * shape.size:.1f}" fill={colour} '
            f'font-size="{shape.size}" text-anchor="{"middle" if shape.centred else "start"}"'
            f"{style}>{escape(shape.text)}</text>"
        )
    link = f' data-arc="{shape.link}"' if shape.link else ""
    if isinstance(shape, _Box):
        return (
            f'<rect x="{shape.x:.1f}" y="{shape.y}" width="{shape.width:.1f}" rx="4" '
            f'height="{shape.height}" fill="{shape.colour}" fill-opacity="{shape.opacity}"{link}/>'
        )
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
    dashes = ' stroke-dasharray="5 4"' if shape.dashed else ""
    stroke = f'stroke="{shape.colour}" stroke-width="1.8"{dashes}'
    return f'<polyline points="{points}" fill="none" {stroke}{link}/>'


def map_svg(*groups: Maps, width: int = 0) -> str:
    """An arc and its label have `data-arc`: the map's place, the anchor, and the sentence."""
    shapes, width, height = _scene(groups, width)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" color="{_INK}" font-family="Arial, Helvetica, sans-serif">'
        f'<rect class="paper" width="100%" height="100%" fill="#fff"/>'
        f"{''.join(map(_element, shapes))}</svg>"
    )


@cache
def _font(size: int) -> Any:
    from PIL import ImageFont

    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size * (0.88 if "DejaVu" in name else 1))
    return ImageFont.load_default(size)


def _png(groups: Sequence[Maps]) -> bytes:
    from PIL import Image, ImageColor, ImageDraw

    shapes, width, height = _scene(groups)
    if height > _TALLEST_PNG:
        raise DisqError("These maps are too long for one PNG. Choose one article, or .html.")
    scale, out = max(1, min(3, 12_000 // height)), io.BytesIO()
    image = Image.new("RGB", (width * scale, height * scale), "white")
    pen = ImageDraw.Draw(image, "RGBA")
    for shape in shapes:
        if isinstance(shape, _Words):
            at, font = (shape.x * scale, shape.y * scale), _font(shape.size * scale)
            how: dict[str, Any] = {
                "anchor": "mm" if shape.centred else "lm",
                "stroke_width": 0.2 * scale if shape.style == "bold" else 0,
            }
            pen.text(at, shape.text, shape.colour, font, **how)
        elif isinstance(shape, _Box):
            box = (shape.x, shape.y, shape.x + shape.width, shape.y + shape.height)
            fill = (*ImageColor.getrgb(shape.colour), round(255 * shape.opacity))
            pen.rounded_rectangle([edge * scale for edge in box], 4 * scale, fill)
        else:
            pieces = list(pairwise((x * scale, y * scale) for x, y in shape.points))
            for piece in pieces[:: 2 if shape.dashed else 1]:
                pen.line(piece, shape.colour, 2 * scale)
    image.save(out, "PNG", dpi=(96 * scale, 96 * scale))
    return out.getvalue()


def findings_of(maps: Maps) -> list[str]:
    if len(maps) == 1:
        return [maps[0].finding]
    return [f"Left: {maps[0].finding}", f"Right: {maps[1].finding}", differences(*maps)]


def map_html(maps: Maps) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in findings_of(maps)) + map_svg(maps)


def map_file(groups: Sequence[Maps], ending: str) -> bytes:
    check_ending(ending, ENDINGS)
    if ending == ".html":
        body = "".join(map(map_html, groups))
        return html_page(
            "Where the text holds together", body, "svg { max-width: 100%; height: auto; }"
        )
    return _png(groups) if ending == ".png" else map_svg(*groups).encode()
