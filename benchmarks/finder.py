"""The default answer finder on TED-Q, talk by talk: `python -m benchmarks.finder`."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import logsumexp

from disq_core.corpus.article import FALL, distance_of
from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.dcqa.finder.loading import DEFAULT_FINDER
from disq_core.dcqa.finder.models.reranker import RerankerFinder, factors
from disq_core.dcqa.finder.task import cases_of
from disq_core.dcqa.material import Material
from disq_core.files.source import load_files
from disq_core.models.files import locate
from disq_core.models.runtime.devices import Placing

DATA = Path(os.environ.get("DISQ_TEST_DATA", "../shared/data"))
# DCQA's askers read the first 20 sentences of an article.
FARTHEST = 19


def fitted_fall() -> float:
    questions = read_corpus(load_files([DATA / "dcqa/train.json"]), ReadOptions()).questions
    mean = np.mean([np.log(d) for q in questions if (d := distance_of(q)) and d <= FARTHEST])
    logs = np.log(np.arange(1, FARTHEST + 1))
    return float(minimize_scalar(lambda fall: fall * mean + logsumexp(-fall * logs)).x)


def fitted_powers(rows: Sequence[tuple[Any, Any]]) -> Any:
    """Of the three factors, by maximum likelihood."""

    def loss(powers: Any) -> float:
        return sum(logsumexp(logs @ powers) - logsumexp(logs[gold] @ powers) for logs, gold in rows)

    return minimize(loss, np.ones(3), method="L-BFGS-B").x


def main() -> None:
    print(f"Fall with distance: {FALL} in use, {fitted_fall():.3f} fitted on DCQA's training set")
    options = ReadOptions(articles=load_files([DATA / "tedq/articles"]))
    corpus = read_corpus(load_files([DATA / "tedq/questions.json"]), options)
    cases = cases_of(
        Material(
            origin="dataset", name="tedq", articles=corpus.articles, questions=corpus.questions
        )
    )
    finder, began = RerankerFinder(locate(DEFAULT_FINDER), Placing("cpu")), time.perf_counter()
    relevance = finder.relevance([case.problem for case in cases])
    print(f"{len(cases)} questions in {time.perf_counter() - began:.0f} s on the CPU")
    rows = [
        (factors(case.problem, scores), np.isin(case.problem.candidates, case.gold or ()))
        for case, scores in zip(cases, relevance, strict=True)
    ]
    talks = np.array([case.article.id for case in cases])
    names = sorted(set(talks))
    systems = {
        "next sentence": dict.fromkeys(names, (1, 0, 0)),
        "relevance alone": dict.fromkeys(names, (0, 0, 1)),
        "distance and relevance": dict.fromkeys(names, (1, 0, 1)),
        "distance and length": dict.fromkeys(names, (1, 1, 0)),
        "all three (the default)": dict.fromkeys(names, (1, 1, 1)),
        "powers fitted on the other talks": {
            name: fitted_powers([rows[n] for n in np.flatnonzero(talks != name)]) for name in names
        },
    }
    print(f"{'':34}{'all':>7}" + "".join(f"{name:>7}" for name in names))
    for system, powers in systems.items():
        picks = (
            np.argmax(logs @ powers[talk]) for (logs, _), talk in zip(rows, talks, strict=True)
        )
        hits = np.array([gold[pick] for (_, gold), pick in zip(rows, picks, strict=True)])
        parts = [hits, *(hits[talks == name] for name in names)]
        print(f"{system:34}" + "".join(f"{part.mean():7.1%}" for part in parts))


if __name__ == "__main__":
    main()
