"""Reading pairs, loading a model, and having it take a probe or map a text."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from tqdm.auto import tqdm

from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.corrections import typed_pair
from disq_core.corpus.importing import read_corpus
from disq_core.corpus.pair import Pair
from disq_core.corpus.senses import SENSES, full_sense
from disq_core.errors import DisqError
from disq_core.files.source import load_files
from disq_core.models import loading
from disq_core.models.loading import MASKED_MODEL
from disq_core.notebook.checking import checked, model_name
from disq_core.notebook.results import PairResult, Results
from disq_core.probes.batches import within_limits
from disq_core.probes.registry import DEFAULT_PROBE, PROBES, complete, read_wording
from disq_core.probes.spec import RunSpec
from disq_core.report.table import counted
from disq_core.spec import flag_of, options_of
from disq_core.texts.maps import TextMap, text_map
from disq_core.texts.picture import map_file, map_html
from disq_core.texts.reading import MapSpec, places_in, typed_article
from disq_core.texts.ties import equipped, tie_sentences

File = str | os.PathLike[str]
T = TypeVar("T")
_STEP = 16


def read_pairs(*paths: File, encoding: str | None = None) -> list[Pair]:
    """The sentence pairs in files of any format that `disq import` reads.

    Files that are not Unicode need their `encoding`, such as "windows-1252".
    """
    pairs = read_corpus(load_files(map(Path, paths), encoding), ReadOptions()).pairs
    if not pairs:
        raise DisqError("These files hold anchor questions; a probe needs sentence pairs.")
    return list(pairs)


def _spec(model: Any, options: Mapping[str, Any]) -> RunSpec:
    """An option goes by the name of its flag, as `events` does, or by its own."""
    names = {flag_of(RunSpec, name): name for name in options_of(RunSpec)}
    given = {names.get(name, name): value for name, value in options.items() if value is not None}
    if unknown := given.keys() - RunSpec.model_fields.keys():
        raise TypeError(f"There is no option {min(unknown)!r}.")
    if isinstance(wording := given.get("wording"), str | os.PathLike):
        (file,) = load_files([Path(wording)])
        given["wording"] = read_wording(file, given.get("probe", DEFAULT_PROBE))
    if "readout_file" in given:
        given["readout_file"] = os.fspath(given["readout_file"])
    return complete(RunSpec(model=model, **given))


def _loaded(spec: RunSpec) -> Any:
    return loading.load_model(spec.model, PROBES[spec.probe].capability, **spec.loading())


def load_model(name: File, **options: Any) -> Any:
    """A model on the hub, in a folder or at an `endpoint`, to pass to `probe` many times."""
    return _loaded(_spec(name, options))


def probe(
    pairs: Iterable[Pair | tuple[str, str] | tuple[str, str, str | None]],
    model: Any,
    *,
    whole_matrix: bool = False,
    **options: Any,
) -> Results:
    """Asks `model`, which is a name, a loaded model or an object of your own, about each pair.

    A pair is a `Pair`, or a tuple of two sentences and perhaps their sense. The `options` are those
    of `disq probe`. With `whole_matrix`, the true/false probe asks every event pair, relation and
    direction, and not the scored claims.
    """
    is_name = isinstance(model, str | os.PathLike)
    spec = _spec(model if is_name else model_name(model), options)
    chosen = PROBES[spec.probe]
    given = [_pair(number, pair) for number, pair in enumerate(pairs, 1)]
    if not given:
        raise DisqError("There are no pairs to probe.")
    whole_matrix = whole_matrix and not chosen.asks_every_cell
    if not whole_matrix:
        chosen.check_pairs(spec, lambda: given)
    ask = within_limits(chosen.asker(spec, lambda: given, whole_matrix))
    model = checked(chosen.equip(spec, _loaded(spec) if is_name else model), chosen)
    probed = _in_steps(given[: spec.limit], "pair", lambda step: ask(step, model))
    if refusals := [pair.refusal for pair in probed if pair.refusal]:
        count = counted(len(refusals), "pair")
        warnings.warn(f"No figure counts {count}. {refusals[0]}", stacklevel=2)
    return Results(spec, None if whole_matrix else chosen.tallier(spec, lambda: given), probed)


def _in_steps(inputs: Sequence[Any], unit: str, work: Callable[[Any], list[T]]) -> list[T]:
    """The bar appears only where the work takes a while."""
    done: list[T] = []
    with tqdm(total=len(inputs), unit=unit, delay=3, leave=False) as bar:
        for start in range(0, len(inputs), _STEP):
            done += work(inputs[start : start + _STEP])
            bar.update(len(done) - bar.n)
    return done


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


@dataclass(frozen=True, kw_only=True)
class MapResult(TextMap):
    """In a notebook it shows as its picture."""

    def save(self, path: str | os.PathLike[str], beside: TextMap | None = None) -> None:
        """As .svg, .png or .html. With another map `beside` it, their differences are marked."""
        maps = [self, beside] if beside else [self]
        Path(path).write_bytes(map_file([maps], Path(path).suffix.lower()))

    def _repr_html_(self) -> str:
        return map_html([self])


def map_text(text: str, model: Any = MASKED_MODEL, **options: Any) -> MapResult:
    """Each sentence's anchor, relation, question and fit.

    `model` is as for `probe`. The `options` are `window`, and those that say how a model is run.
    """
    if not isinstance(text, str):
        raise DisqError(f"The text must be one string, not a {type(text).__name__}.")
    is_name = isinstance(model, str | os.PathLike)
    spec = MapSpec(model=model if is_name else model_name(model), **options)
    article = typed_article("text", text)
    loaded = loading.load_model(spec.model, **spec.loading()) if is_name else model
    reader = checked(equipped(loaded), PROBES[DEFAULT_PROBE])
    places = places_in(article, spec.window)
    found = _in_steps(places, "sentence", lambda step: tie_sentences(step, reader))
    return MapResult(**vars(text_map(article, found, "the text", Path(spec.model).name)))
