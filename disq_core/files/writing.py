"""Rows as CSV or JSON Lines. What is written here, the readers read back unchanged."""

import csv
import io
import json
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from disq_core.errors import DisqError
from disq_core.files.cells import display, guard

ROW_ENDINGS = (".jsonl", ".csv")
# Valid inside a JSON string, but many tools end a line at them.
_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def check_ending(ending: str, endings: Sequence[str] = ROW_ENDINGS) -> None:
    if ending not in endings:
        raise DisqError(f"This export's file must end in {' or '.join(endings)}, not {ending!r}.")


def write_rows(
    records: Iterable[Mapping[str, Any]], ending: str, out: TextIO, columns: Sequence[str] = ()
) -> None:
    """A list of records brings its own columns; `columns` are for an empty one, or a stream."""
    check_ending(ending)
    if isinstance(records, list) and records:
        columns = list(dict.fromkeys(key for record in records for key in record))
    if ending == ".csv":
        write_csv(records, columns, out)
    else:
        write_jsonl(records, out)


def write_jsonl(records: Iterable[Mapping[str, Any]], out: TextIO) -> None:
    for record in records:
        out.write(json.dumps(dict(record), ensure_ascii=False).translate(_SEPARATORS) + "\n")


def write_csv(records: Iterable[Mapping[str, Any]], columns: Sequence[str], out: TextIO) -> None:
    """Open `out` as UTF-8 with newline="". Excel needs the byte-order mark that comes first."""
    out.write("\ufeff")
    writer = csv.writer(out)
    writer.writerow(map(guard, columns))
    writer.writerows([guard(display(record.get(c))) for c in columns] for record in records)


def zipped(members: Iterable[tuple[str, str | bytes]]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return out.getvalue()
