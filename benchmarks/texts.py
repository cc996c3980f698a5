"""Whether a map finds what was done to a text: `python -m benchmarks.texts [--cache FILE]`.

The read-out saw none of these texts. The formula of the fit and the mark of a weak place were
chosen on XQuAD's paragraphs of six to eight sentences, which are left out here.
"""

import argparse
import json
import random
import re
import shelve
import time
from collections.abc import MutableMapping, Sequence
from contextlib import nullcontext
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS

from benchmarks.corpora import CORPORA
from disq_core.corpus.article import Article
from disq_core.corpus.corpus import Corpus, ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.english import split_sentences
from disq_core.files.source import load_files
from disq_core.models.contract import Rating, Refusal, TextPair
from disq_core.models.loading import MASKED_MODEL, load_model
from disq_core.report.render import table_text
from disq_core.report.table import Cell, Share, Table
from disq_core.statistics.bootstrap import Bootstrap, levels_of
from disq_core.texts.maps import TextMap, text_map
from disq_core.texts.reading import MapSpec, places_in, prose_numbers
from disq_core.texts.ties import Anchoring, equipped, tie_sentences

LENGTH, WINDOW = 9, MapSpec().window


class Passage(NamedTuple):
    text: str
    sentences: Sequence[str]


class ForwardRater:
    """It rates no pair twice, and skips the pass that only settles a relation's name."""

    def __init__(self, known: MutableMapping[str, Any]) -> None:
        self._model, self._known = equipped(load_model(MASKED_MODEL)), known

    def rate(self, texts: Sequence[TextPair]) -> list[Rating | Refusal]:
        keys = [
            json.dumps([self._model.info.readout, t.first, t.second, t.backwards]) for t in texts
        ]
        wanted = zip(keys, texts, strict=True)
        new = {key: text for key, text in wanted if not text.backwards and key not in self._known}
        self._known.update(zip(new, self._model.rate(list(new.values())), strict=True))
        return [self._known.get(key, Refusal(reason="not needed")) for key in keys]


def model_map(sentences: Sequence[str], model: Any) -> TextMap:
    article = Article(id="", sentences=tuple(sentences))
    return text_map(article, tie_sentences(places_in(article, WINDOW), model), "", "")


def overlap_map(sentences: Sequence[str]) -> TextMap:
    """The same fit, with the cosine of two sentences' content words as their tie."""
    article = Article(id="", sentences=tuple(sentences))
    words = [set(re.findall(r"\w+", text.lower())) - STOP_WORDS for text in sentences]

    def tie(first: set[str], second: set[str]) -> float:
        return float(len(first & second) / max(1, len(first) * len(second)) ** 0.5)

    found = [
        Anchoring(ties=[(n, tie(words[n - 1], words[place.number - 1])) for n in place.earlier])
        for place in places_in(article, WINDOW)
    ]
    return text_map(article, found, "", "")


def cut(name: str, sentences: Sequence[str]) -> list[Passage]:
    """Its prose, nine sentences at a time."""
    prose = [sentences[n - 1] for n in prose_numbers(Article(id="", sentences=tuple(sentences)))]
    starts = range(0, len(prose) - LENGTH + 1, LENGTH)
    return [Passage(name, prose[start : start + LENGTH]) for start in starts]


def genres(talks: Corpus) -> dict[str, list[Passage]]:
    """Of a news story, only the first nine sentences that MATRES has with no gap."""
    runs: list[tuple[str, list[str]]] = []
    for pair in map(json.loads, (CORPORA / "cells/matres.jsonl").read_text().splitlines()):
        if not runs or runs[-1][1][-1] != pair["sentence1"]:
            runs.append((pair["doc"], [pair["sentence1"]]))
        runs[-1][1].append(pair["sentence2"])
    news = {part.text: part for run in reversed(runs) for part in cut(*run)[:1]}
    wikipedia = json.loads((CORPORA / "xquad/xquad.en.json").read_text())["data"]
    return {
        "news (MATRES)": list(news.values()),
        "talks (TED-Q)": [part for talk in talks.articles for part in cut(talk.id, talk.sentences)],
        "Wikipedia (XQuAD)": [
            part
            for page in wikipedia
            for paragraph in page["paragraphs"]
            for part in cut(page["title"], split_sentences(paragraph["context"]))
        ],
    }


def trial(passage: Passage, genre: Sequence[Passage], model: Any) -> dict[str, float]:
    """Where several sentences tie for the lowest fit, the foreign one gets its share."""
    chance, sentences = random.Random(passage.sentences[0]), list(passage.sentences)
    foreign = [text for other in genre if other.text != passage.text for text in other.sentences]
    place, shuffled = chance.randrange(LENGTH + 1), chance.sample(sentences, LENGTH)
    spoilt = [*sentences[:place], chance.choice(foreign), *sentences[place:]]
    scores: dict[str, float] = {}
    for name, draw in (("", partial(model_map, model=model)), (", overlap", overlap_map)):
        planted, whole, mixed = draw(spoilt), draw(sentences), draw(shuffled)
        lowest = [n for n, fit in planted.fits.items() if fit == min(planted.fits.values())]
        scores[f"Foreign is lowest{name}"] = (place + 1 in lowest) / len(lowest)
        scores[f"Beats shuffled{name}"] = float((whole.mean_fit or 0) > (mixed.mean_fit or 0))
        if not name:
            scores["Foreign marked weak"] = float(planted.sentences[place].weak)
            scores["Untouched marked weak"] = fmean(each.weak for each in whole.sentences)
    return scores


def mean_of(values: Sequence[float], units: Sequence[str]) -> Share:
    """Of shares, or of differences between two."""
    bootstrap, rows = Bootstrap(levels_of([{"items": u} for u in units]), 0), np.ones(len(values))
    if min(values) >= 0:
        return Share(bootstrap.share(values, rows, empty="", n=len(values)))
    return Share(
        bootstrap.estimate(bootstrap.ratio_draws(values, rows), rows, empty="", n=len(values))
    )


def passages_table(talks: Corpus, model: Any) -> Table:
    results = {
        name: [trial(passage, genre, model) for passage in genre]
        for name, genre in genres(talks).items()
    }
    results["all"] = [result for genre in results.values() for result in genre]
    rows: list[list[Cell]] = [["Passages", *map(len, results.values())]]
    for figure in sorted(results["all"][0]):
        parts = ([result[figure] for result in genre] for genre in results.values())
        rows.append([figure, *(mean_of(part, list(map(str, range(len(part))))) for part in parts)])
    note = "95% intervals resample passages."
    return Table(columns=["", *results], rows=rows, note=note)


def anchors_table(talks: Corpus, model: Any) -> Table:
    maps = {talk.id: model_map(talk.sentences, model) for talk in talks.articles}
    asked = [
        (q, maps[q.article].sentences[q.answers[0] - 1]) for q in talks.questions if not q.fault
    ]
    ours = np.array([q.anchor == answer.anchor for q, answer in asked], dtype=float)
    before = np.array([q.anchor == answer.number - 1 for q, answer in asked], dtype=float)
    units = [f"{q.article}-{answer.number}" for q, answer in asked]
    named = {"The map's": ours, "The sentence before": before, "Difference": ours - before}
    return Table(
        title=f"Anchors of {len(asked)} TED-Q questions",
        columns=["Anchor", "Is the asker's"],
        rows=[[name, mean_of(list(hits), units)] for name, hits in named.items()],
        note="95% intervals resample the answering sentences.",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", help="a file that keeps the model's passes")
    cache = parser.parse_args().cache
    options = ReadOptions(articles=load_files([CORPORA / "tedq/articles"]))
    talks = read_corpus(load_files([CORPORA / "tedq/questions.json"]), options)
    with shelve.open(cache) if cache else nullcontext(dict[str, Any]()) as known:
        model = ForwardRater(known)
        for table in (anchors_table, passages_table):
            print(table_text(table(talks, model)), end="\n\n", flush=True)
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
