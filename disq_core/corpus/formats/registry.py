"""Every format, in the order in which a file is tried against them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.formats import conll16, dcqa, disq, disrpt, pdtb, rows, squad, text
from disq_core.corpus.formats.collector import Collector
from disq_core.corpus.formats.columns import header_test
from disq_core.corpus.formats.text import is_conllu, is_numbered
from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.files.delimited import find_delimiter, looks_like_table
from disq_core.files.headers import HeaderTest
from disq_core.files.label_studio import as_tasks
from disq_core.files.sheets import Sheet, delimited_sheet, json_sheet, workbook_sheet

Reader = Callable[[Content, Collector], None]
SheetReader = Callable[[Content, HeaderTest], Sheet]


@dataclass(frozen=True)
class Format:
    """`sheet` is set where the user can map columns."""

    recognises: Callable[[Content, HeaderTest], bool]
    read: Reader
    sheet: SheetReader | None = None


def _fixed(recognises: Callable[[Content], bool], read: Reader) -> Format:
    return Format(lambda content, _: recognises(content), read)


def _tabular(recognises: Callable[[Content, HeaderTest], bool], reader: SheetReader) -> Format:
    def sheet(content: Content, is_header: HeaderTest) -> Sheet:
        return as_tasks(reader(content, is_header).refuse_repeats())

    def read(content: Content, collector: Collector) -> None:
        rows.read(sheet(content, header_test(collector.options.columns)), content, collector)

    return Format(recognises, read, sheet)


def _is_json_lines(content: Content, _: HeaderTest) -> bool:
    return content.is_json and content.lines[-1][1].lstrip().startswith("{")


def _is_delimited(content: Content, is_header: HeaderTest) -> bool:
    return not is_numbered(content) and looks_like_table(content.text, is_header)


def _is_tsv(content: Content, is_header: HeaderTest) -> bool:
    return find_delimiter(content.text, is_header) == "\t" and _is_delimited(content, is_header)


FORMATS: Mapping[str, Format] = {
    "xlsx": _tabular(lambda content, _: content.is_workbook, workbook_sheet),
    "dcqa": _fixed(dcqa.recognises, dcqa.read),
    "quac": _fixed(squad.is_quac, squad.read),
    "squad": _fixed(squad.recognises, squad.read),
    "disq": _fixed(disq.recognises, disq.read),
    "conll16": _fixed(conll16.recognises, conll16.read),
    "jsonl": _tabular(_is_json_lines, json_sheet),
    "json": _tabular(lambda content, _: content.is_json, json_sheet),
    "pdtb": _fixed(pdtb.recognises, pdtb.read),
    "rels": _fixed(disrpt.recognises, disrpt.read),
    "conllu": _fixed(is_conllu, text.read),
    "tsv": _tabular(_is_tsv, delimited_sheet),
    "csv": _tabular(_is_delimited, delimited_sheet),
    "text": _fixed(lambda _: True, text.read),
}


def detect_format(content: Content, options: ReadOptions) -> str:
    is_header = header_test(options.columns)
    return next(name for name, format in FORMATS.items() if format.recognises(content, is_header))


def stated_format(options: ReadOptions) -> str | None:
    name = options.format.strip().lower() if options.format else None
    if name and name not in FORMATS:
        raise DisqError(f"There is no format {name!r}. The formats are {', '.join(FORMATS)}.")
    return name
