"""Which files of an import hold its rows, and which go with them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.formats.registry import detect_format, stated_format
from disq_core.corpus.formats.srl import is_srl
from disq_core.files.archives import unpack
from disq_core.files.content import Content
from disq_core.files.source import SourceFile

_PROSE = ("text", "conllu")
_PAPERWORK = ("readme", "license", "licence", "copying")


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
    result = FileRoles(
        articles=_contents(options.articles), raw=_contents(options.raw), srl=_contents(options.srl)
    )
    contents = _contents(files)
    if len(contents) == 1 and stated:
        result.main.append((contents[0], stated))
        return result
    detected = []
    for content in contents:
        if content.is_empty or (len(contents) > 1 and content.stem.lower() in _PAPERWORK):
            result.unused.append(content)
        elif stated != "text" and is_srl(content):
            result.srl.append(content)
        else:
            detected.append(
                (content, stated if stated == "text" else detect_format(content, options))
            )
    has_questions = any(name == "dcqa" for _, name in detected)
    annotated = {content.stem for content, name in detected if name == "pdtb"}
    for content, name in detected:
        if name != "pdtb" and content.stem in annotated:
            result.raw.append(content)
        elif name in _PROSE and has_questions:
            result.articles.append(content)
        elif name in _PROSE and annotated:
            result.unused.append(content)
        else:
            result.main.append((content, stated or name))
    return result


def _contents(files: Sequence[SourceFile]) -> list[Content]:
    return [Content(file) for file in unpack(files)]
