"""From a name to a finder. Cheap to import: torch loads on first use."""

from typing import Any

from disq_core.dcqa.finder.prompting import PromptedFinder
from disq_core.dcqa.finder.recipe import read_card
from disq_core.dcqa.finder.task import NEXT_SENTENCE, Finder, NextSentence
from disq_core.errors import DisqError
from disq_core.models.loading import WRITING, load_model

DEFAULT_FINDER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def load_finder(name: str, **how: Any) -> Finder:
    """The baseline, a reranker, what `disq train` wrote, or a generative or served model.

    `how` is as for `load_model`.
    """
    if how.get("endpoint"):
        return PromptedFinder(load_model(name, WRITING, **how))
    if name == NEXT_SENTENCE:
        return NextSentence()

    from disq_core.dcqa.finder.models.marker import load_trained
    from disq_core.dcqa.finder.models.reranker import RerankerFinder
    from disq_core.models.families.detection import detect_family
    from disq_core.models.files import locate
    from disq_core.models.runtime.devices import placing_on

    options = {key: how[key] for key in ("on_progress", "dtype", "spill") if key in how}
    chosen, source = placing_on(how.get("device"), **options), locate(name, how.get("revision"))
    if card := read_card(source.folder):
        return load_trained(source, card, chosen)
    if detect_family(source) in ("seq2seq", "causal"):
        return PromptedFinder(load_model(name, WRITING, **how))
    if (
        source.has_head("ForSequenceClassification")
        and len(source.config.get("id2label") or ()) == 1
    ):
        return RerankerFinder(source, chosen)
    raise DisqError(
        f"The model {name!r} is not a trained finder, a reranker or a generative model. An encoder "
        f"becomes a finder with `disq train DATASET --base {name} --to DIR`."
    )
