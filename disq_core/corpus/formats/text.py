"""An article, read as the pairs of its adjacent sentences."""

import re
from itertools import count, pairwise

from disq_core.corpus.article import Article, article_id
from disq_core.corpus.formats.articles import read_sentences
from disq_core.corpus.formats.collector import Collector
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.files.content import Content

_JSON_MEMBER = re.compile(r'[\s\[{]*+"\w+": ?["\[{\d]')


def read(content: Content, collector: Collector) -> None:
    if content.text.lstrip()[:14].lower().startswith(("<?xml", "<!doctype html", "<html")):
        raise DisqError(f"{content.name}: this is XML or HTML. Save it as plain text or CSV.")
    if member := next((n for n, line in content.lines[:20] if _JSON_MEMBER.match(line)), None):
        raise DisqError(
            f"{content.place(member)}: this is JSON, with other text above it. Remove that text."
        )
    numbered = read_sentences(content)
    sentences = [(line, sentence) for line, sentence in numbered if sentence]
    # Files of one name in two folders are two documents.
    names = (content.stem if n == 1 else f"{content.stem} ({n})" for n in count(1))
    doc = next(name for name in names if article_id(name) not in collector.texts)
    if len(sentences) > 1:
        whole = tuple(sentence for _, sentence in numbered)
        collector.texts[article_id(doc)] = Article(id=article_id(doc), sentences=whole)
    if len(sentences) < 2:
        collector.reject(content.name, "read as plain text, it has fewer than two sentences")
    for number, ((line, first), (_, second)) in enumerate(pairwise(sentences), 1):
        place = content.place(line)
        with collector.row(place):
            pair = Pair(id="", sentence1=first, sentence2=second, doc=doc)
            collector.add_pair(pair, place, f"{doc}-{number}")
