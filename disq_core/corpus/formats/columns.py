"""Which column of a table holds which field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from disq_core.errors import DisqError
from disq_core.files.headers import HeaderTest, header_key, recognise


def _sentence_headers(digit: str, letter: str, ordinal: str) -> tuple[str, ...]:
    numbered = ("sentence", "sent", "s", "arg", "argument", "text")
    return (
        *(word + digit for word in numbered),
        *(word + letter for word in ("sentence", "sent", "text")),
        f"{ordinal}sentence",
        f"arg{digit}rawtext",
    )


# Headers as `header_key` spells them. Where a table has two for one field, the earlier wins.
PAIR_HEADERS = {
    "id": ("id", "pairid", "uid", "idx"),
    "sentence1": _sentence_headers("1", "a", "first"),
    "sentence2": _sentence_headers("2", "b", "second"),
    "sense": ("sense", "pdtbsense", "goldsense", "connheadsemclass1", "dr", "relation", "label"),
    "doc": ("doc", "docid", "document", "documentid", "article", "articleid"),
}
# DiscoGeM's, in a table that has its id, doc and sense. Its `arg1` and `arg2` are wider.
_DISCOGEM_HEADERS = {
    "id": ("itemid",),
    "doc": ("datasource",),
    "sentence1": ("arg1singlesentence",),
    "sentence2": ("arg2singlesentence",),
    "sense": ("majoritylabelsampled", "semclass"),
}
QUESTION_HEADERS = {
    "id": ("id", "questionid"),
    "article": ("article", "articleid"),
    "question": ("question", "text"),
    "anchor": ("anchor", "anchorsentenceid"),
    "answers": ("answers", "answersentenceid", "answer"),
    "fault": ("fault",),
}
_SENTENCES = ("sentence1", "sentence2")


@dataclass(frozen=True, kw_only=True)
class ColumnLayout:
    """`guess` maps each field that was recognised to its header; `rows` are the first few."""

    headers: tuple[str, ...]
    guess: Mapping[str, str]
    rows: tuple[tuple[str, ...], ...]


def question_columns(headers: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Field → header, the user's choice first. Empty unless the table holds questions."""
    mapped = {field: (header_key(h),) for field, h in chosen.items() if field in QUESTION_HEADERS}
    found = recognise(headers, QUESTION_HEADERS | mapped)
    pairs = "sentence1" in recognise(headers, PAIR_HEADERS) or chosen.get("sentence1")
    return found if found.keys() >= {"article", "question", "anchor"} and not pairs else {}


def header_test(chosen: Mapping[str, str]) -> HeaderTest:
    """Passes the header of a table of pairs or of questions, given the user's mapping."""
    wanted = {
        field: (*PAIR_HEADERS[field], header_key(chosen.get(field, "")) or field)
        for field in _SENTENCES
    }
    return lambda cells: len(recognise(cells, wanted)) == 2 or bool(question_columns(cells, chosen))


def pair_columns(name: str, headers: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Field → header, the user's choice first. Choosing "" leaves a field with no column."""
    listed = ", ".join(repr(header[:40]) for header in headers[:30])
    columns = {}
    for field, wanted in chosen.items():
        if field in QUESTION_HEADERS.keys() - PAIR_HEADERS.keys():
            raise DisqError(
                f"{name}: a table of questions needs columns for the article, the question and "
                f"the anchor. The headers are {listed}."
            )
        if field not in PAIR_HEADERS:
            raise DisqError(
                f"A column cannot be mapped to {field!r}. The fields are {', '.join(PAIR_HEADERS)}."
            )
        if not wanted:
            continue
        close = recognise(headers, {field: [header_key(wanted)]})
        if wanted not in headers and not close:
            raise DisqError(f"{name}: no column is headed {wanted!r}. The headers are {listed}.")
        columns[field] = wanted if wanted in headers else close[field]
    free = [header for header in headers if header not in columns.values()]
    known, discogem = recognise(free, PAIR_HEADERS), recognise(free, _DISCOGEM_HEADERS)
    if {"id", "doc", "sense"} <= discogem.keys():
        known |= discogem
    columns |= {field: header for field, header in known.items() if field not in chosen}
    if missing := [field for field in _SENTENCES if field not in columns]:
        options = " ".join(f"--column {field}=HEADER" for field in missing)
        raise DisqError(
            f"{name}: no column was recognised as {' or '.join(missing)}. The headers are "
            f"{listed}. Map them with {options}, or in the app. If the file is prose, "
            "use --format text."
        )
    if columns["sentence1"] == columns["sentence2"]:
        raise DisqError(
            f"{name}: both sentences are mapped to {columns['sentence1']!r}. Choose two columns."
        )
    return columns
