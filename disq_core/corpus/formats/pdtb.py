"""PDTB-3's pipe files: one relation a line, whose arguments are offsets into a raw text."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from disq_core.corpus.formats.collector import Collector
from disq_core.corpus.pair import Pair, Range
from disq_core.corpus.senses import UNSENSED, full_sense, turned
from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.report.table import counted

_TYPE, _CONNECTIVE, _ARG1, _ARG2, _ADJUDICATION = 0, 7, 14, 20, 27
_SENSES = (8, 9, 11, 12)
_BLANK = ("", "_")
_RELATION = re.compile(r"\s*(Explicit|Implicit|AltLexC?|EntRel|NoRel|Hypophora)\s*\|", re.I)
_SPAN = re.compile(r"\s*(\d{1,9})\.\.(\d{1,9})\s*")


@dataclass(frozen=True)
class _RawText:
    """A raw file as its offsets count it: in characters, or in the bytes of UTF-8."""

    units: str
    is_bytes: bool = False

    def misfits(self, spans: Sequence[Range]) -> int:
        """How many spans lie outside the text, start or end with a space, or cut a word."""
        text = self.units
        return sum(
            end > len(text)
            or text[start].isspace()
            or text[end - 1].isspace()
            or any(0 < at < len(text) and text[at - 1 : at + 1].isalpha() for at in (start, end))
            for start, end in spans
        )

    def argument(self, spans: Sequence[Range]) -> str:
        if max(end for _, end in spans) > len(self.units):
            raise DisqError("a span runs past the end of the raw text")
        text = " ".join(self.units[start:end].strip(" \t\r\n") for start, end in spans)
        return (text.encode("latin-1").decode(errors="replace") if self.is_bytes else text).strip()


def recognises(content: Content) -> bool:
    return any(_RELATION.match(line) and line.count("|") >= _ARG2 for _, line in content.lines[:5])


def read(content: Content, collector: Collector) -> None:
    if content.stem not in collector.raw:
        raise DisqError(
            f"{content.name}: a PDTB file holds only offsets, and no raw text named "
            f"{content.stem!r} came with it. Add the raw files (--raw FOLDER, or in the upload)."
        )
    relations, rejected = [], 0
    for number, (line, text) in enumerate(content.lines, 1):
        with collector.row(content.place(line)):
            fields = [field.strip() for field in text.split("|")]
            if len(fields) <= _ARG2 or not _RELATION.match(text):
                raise DisqError("this is not a PDTB-3 relation, which is a type and 33 more fields")
            if fields[_ADJUDICATION : _ADJUDICATION + 1] == ["Rejected"]:
                rejected += 1
                continue
            relations.append((number, line, fields, _spans(fields[_ARG1]), _spans(fields[_ARG2])))
    if rejected:
        collector.notes.append(
            f"{content.name}: left out {counted(rejected, 'row')} marked Rejected."
        )
    spans = [span for *_, arg1, arg2 in relations for span in (*arg1, *arg2)]
    raw = _raw_text(content, collector.raw[content.stem], spans)
    for number, line, fields, arg1, arg2 in relations:
        with collector.row(content.place(line)):
            pair = relation_pair(
                (arg1[0][0], raw.argument(arg1)),
                (arg2[0][0], raw.argument(arg2)),
                doc=content.stem,
                relation_type=fields[_TYPE],
                senses=[fields[n] for n in _SENSES],
                connective=fields[_CONNECTIVE],
            )
            collector.add_pair(pair, content.place(line), f"{content.stem}-{number}")


def _spans(field: str) -> list[Range]:
    parts = field.split(";")
    spans = [(int(m[1]), int(m[2])) for part in parts if (m := _SPAN.fullmatch(part))]
    if len(spans) < len(parts) or any(start >= end for start, end in spans):
        raise DisqError(f"the argument {field[:40]!r} is not a list of spans such as 9..35;40..52")
    return sorted(spans)


def _raw_text(content: Content, raw: Content, spans: Sequence[Range]) -> _RawText:
    """The way of counting under which the spans fall on words.

    In PDTB-3's Latin-1 files a byte is a character, and GUM counts the characters of UTF-8. Other
    tools count its bytes, and a copy made on Windows may have gained carriage returns. Some count a
    byte-order mark.
    """
    texts = [raw.text, raw.text.replace("\r\n", "\n")]
    texts += ["\ufeff" + text for text in texts if raw.file.data.startswith(BOM_UTF8)]
    countings = [_RawText(text) for text in texts]
    countings += [_RawText(text.encode().decode("latin-1"), is_bytes=True) for text in texts]
    best = min(countings, key=lambda counting: counting.misfits(spans))
    if best.misfits(spans) > max(1, len(spans) / 3):
        raise DisqError(
            f"{content.name}: its offsets do not fall on the words of {raw.name}. "
            "Use the raw text that was annotated, unchanged."
        )
    return best


def relation_pair(
    arg1: tuple[int, str],
    arg2: tuple[int, str],
    *,
    id: str = "",
    doc: str | None,
    relation_type: str,
    senses: Sequence[str],
    connective: str,
) -> Pair:
    """Each argument is its offset and its text. The one that starts first becomes sentence 1."""
    names = [full_sense(sense) for sense in senses if sense not in _BLANK]
    if not names and full_sense(relation_type) in UNSENSED:
        names = [full_sense(relation_type)]
    meta: dict[str, Any] = {"relation_type": relation_type.lower()}
    if connective not in _BLANK:
        meta["Conn"] = connective
    if arg2[0] < arg1[0]:
        arg1, arg2, names = arg2, arg1, [turned(name) for name in names]
        meta["turned"] = True
    if names[1:]:
        meta["other_senses"] = names[1:]
    sense = names[0] if names else None
    return Pair(id=id, sentence1=arg1[1], sentence2=arg2[1], sense=sense, doc=doc, meta=meta)
