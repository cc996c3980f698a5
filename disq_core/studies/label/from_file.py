"""Items from a table of Q&A pairs, with or without earlier labels."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from disq_core.corpus.formats.columns import PAIR_HEADERS
from disq_core.errors import DisqError
from disq_core.files.cells import display, field_text
from disq_core.files.headers import recognise
from disq_core.files.json_values import embedded_json
from disq_core.files.limits import check_text
from disq_core.files.sheets import Row, read_sheet
from disq_core.files.source import SourceFile
from disq_core.studies.items import NO_LABEL, Design, Item, Sample, Value
from disq_core.studies.label.labels import BROKEN, TEXTS, UNRESOLVED, Scheme, majority
from disq_core.studies.sampling import draw_simple

_HEADERS = {
    "item": ("item", "itemid", "id"),
    "sentence1": PAIR_HEADERS["sentence1"],
    "sentence2": PAIR_HEADERS["sentence2"],
    "question": ("question",),
    "answer": ("answer",),
    "start": ("start",),
    "doc": PAIR_HEADERS["doc"],
    "model": ("model", "models"),
    "relation": ("relation",),
    "label": ("label", "gold", "goldlabel"),
    "foil": ("foil",),
}


def draw_from_file(
    scheme: Scheme, file: SourceFile, *, size: int | None, seed: int, leave_out: Collection[str]
) -> Sample:
    items = [item for item in read_items(scheme, file) if item.content not in leave_out]
    if not items:
        raise DisqError(f"{file.name}: every Q&A pair in it has been used before.")
    drawn, chance = draw_simple(items, size, seed)
    keys = {item.key for item in drawn}
    return Sample(
        rest=tuple(item for item in items if item.key not in keys),
        items=tuple(replace(item, probability=chance) for item in drawn),
        design=Design(file=PureWindowsPath(file.name).name, population=len(items)),
    )


def read_items(scheme: Scheme, file: SourceFile) -> list[Item]:
    """Rows with the same id make one item, and so do rows with no id and the same Q&A.

    An item's gold is the majority of its rows' labels.
    """
    sheet = read_sheet(file)
    columns = _columns(file, sheet.headers, TEXTS)
    items: dict[str, Item] = {}
    keys_by_content: dict[str, str] = {}
    pairs: dict[tuple[str, str], str] = {}
    for number, row in enumerate(sheet.rows, 1):
        cells = _cells(row, {f: h for f, h in columns.items() if f != "model"}, TEXTS)
        pair = pairs.setdefault((cells["sentence1"], cells["sentence2"]), str(number))
        extra_cells = {h: cell for h, cell in row.cells.items() if h not in columns.values()}
        new = Item(
            key=cells.get("item") or str(number),
            shown={text: cells[text] for text in TEXTS} | _locate(row, columns, cells),
            hidden={"origins": [], "earlier": [], "columns": extra_cells},
            units=({"documents": cells["doc"]} if cells.get("doc") else {}) | {"pairs": pair},
        )
        key = cells.get("item") or keys_by_content.setdefault(new.content, new.key)
        item = items.setdefault(key, new)
        if item.content != new.content:
            raise DisqError(f"{row.place}: the id {new.key!r} is used for two different Q&A pairs.")
        hidden, weak = item.hidden, _weak(row)
        if cells.get("foil", "").casefold() == "true":
            item = items[key] = replace(item, hidden={**hidden, "foil": {}})
        for model in [] if item.is_foil else _models(row, columns.get("model", "")):
            origin = {"model": model, "relation": cells.get("relation", "")}
            origin_record = origin | {"link": model not in weak, "flags": [], "checked": False}
            if any(origin.values()) and origin_record not in hidden["origins"]:
                hidden["origins"].append(origin_record)
        if cells.get("label"):
            hidden["earlier"].append(_response(scheme, row, cells["label"])["label"])
    return list(map(_with_gold, items.values()))


def _with_gold(item: Item) -> Item:
    label = majority(item.hidden["earlier"])
    return item if label in (None, UNRESOLVED) else replace(item, gold={"label": label})


def read_labels(scheme: Scheme, file: SourceFile) -> dict[str, Value]:
    """From a table with the columns item and label, and perhaps follow_up."""
    sheet, needed = read_sheet(file), ("item", "label")
    columns = _columns(file, sheet.headers, needed)
    columns = {f: columns[f] for f in needed} | recognise(sheet.headers, {"more": ("followup",)})
    labels: dict[str, Value] = {}
    for row in sheet.rows:
        cells = _cells(row, columns, needed)
        text = cells["label"]
        refused = text.casefold() == NO_LABEL and not scheme.known(text)
        value = {"label": None} if refused else _response(scheme, row, text, cells.get("more", ""))
        if labels.setdefault(cells["item"], value) != value:
            raise DisqError(f"{row.place}: the item {cells['item']!r} has two different labels.")
    return labels


def _response(scheme: Scheme, row: Row, text: str, more: str = "") -> Value:
    """A follow-up may be left out, or follow its label as in "Incorrect: fragment"."""
    if not (asked := scheme.follow_up):
        return {"label": _label(scheme, row, text)}
    label, _, joined = text.partition(":")
    value = scheme.parse(f"{_label(scheme, row, label)}:{more or joined}")
    chosen = value.get("follow_up")
    if chosen and (value["label"] != asked.label or chosen not in asked.options):
        raise DisqError(
            f"{row.place}: {chosen!r} is no follow-up to {value['label']}. {asked.label} alone has "
            f"one: {', '.join(asked.options)}."
        )
    return value


def _columns(file: SourceFile, headers: Sequence[str], needed: Sequence[str]) -> dict[str, str]:
    columns = recognise(headers, _HEADERS)
    if missing := [field for field in needed if field not in columns]:
        raise DisqError(
            f"{file.name}: there is no column for {', '.join(missing)}. It needs the headers "
            f"{', '.join(needed)}, and has {', '.join(header[:40] for header in headers[:20])}."
        )
    return columns


def _cells(row: Row, columns: Mapping[str, str], needed: Sequence[str]) -> dict[str, str]:
    cells = {f: field_text(row.cells.get(h), f"{row.place}: {f}") for f, h in columns.items()}
    for field in needed:
        check_text(f"{row.place}: {field}", cells[field])
    return cells


def _label(scheme: Scheme, row: Row, text: str) -> str:
    if label := scheme.known(text):
        return label
    raise DisqError(
        f"{row.place}: {text!r} is not a label. Use {', '.join(scheme.names)} or {BROKEN}."
    )


def _models(row: Row, header: str) -> list[str]:
    """One name, or a list of them as our own export has it."""
    cell = embedded_json(row.cells.get(header))
    names = cell if isinstance(cell, list) else [cell]
    return [field_text(name, f"{row.place}: model") for name in names] or [""]


def _weak(row: Row) -> list[object]:
    """In our own export, the models whose answer was under the threshold."""
    origins = embedded_json(row.cells.get("origins"))
    listed = origins if isinstance(origins, list) else []
    return [
        origin.get("model")
        for origin in listed
        if isinstance(origin, dict) and origin.get("link") is False
    ]


def _locate(
    row: Row, columns: Mapping[str, str], cells: Mapping[str, str]
) -> dict[str, int | None]:
    """The answer's place: the file's `start` if it stands there, else where it first occurs.

    A place inside a word comes last.
    """
    answer, places = cells["answer"], []
    if stated := re.fullmatch(r"(\d{1,9})(\.0*)?", cells.get("start", "")):
        for side in (2, 1):
            untrimmed = display(row.cells.get(columns[f"sentence{side}"]))
            trimmed = len(untrimmed) - len(untrimmed.lstrip())
            places += [(side, int(stated[1]) - trimmed), (side, int(stated[1]))]
    fits = any(cells[f"sentence{side}"].startswith(answer, at) for side, at in places if at >= 0)
    if stated and not fits and sum(cells[f"sentence{n}"].count(answer) for n in (1, 2)) > 1:
        raise DisqError(
            f"{row.place}: the answer does not stand at its start, {stated[1]}, and occurs more "
            "than once. Mend the start, or leave it empty for the first place."
        )
    for pattern in (rf"(?<!\w){re.escape(answer)}(?!\w)", re.escape(answer)):
        matches = ((side, re.search(pattern, cells[f"sentence{side}"])) for side in (2, 1))
        places += [(side, match.start()) for side, match in matches if match]
    for side, start in places:
        if start >= 0 and cells[f"sentence{side}"][start : start + len(answer)] == answer:
            return {"side": side, "start": start, "end": start + len(answer)}
    return {"side": None, "start": None, "end": None}
