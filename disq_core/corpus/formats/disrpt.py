"""The .rels files of the DISRPT shared tasks: one relation a row, its units in text order."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from disq_core.corpus.formats.collector import MASKED, Collector
from disq_core.corpus.pair import Pair
from disq_core.corpus.senses import SENSES, UNSENSED, full_sense, turned
from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.files.headers import header_key
from disq_core.files.sheets import delimited_sheet

_PARTICIPLE = r"\w{2,}(?:ing|ed)\b.*,\W*$"

# Within a sentence, PDTB's Arg2 is the subordinate clause wherever it stands. These are the words
# that open such a clause, by the last level of the sense that they signal.
_SUBORDINATORS = {
    "Reason": f"because|since|as|given|with|due to|owing to|thanks to|now that|{_PARTICIPLE}",
    "Succession": f"after|once|when|since|as soon as|upon|following|now that|{_PARTICIPLE}",
    "Precedence": "before|until|till|prior to|by the time",
    "Arg1-as-denier": "although|though|while|whilst|whereas|despite|in spite of|even|no matter",
    "Arg2-as-cond": "if|when|whenever|once|as long as|so long as|provided|assuming|had|should|were",
    "Arg2-as-negCond": "unless|without|until",
    "Arg2-as-goal": "to|in order|so that|so as|for",
    "Arg2-as-manner": f"by|through|without|{_PARTICIPLE}",
    "Arg1-as-manner": "thereby",
    "Arg2-as-excpt": "except|apart from|aside from|other than",
    "Arg1-as-subst": "instead of|rather than",
}
_OPENERS = {
    sense: re.compile(rf"\W*(?:(?:and|but|so|that|only|just)\W+)*(?:{words})(?!\w)", re.I)
    for sense, words in _SUBORDINATORS.items()
}
_GAP = re.compile(r" ?<\*> ?")


def recognises(content: Content) -> bool:
    return any(_is_header(re.split("[\t,;]", line)) for _, line in content.lines[:10])


def read(content: Content, collector: Collector) -> None:
    sheet = delimited_sheet(content, _is_header).refuse_repeats()
    if not _is_header(sheet.headers):
        raise DisqError(f"{content.name}: a .rels file needs the columns unit1_txt and unit2_txt.")
    keys = {header: header_key(header) for header in sheet.headers}
    for number, row in enumerate(sheet.rows, 1):
        with collector.row(row.place):
            if row.fault:
                raise DisqError(row.fault)
            pair = _pair({keys[header]: cell for header, cell in row.cells.items()})
            collector.add_pair(pair, row.place, f"{content.stem}-{number}")


def _is_header(cells: Sequence[str]) -> bool:
    return {"unit1txt", "unit2txt"} <= {header_key(cell) for cell in cells}


def _pair(cells: Mapping[str, str]) -> Pair:
    # Since 2025 the files also have each unit as it was written, before tokenising.
    first, second = (
        _GAP.sub(" ", cells.get(f"u{n}raw") or cells[f"unit{n}txt"]).strip() for n in (1, 2)
    )
    if first and not first.strip("_ "):
        raise DisqError(MASKED)
    label = cells.get("origlabel") or cells.get("label", "")
    senses = [_sense(part.strip()) for part in label.split(";")]
    senses = senses if SENSES.issuperset(senses) else [_sense(label)]
    meta: dict[str, Any] = {}
    if cells.get("reltype"):
        meta["relation_type"] = cells["reltype"].lower()
    meta |= {key: cells[key] for key in ("dir", "label") if cells.get(key)}
    one_sentence = cells.get("s1toks") == cells.get("s2toks")
    if senses[0] and one_sentence and _arg2_comes_first(senses[0], first, second):
        senses, meta["turned"] = list(map(turned, senses)), True
    if senses[1:]:
        meta["other_senses"] = senses[1:]
    return Pair(
        id="",
        sentence1=first,
        sentence2=second,
        sense=senses[0],
        doc=cells.get("doc") or None,
        meta=meta,
    )


def _sense(label: str) -> str | None:
    """The "result" of an RST corpus is not PDTB's, as `dir` can reverse it: so no short names."""
    sense = full_sense(label)
    return sense if "." in label or sense in UNSENSED else label or None


def _arg2_comes_first(sense: str, first: str, second: str) -> bool:
    opener = _OPENERS.get(sense.rpartition(".")[2].partition("+")[0])
    return bool(opener and opener.match(first) and not opener.match(second))
