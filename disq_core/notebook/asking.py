"""Reading pairs, loading a model, and probing it."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.corrections import typed_pair
from disq_core.corpus.pair import Pair
from disq_core.corpus.reading import read_corpus
from disq_core.corpus.senses import SENSES, full_sense
from disq_core.errors import DisqError
from disq_core.events.finding import EVENT_LIMIT
from disq_core.files.source import load_files
from disq_core.models import loading
from disq_core.models.contract import is_masked
from disq_core.models.served.endpoints import check_endpoint
from disq_core.notebook.checking import CheckedModel
from disq_core.notebook.results import PairResult, Results
from disq_core.probes.batches import within_limits
from disq_core.probes.method import Method, read_wording
from disq_core.probes.registry import DEFAULT_PROBE, PROBES
from disq_core.probes.relations import chosen_relations

File = str | os.PathLike[str]
_STEP_PAIRS = 16


def read_pairs(*paths: File, encoding: str | None = None) -> list[Pair]:
    """The sentence pairs in files of any format that `disq import` reads.

    Files that are not Unicode need their `encoding`, such as "windows-1252".
    """
    pairs = read_corpus(load_files(map(Path, paths), encoding), ReadOptions()).pairs
    if not pairs:
        raise DisqError("These files hold anchor questions; a probe needs sentence pairs.")
    return list(pairs)


def load_model(
    name: File,
    *,
    probe: str = DEFAULT_PROBE,
    device: str | None = None,
    endpoint: str | None = None,
    dtype: str | None = None,
    thinking_tokens: int | None = None,
    request: Mapping[str, Any] | None = None,
    chat_template: bool = True,
) -> Any:
    """A model on the hub, in a folder or at an `endpoint`, to pass to `probe` many times."""
    capability = PROBES[Method(probe=probe).probe].capability
    served = None if endpoint is None else check_endpoint(endpoint)
    how: dict[str, Any] = {"dtype": dtype, "thinking_tokens": thinking_tokens, "request": request}
    how["chat_template"] = chat_template
    return loading.load_model(os.fspath(name), capability, device=device, endpoint=served, **how)


def probe(
    pairs: Iterable[Pair | tuple[str, str] | tuple[str, str, str | None]],
    model: Any,
    *,
    probe: str = DEFAULT_PROBE,
    wording: File | Mapping[str, Any] | None = None,
    paraphrases: bool = False,
    connective: bool = False,
    context: int = 0,
    events: int = EVENT_LIMIT,
    seed: int = 0,
    whole_matrix: bool = False,
    relations: str | Iterable[str] = (),
    readout: File | None = None,
    **options: Any,
) -> Results:
    """Asks `model`, which is a name, a loaded model or an object of your own, about each pair.

    A pair is a `Pair`, or a tuple of two sentences and perhaps their sense. With `whole_matrix`,
    the true/false probe asks every event pair, relation and direction, and not the scored claims.
    """
    if wording is not None and not isinstance(wording, Mapping):
        wording = read_wording(load_files([Path(wording)])[0], probe)
    options |= {"paraphrases": paraphrases, "connective": connective, "context": context}
    options |= {"relations": chosen_relations(relations), "readout": readout}
    method = Method(
        probe=probe, wording=wording or {}, event_limit=events, seed=seed, options=options
    )
    chosen, settings = PROBES[probe], method.settings()
    given = [_pair(number, one) for number, one in enumerate(pairs, 1)]
    if not given:
        raise DisqError("There are no pairs to probe.")
    chosen.check_pairs(settings, lambda: given)
    whole_matrix = whole_matrix and chosen.matrix_on_demand
    ask = within_limits(chosen.asker(settings, lambda: given, whole_matrix=whole_matrix))
    if isinstance(model, str | os.PathLike):
        model = load_model(model, probe=probe)
    checked = CheckedModel(model, chosen)
    found = []
    # The bar appears only where the work takes a while.
    with tqdm(total=len(given), unit="pair", delay=3, leave=False) as bar:
        for start in range(0, len(given), _STEP_PAIRS):
            found += ask(given[start : start + _STEP_PAIRS], model if is_masked(model) else checked)
            bar.update(len(found) - bar.n)
    tally = None if whole_matrix else chosen.tallier(settings, lambda: given)
    return Results(checked.name, method, tally, found)


def probe_pair(
    sentence1: str, sentence2: str, model: Any, *, sense: str | None = None, **options: Any
) -> PairResult:
    """As `probe`, for one pair. With no `sense`, the true/false probe fills its whole matrix."""
    options.setdefault("whole_matrix", sense is None)
    return probe([(sentence1, sentence2, sense)], model, **options)[0]


def _pair(number: int, given: object) -> Pair:
    if isinstance(given, Pair):
        pair = given
    elif isinstance(given, tuple | list) and len(given) in (2, 3):
        sense = given[2] if len(given) == 3 and isinstance(given[2], str) else None
        pair = Pair(id=str(number), sentence1=given[0], sentence2=given[1], sense=sense)
    else:
        raise DisqError(
            f"Pair {number} must be a Pair, or a tuple of two sentences and perhaps a sense, "
            f"not {given!r:.60}."
        )
    if not isinstance(pair.sentence1, str) or not isinstance(pair.sentence2, str):
        raise DisqError(f"Pair {pair.id}: both sentences must be text.")
    try:
        typed_pair(pair.id, pair.sentence1, pair.sentence2)
    except DisqError as error:
        raise DisqError(f"Pair {pair.id}: {str(error).partition('. ')[0].rstrip('.')}.") from None
    sense = pair.sense and full_sense(pair.sense)
    if sense and sense not in SENSES:
        warnings.warn(
            f"{sense!r} is not a PDTB-3 sense, so its pairs are not scored.", stacklevel=4
        )
    return replace(pair, sense=sense)
