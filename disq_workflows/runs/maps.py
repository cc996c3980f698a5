"""Pasting a text, starting its map, and reading the maps that there are."""

import re

from db import jobs, runs
from db.datasets import Dataset
from db.outputs import anchorings
from db.runs import MAPPING, Run
from disq_core.corpus.article import Article, article_id
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.pair import adjacent_pairs
from disq_core.models.loading import ANSWERING, check_model
from disq_core.texts.maps import TextMap
from disq_core.texts.reading import MapSpec, typed_article
from disq_workflows import datasets
from disq_workflows.access import User
from disq_workflows.jobs.queue import find_job, start_run, twins
from disq_workflows.jobs.registry import plan_run
from disq_workflows.jobs.texts import run_maps
from disq_workflows.names import clean_name

PASTED = "pasted text"
"""The format of a dataset that is one pasted text."""
_NAME_WORDS = 5
_WORD = re.compile(r"\w+(?:['’]\w+)?")
# A short text goes ahead of long runs. A longer one would keep an opened pair waiting.
_URGENT_SENTENCES = 100


def paste_text(user: User, text: str, name: str = "") -> tuple[Dataset, Article]:
    """Stores it as a dataset. Under the name of an earlier pasted text, it is the next version."""
    user.must_own()
    name = clean_name(name.strip() or _first_words(text) or "Text", "text")
    article = typed_article(article_id("-".join(re.findall(r"\w+", name)) or "text"), text)
    earlier = datasets.datasets_by_name(user).get(name)
    is_version = earlier is not None and earlier.format == PASTED
    if earlier and is_version and datasets.dataset_material(user, earlier).articles == [article]:
        return earlier, article
    before = datasets.dataset_pairs(user, earlier) if earlier and is_version else ()
    pairs = adjacent_pairs(article.id, filter(None, article.sentences), before)
    corpus = Corpus(format=PASTED, pairs=tuple(pairs), articles=(article,))
    return datasets.import_corpus(user, name, corpus, new_version=is_version), article


def _first_words(text: str) -> str:
    """They end with a headline, unless that is so short that other texts may have it too."""
    opening = text.lstrip()[:200]
    headline = _WORD.findall(re.split(r"\n\s*\n", opening)[0])
    words = headline if len(headline) > 2 else _WORD.findall(opening)
    return " ".join(words[:_NAME_WORDS])[:60]


def check_reader(user: User, spec: MapSpec) -> None:
    """Before anything is stored, so that a mistyped or unsuitable model leaves nothing behind."""
    user.must_own()
    if not spec.endpoint and spec.model not in ANSWERING.suggested:
        check_model(spec.model, ANSWERING)


def start_reading(user: User, dataset: Dataset, spec: MapSpec) -> Run:
    """Queues a map, or a model's questions. A local model's finished map stands for the request."""
    plan = plan_run(user, dataset, spec)
    with user.read() as connection:
        for run in twins(connection, plan) if plan.job == MAPPING else ():
            if run.done == plan.size == run.size and not (spec.endpoint or spec.fresh):
                return run
    run = start_run(user, dataset, spec)
    if run.size <= _URGENT_SENTENCES:
        with user.write() as connection:
            jobs.enqueue(connection, run.id, urgent=True, device=spec.device)
    return find_job(user, run.id)


def known_maps(user: User) -> list[tuple[Run, str]]:
    """Each run with each article that it has begun to map, the newest runs first."""
    with user.read() as connection:
        known = {run.id: run for run in runs.find(connection, job=MAPPING)}
        return [(known[n], article) for n, article in anchorings.begun(connection) if n in known]


def read_maps(user: User, run: Run, article: str | None = None) -> list[TextMap]:
    """Of every article that the run is to read, or of the one that is named."""
    with user.read() as connection:
        return run_maps(connection, run, article)
