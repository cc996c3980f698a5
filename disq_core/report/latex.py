"""Text and tables as LaTeX that compiles with any engine, and with few packages."""

import re
import textwrap
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

from disq_core.report.table import Table, cell_parts, cell_text

_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi".split()  # noqa: SIM905
_SIGNS = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    "*": "{*}", '"': "''", **{character: "\\" + character for character in "&%$#_{}"},
    "−": "$-$", "±": r"$\pm$", "×": r"$\times$", "–": "--", "—": "---", "…": r"\dots{}",
    "“": "``", "”": "''", "‘": "`", "’": "'", "·": r"$\cdot$", "→": r"$\to$", "°": r"$^\circ$",
    "≤": r"$\leq$", "≥": r"$\geq$", "£": r"\pounds{}", "€": r"\texteuro{}", "§": r"\S{}",
    "●": r"$\bullet$", "✖": r"$\times$", "▲": r"$\triangle$", "★": r"$\star$",
    "✓": r"$\surd$", "✗": r"$\times$", "ß": r"\ss{}", "ı": r"\i{}",
    "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}",
    "ł": r"\l{}", "Ł": r"\L{}",
    **{chr(ord("α") + n): rf"$\{name}$" for n, name in enumerate(_GREEK)},
}  # fmt: skip
_ABOVE = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c",
        "`'^~=u.\"rHv",
        strict=True,
    )
)
_BELOW = {"\u0323": "d", "\u0327": "c", "\u0331": "b"}
_OTHER = r"\disqtext"
_OTHER_DEFINED = r"""% Some text here needs XeLaTeX or LuaLaTeX, and a font that has its characters.
% pdfLaTeX warns, and prints plain letters or code points in their place.
\protected\def\disqtext#1#2{\ifdefined\Umathchar#1\else#2\PackageWarning{disq}{Compile with
XeLaTeX or LuaLaTeX for the text shown as \detokenize{#2}}\fi}"""
# A float cannot break across pages.
_ROWS_A_FLOAT = 30
# In characters: what one column of a two-column paper holds, and what both do once shrunk a little.
_COLUMN, _PAGE = 60, 140


def latex(text: str) -> str:
    parts = []
    spaced = re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    for character in re.sub(r'(?<![^ (\[])"', "“", spaced):
        if not unicodedata.category(character).startswith("C"):
            parts.append(_SIGNS.get(character) or _letter(character))
    return "".join(parts)


def _letter(character: str) -> str:
    if character.isascii():
        return character
    base, *marks = list(unicodedata.normalize("NFD", character))
    if not (base.isascii() and base.isalpha() and set(marks) <= {*_ABOVE, *_BELOW}):
        point = rf"(U+{ord(character):04X})\allowbreak"
        return rf"{_OTHER}{{{character}}}{{{_plain(character) or point}}}"
    above = [_ABOVE[mark] for mark in marks if mark in _ABOVE]
    letter = "\\" + base if above and base in "ij" else base
    if above:
        letter = rf"\{above[0]}{{{letter}}}"
    if above[1:]:
        # TeX sets one accent on a letter, so a second is laid over it.
        lift = ".7ex" if base.isupper() else ".45ex"
        second = rf"\hidewidth\raisebox{{{lift}}}{{\{above[1]}{{}}}}\hidewidth"
        letter = rf"\mbox{{\ooalign{{{letter}\cr{second}}}}}"
    for mark in marks:
        letter = rf"\{_BELOW[mark]}{{{letter}}}" if mark in _BELOW else letter
    return letter


def _plain(text: str) -> str:
    """Its letters, digits and spaces in ASCII."""
    return re.sub(r"[^A-Za-z0-9 ]+", "", unicodedata.normalize("NFKD", text))


def label_name(name: str) -> str:
    """Where `name` has letters that a label cannot, a checksum keeps it apart from others."""
    words = re.findall(r"[a-z0-9]+", name.lower())
    if not name.isascii():
        words.append(f"{zlib.crc32(name.encode()):x}")
    return "-".join(words)


def fitted(tabular: Sequence[str], height: float = 0.7) -> list[str]:
    """Shrunk to the line, and to this share of the page's height, where it is larger."""
    most = rf"{height}\textheight"
    return [
        rf"\resizebox*{{!}}{{\ifdim\totalheight>{most} {most}\else\totalheight\fi}}{{%",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        *tabular,
        "}}",
    ]


def floating(kind: str, body: Sequence[str], title: str, note: str, label: str) -> str:
    caption = latex(f"{title}. {note}".strip())
    return "\n".join(
        [
            rf"\begin{{{kind}}}[{'tp' if kind.endswith('*') else 'htbp'}]\centering\small",
            *body,
            rf"\caption[{_plain(title)}]{{{caption}}}",
            rf"\label{{{label}}}",
            rf"\end{{{kind}}}",
        ]
    )


def latex_file(floats: Sequence[str], packages: str, lead: str = "") -> bytes:
    """To be `\\input`."""
    # LaTeX holds only so many floats that wait for a page, and other files' count too.
    room = rf"\extrafloats{{{len(floats)}}}\advance\maxdeadcycles by {3 * len(floats)}\relax"
    body = [room if len(floats) > 1 else "", lead, *floats]
    head = [rf"% Needs \usepackage{{{packages}}}"]
    if any(_OTHER in part for part in body):
        head.append(_OTHER_DEFINED)
    return ("\n\n".join(filter(None, head + body)) + "\n").encode()


def tables_latex(tables: Iterable[Table], name: str, lead: str = "") -> bytes:
    """Labels begin with the file's `name`, so that two files can stand in one paper."""
    floats, used = [], Counter[str]()
    for table in tables:
        texts = zip(table.columns, *(map(cell_text, row) for row in table.rows), strict=False)
        width = sum(2 + max(map(len, column)) for column in texts)
        kind = "table*" if width > _COLUMN else "table"
        for start in range(0, len(table.rows) or 1, _ROWS_A_FLOAT):
            used[label := f"tab:{label_name(name)}-{label_name(table.key)}"] += 1
            if used[label] > 1:
                label += f"-part-{used[label]}"
            caption = (
                (f"{table.title}, continued", "") if start else (table.title, table.footnote())
            )
            floats.append(floating(kind, fitted(_tabular(table, start, width)), *caption, label))
    return latex_file(floats, "booktabs,graphicx", lead)


def _tabular(table: Table, start: int, width: int) -> list[str]:
    """Where it is wider than a page, heads take several lines, and intervals go under figures."""
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric())
    heads = [
        textwrap.wrap(name, 14, break_long_words=False, break_on_hyphens=False)
        for name in table.columns
    ]
    cells = (map(cell_parts, row) for row in table.rows[start : start + _ROWS_A_FLOAT])

    def stacked(parts: Sequence[str], side: str) -> str:
        lines = [latex(part) for part in parts if part]
        if width <= _PAGE or len(lines) < 2:
            return " ".join(lines)
        return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"

    head, *body = (" & ".join(map(stacked, row, alignment)) + r" \\" for row in [heads, *cells])
    rules = [r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    return [rf"\begin{{tabular}}{{{alignment}}}", *rules, r"\end{tabular}%"]
