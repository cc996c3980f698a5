"""An article from numbered lines, CoNLL-U or prose; imported alone, its adjacent sentences."""

import re
from bisect import bisect_right
from contextlib import suppress
from itertools import count, groupby, pairwise

from disq_core.corpus.alignment import verbatim_ranges
from disq_core.corpus.article import Article, article_id
from disq_core.corpus.formats.collector import MASKED, Collector
from disq_core.corpus.pair import Pair
from disq_core.english import split_sentences
from disq_core.errors import DisqError
from disq_core.files import limits
from disq_core.files.content import Content
from disq_core.files.source import SourceFile
from disq_core.report.table import some_of

_NUMBERED = re.compile(r"(\d{1,6})[.)]?(?:\s++([^\t]*))?")
_CONLLU_WORD = re.compile(r"(\d{1,6})(?:([-.])(\d{1,6}))?\t([^\t]*)(?:\t[^\t]*){7}\t([^\t]*)")
_CONLLU_TEXT = re.compile(r"#\s*text\s*=")
_NEW_DOC = re.compile(r"#\s*newdoc(?:[ _]id\s*=(.*)|\s*$)")
ENDS_SENTENCE = re.compile(r"[.!?…][\"'”’)\]]*$")
TOO_SHORT = "read as plain text, it has fewer than two sentences"
_WRAPPED_WIDTH = 60
_BLANK = "In CoNLL-U, a blank line comes only between sentences."

Sentences = list[tuple[int, str]]
"""Each sentence with the line on which it, or its paragraph, starts."""
_JSON_MEMBER = re.compile(r'[\s\[{]*+"\w+": ?["\[{\d]')


def read_article(content: Content) -> Article:
    if len(documents := _documents(content)) > 1:
        raise DisqError(
            f"{content.name}: it holds {len(documents):,} documents. Save each article as a file."
        )
    sentences = tuple(sentence for _, sentence in documents[0][1])
    return Article(id=article_id(content.stem), sentences=sentences)


def typed_sentences(text: str) -> tuple[str, ...]:
    """Of prose. Lines are taken for numbered sentences only if all of them are."""
    printable = re.sub(r"[\x00-\x08\x0b\x0e-\x1f\ud800-\udfff]", " ", text)
    content = Content(SourceFile("The text", printable.encode(), "utf-8"))
    if is_numbered(content) and _NUMBERED.fullmatch(content.lines[0][1].strip()):
        with suppress(DisqError):
            return tuple(sentence for _, sentence in _numbered_sentences(content))
    return tuple(sentence for _, sentence in _prose_sentences(content))


def read_sentences(content: Content) -> Sentences:
    if is_conllu(content):
        return _conllu_sentences(content)
    return _numbered_sentences(content) if is_numbered(content) else _prose_sentences(content)


def _documents(content: Content) -> list[tuple[str, Sentences]]:
    """With their names. Only CoNLL-U can hold several; a lone one is named after its file."""
    sentences = read_sentences(content)
    lines = content.lines if is_conllu(content) else []
    heads = [(number, match[1]) for number, line in lines if (match := _NEW_DOC.match(line))]
    blocks = [block[0][0] for block in _blocks(content)] if heads else []
    starts = [blocks[bisect_right(blocks, number) - 1] for number, _ in heads]
    names = [content.stem, *((name or "").strip() or content.stem for _, name in heads)]
    groups = groupby(sentences, lambda sentence: bisect_right(starts, sentence[0]))
    several = [(names[place], list(group)) for place, group in groups]
    return several if len(several) > 1 else [(content.stem, sentences)]


def is_conllu(content: Content) -> bool:
    if any(_CONLLU_TEXT.match(line) for _, line in content.lines[:50]):
        return True
    first = next((line for _, line in content.lines if not line.startswith("#")), "")
    return _CONLLU_WORD.fullmatch(first) is not None


def is_numbered(content: Content) -> bool:
    head = [_NUMBERED.fullmatch(line.strip()) for _, line in content.lines[:50]]
    numbers = [int(match[1]) for match in head if match]
    if len(content.lines) == 1:
        return numbers == [1] and "\t" in content.lines[0][1]
    return len(numbers) * 2 > len(head) and numbers[0] <= 1 and numbers[0] < numbers[1]


def _numbered_sentences(content: Content) -> Sentences:
    """Questions point at these numbers, so a gap in them must not be closed up silently."""
    sentences: Sentences = []
    for number, line in content.lines:
        match = _NUMBERED.fullmatch(line.strip())
        if match is None and not sentences:
            continue
        if match is None or int(match[1]) != len(sentences) + 1:
            raise DisqError(
                f"{content.place(number)}: the line should be the number {len(sentences) + 1}, "
                "a tab or a space, and one sentence. Number the sentences from 1, with no gaps."
            )
        sentences.append((number, match[2] or ""))
    return sentences


def _conllu_sentences(content: Content) -> Sentences:
    if content.name.lower().endswith(".tok"):
        raise DisqError(
            f"{content.name}: a .tok file does not mark where sentences end. Use its .conllu file."
        )
    sentences: Sentences = []
    has_words = any(line[0].isdecimal() for _, line in content.lines)
    for block in _blocks(content):
        words = [(number, line) for number, line in block if not line.startswith("#")]
        if stray := next((n for n, line in words if not line[0].isdecimal()), None):
            raise DisqError(
                f"{content.place(stray)}: this is neither a comment nor a word of CoNLL-U."
            )
        stated = [line.partition("=")[2] for _, line in block if _CONLLU_TEXT.match(line)]
        if stated and has_words and not words:
            raise DisqError(
                f"{content.place(block[-1][0])}: no words follow this sentence's comments. {_BLANK}"
            )
        text = stated[0] if stated else _conllu_text(content, words)
        if text.strip():
            sentences.append((block[0][0], text.strip()))
    return sentences


def _conllu_text(content: Content, block: Sentences) -> str:
    text = ""
    covered = 0
    for number, line in block:
        word = _CONLLU_WORD.fullmatch(line)
        if word is None:
            raise DisqError(f"{content.place(number)}: a word of CoNLL-U needs ten columns.")
        first, mark, last, form, misc = word.groups()
        if int(first) > covered + 1:
            raise DisqError(
                f"{content.place(number)}: word {first} does not follow word {int(first) - 1}. "
                + _BLANK
            )
        # 3-4 is a contraction as written, which covers the words 3 and 4; 3.1 is not in the text.
        if mark != "." and int(first) > covered:
            covered = int(last or first)
            text += form if "SpaceAfter=No" in misc else f"{form} "
    return text


def _prose_sentences(content: Content) -> Sentences:
    sentences: Sentences = []
    for block in _blocks(content):
        for number, paragraph in _unwrapped(block):
            if len(paragraph) > limits.PARAGRAPH_CHARACTERS:
                raise DisqError(
                    f"{content.place(number)}: the paragraph is over the limit of "
                    f"{limits.PARAGRAPH_CHARACTERS:,} characters. Break it with blank lines."
                )
            # The splitter evens out white space, so its sentences only say where to cut.
            ranges = verbatim_ranges(paragraph, split_sentences(paragraph))
            sentences += [(number, paragraph[start:end]) for start, end in ranges]
    return sentences


def _unwrapped(block: Sentences) -> Sentences:
    """A line break inside a sentence becomes a space; one after a heading ends the heading."""
    paragraphs: list[tuple[int, list[str]]] = []
    previous = ""
    for number, line in block:
        line = line.strip()
        runs_on = len(previous) >= _WRAPPED_WIDTH and not ENDS_SENTENCE.search(previous[-10:])
        if previous and (runs_on or line[0].islower() or previous.endswith(",")):
            paragraphs[-1][1].append(line)
        else:
            paragraphs.append((number, [line]))
        previous = line
    return [(number, " ".join(lines)) for number, lines in paragraphs]


def _blocks(content: Content) -> list[Sentences]:
    """The runs of lines between blank ones."""
    blocks: list[Sentences] = []
    for number, line in content.lines:
        if not blocks or blocks[-1][-1][0] != number - 1:
            blocks.append([])
        blocks[-1].append((number, line))
    return blocks


def read(content: Content, collector: Collector) -> None:
    if content.text.lstrip()[:14].lower().startswith(("<?xml", "<!doctype html", "<html")):
        raise DisqError(f"{content.name}: this is XML or HTML. Save it as plain text or CSV.")
    if member := next((n for n, line in content.lines[:20] if _JSON_MEMBER.match(line)), None):
        raise DisqError(
            f"{content.place(member)}: this is JSON, with other text above it. Remove that text."
        )
    documents, known = _documents(content), len(collector.texts)
    short = []
    for name, document in documents:
        if not _add_document(name, document, content, collector):
            short.append(name)
    if len(short) == len(documents) and len(collector.texts) == known:
        collector.reject(content.name, TOO_SHORT)
    elif short:
        collector.notes.append(f"These documents have one sentence, and no pair: {some_of(short)}.")


def _add_document(name: str, numbered: Sentences, content: Content, collector: Collector) -> bool:
    """Whether it has a pair."""
    sentences = [(line, sentence) for line, sentence in numbered if sentence]
    # Files of one name in two folders are two documents.
    names = (name if n == 1 else f"{name} ({n})" for n in count(1))
    doc = next(name for name in names if article_id(name) not in collector.texts)
    if len(sentences) > 1 or any(ENDS_SENTENCE.search(text) for _, text in sentences):
        whole = tuple(sentence for _, sentence in numbered)
        collector.texts[article_id(doc)] = Article(id=article_id(doc), sentences=whole)
    masked = not any(sentence.strip("_ ") for _, sentence in sentences)
    for number, ((line, first), (_, second)) in enumerate(pairwise(sentences), 1):
        place = content.place(line)
        with collector.row(place):
            if masked:
                raise DisqError(MASKED)
            pair = Pair(id="", sentence1=first, sentence2=second, doc=doc)
            collector.add_pair(pair, place, f"{doc}-{number}")
    return len(sentences) > 1
