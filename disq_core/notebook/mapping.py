"""Mapping a text from a script."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from disq_core.errors import DisqError
from disq_core.models.loading import MASKED_MODEL, load_model
from disq_core.notebook.checking import checked, model_name
from disq_core.probes.registry import DEFAULT_PROBE, PROBES
from disq_core.texts.maps import TextMap, text_map
from disq_core.texts.picture import map_file, map_html
from disq_core.texts.reading import MapSpec, places_in, typed_article
from disq_core.texts.ties import Anchoring, equipped, tie_sentences

_STEP_SENTENCES = 16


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
    loaded = load_model(spec.model, **spec.loading()) if is_name else model
    reader = checked(equipped(loaded), PROBES[DEFAULT_PROBE])
    places, found = places_in(article, spec.window), list[Anchoring]()
    with tqdm(total=len(places), unit="sentence", delay=3, leave=False) as bar:
        for start in range(0, len(places), _STEP_SENTENCES):
            found += tie_sentences(places[start : start + _STEP_SENTENCES], reader)
            bar.update(len(found) - bar.n)
    return MapResult(**vars(text_map(article, found, "the text", Path(spec.model).name)))
