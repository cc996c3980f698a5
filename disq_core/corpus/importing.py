"""From the files of an import to one corpus: which hold its rows, and which go with them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus, ReadOptions
from disq_core.corpus.formats import columns
from disq_core.corpus.formats.collector import Collector
from disq_core.corpus.formats.registry import FORMATS, detect_format, stated_format
from disq_core.corpus.formats.srl import add_srl_events, is_srl
from disq_core.corpus.formats.text import TOO_SHORT, read_article
from disq_core.corpus.pair import Pair
from disq_core.corpus.senses import COARSE, SENSES, people_votes
from disq_core.errors import DisqError
from disq_core.files.archives import unpack
from disq_core.files.cells import display
from disq_core.files.content import Content
from disq_core.files.headers import recognise
from disq_core.files.source import SourceFile
from disq_core.report.table import some_of

_PROSE = ("text", "conllu")
_PAPERWORK = ("readme", "license", "licence", "copying")
_PREVIEW_ROWS = 5
_ROWS_NAMED = 5


@dataclass(kw_only=True)
class FileRoles:
    """`main` has each file of rows with the name of its format."""

    articles: list[Content]
    raw: list[Content]
    srl: list[Content]
    main: list[tuple[Content, str]] = field(default_factory=list)
    unused: list[Content] = field(default_factory=list)


def assign_roles(files: Sequence[SourceFile], options: ReadOptions) -> FileRoles:
    stated = stated_format(options)
    roles = FileRoles(
        articles=_contents(options.articles), raw=_contents(options.raw), srl=_contents(options.srl)
    )
    contents = _contents(files)
    if len(contents) == 1 and stated:
        roles.main.append((contents[0], stated))
        return roles
    detected = []
    for content in contents:
        if content.is_empty or (len(contents) > 1 and content.stem.lower() in _PAPERWORK):
            roles.unused.append(content)
        elif stated != "text" and is_srl(content):
            roles.srl.append(content)
        else:
            detected.append(
                (content, stated if stated == "text" else detect_format(content, options))
            )
    has_questions = any(name == "dcqa" for _, name in detected)
    annotated = {content.stem for content, name in detected if name == "pdtb"}
    for content, name in detected:
        if name != "pdtb" and content.stem in annotated:
            roles.raw.append(content)
        elif name in _PROSE and has_questions:
            roles.articles.append(content)
        elif name in _PROSE and annotated:
            roles.unused.append(content)
        else:
            roles.main.append((content, stated or name))
    return roles


def _contents(files: Sequence[SourceFile]) -> list[Content]:
    return [Content(file) for file in unpack(files)]


def read_corpus(files: Sequence[SourceFile], options: ReadOptions) -> Corpus:
    """All the rows of all the files, or a DisqError: never an empty or silently partial corpus."""
    with suppress(MemoryError):
        return _read(files, options)
    names = some_of(file.name for file in files)
    raise DisqError(
        f"{names}: there is too little memory to read this at once. Import it in parts."
    )


def _read(files: Sequence[SourceFile], options: ReadOptions) -> Corpus:
    roles = assign_roles(files, options)
    if not roles.main:
        raise DisqError(_nothing_to_read(roles))
    collector = Collector(
        options=options,
        raw={content.stem: content for content in roles.raw},
        articles=_articles(roles.articles),
    )
    for content, name in roles.main:
        FORMATS[name].read(content, collector)
    pairs, questions = collector.pairs.items(), collector.questions.items()
    if roles.srl and pairs:
        pairs = add_srl_events(pairs, roles.srl, collector)
    names = some_of(content.name for content, _ in roles.main)
    if pairs and questions:
        raise DisqError(
            f"{names}: these hold both pairs and questions. Import each kind apart, "
            "or give the questions' articles with --articles."
        )
    if collector.invalid and not (options.skip_invalid and (pairs or questions)):
        raise DisqError(_invalid_rows(collector.invalid, can_skip=bool(pairs or questions)))
    if not pairs and not questions:
        cause = TOO_SHORT if collector.texts else "there are no rows to import"
        raise DisqError(f"{names}: {cause}.")
    return Corpus(
        format="+".join(dict.fromkeys(name for _, name in roles.main)),
        pairs=tuple(pairs),
        questions=tuple(questions),
        articles=tuple((collector.articles if questions else collector.texts).values()),
        skipped=tuple(collector.invalid),
        notes=(
            *collector.notes,
            *_file_notes(roles, has_questions=bool(questions)),
            *_sense_notes(pairs),
            *_question_notes(questions, collector),
        ),
    )


def column_layout(files: Sequence[SourceFile], options: ReadOptions) -> columns.ColumnLayout | None:
    """The columns of the first table of pairs among the files, if there is one."""
    for content, name in assign_roles(files, options).main:
        if read_sheet := FORMATS[name].sheet:
            sheet = read_sheet(content, columns.header_test(options.columns))
            if sheet.headers and not columns.question_columns(sheet.headers, {}):
                return columns.ColumnLayout(
                    headers=sheet.headers,
                    guess=recognise(sheet.headers, columns.PAIR_HEADERS),
                    rows=tuple(
                        tuple(display(row.cells.get(header)) for header in sheet.headers)
                        for row in sheet.rows[:_PREVIEW_ROWS]
                    ),
                )
    return None


def _articles(contents: Sequence[Content]) -> dict[str, Article]:
    articles: dict[str, Article] = {}
    for content in contents:
        article = read_article(content)
        if article.sentences and articles.setdefault(article.id, article) != article:
            raise DisqError(
                f"{content.name}: another file is also article {article.id!r}. Keep one of them."
            )
    return articles


def _nothing_to_read(roles: FileRoles) -> str:
    if roles.srl:
        return f"{roles.srl[0].name}: SRL output holds only events. Import it with its pairs."
    if roles.unused:
        return f"{some_of(c.name for c in roles.unused)}: there is nothing in it to import."
    return "There are no files to import."


def _invalid_rows(invalid: Sequence[str], *, can_skip: bool) -> str:
    count = f" In all, {len(invalid):,} rows are invalid." if len(invalid) > _ROWS_NAMED else ""
    advice = " To import only the valid rows, use --skip-invalid." if can_skip else ""
    return "\n".join(invalid[:_ROWS_NAMED]) + f"{count} Nothing was imported.{advice}"


def _file_notes(roles: FileRoles, *, has_questions: bool) -> Iterator[str]:
    unused = roles.unused + (roles.srl if has_questions else roles.articles)
    if all(name != "pdtb" for _, name in roles.main):
        unused += roles.raw
    if unused:
        yield f"Nothing was taken from {some_of(content.name for content in unused)}."


def _sense_notes(pairs: Sequence[Pair]) -> Iterator[str]:
    senses = [pair.sense for pair in pairs if pair.sense]
    if unknown := [repr(sense) for sense in senses if sense not in SENSES]:
        yield (
            "Labels that are not PDTB-3 senses were kept as they are, and enter no score by "
            f"sense: {some_of(unknown)}."
        )
    yield from _vote_notes(pairs)
    if coarse := [sense for sense in senses if sense in COARSE]:
        yield (
            "Senses that do not say which way the relation runs enter no score that needs it: "
            f"{some_of(coarse)}."
        )


def _vote_notes(pairs: Sequence[Pair]) -> Iterator[str]:
    read = {pair.id: people_votes(pair) for pair in pairs if pair.meta.get("votes")}
    if any(read.values()) and (unread := [name for name, votes in read.items() if not votes]):
        yield f"The votes of these pairs name no PDTB-3 sense, and do not count: {some_of(unread)}."
    if other := [repr(sense) for votes in read.values() for sense in votes if sense not in SENSES]:
        yield (
            "These votes are for no PDTB-3 sense. Unless they name one of our relations, they "
            f"count against every model: {some_of(other)}."
        )


def _question_notes(questions: Sequence[AnchorQuestion], collector: Collector) -> Iterator[str]:
    if faulty := [question for question in questions if question.fault]:
        yield (
            f"Faulty questions are kept, but enter no figure: {len(faulty):,} "
            f"(such as {faulty[0].id}: {faulty[0].fault})."
        )
    if lacking := [q.article for q in questions if q.article not in collector.articles]:
        yield f"Questions cannot be answered without their articles. Missing: {some_of(lacking)}."
