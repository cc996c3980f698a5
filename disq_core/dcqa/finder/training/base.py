"""An encoder made ready for training: a span head, and tokens for the markers."""

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from disq_core.dcqa.finder.models.marker import MarkerFinder
from disq_core.dcqa.finder.models.windows import MARKERS
from disq_core.dcqa.finder.recipe import Card, Recipe
from disq_core.errors import DisqError
from disq_core.models.files import ModelFiles
from disq_core.models.runtime.devices import Placing
from disq_core.models.runtime.pretrained import NETWORK_OPTIONS, describe, longest_input


def load_base(source: ModelFiles, recipe: Recipe, earlier: Card | None) -> MarkerFinder:
    """Unlike a model that answers, a base may lack the head, which then starts at random."""
    try:
        tokenizer = AutoTokenizer.from_pretrained(
            source.folder, local_files_only=True, trust_remote_code=False
        )
        network, report = AutoModelForQuestionAnswering.from_pretrained(
            source.folder,
            num_labels=2,
            dtype=torch.float32,
            output_loading_info=True,
            **NETWORK_OPTIONS,
        )
    # Each file format has its own reader, and each reader its own exceptions.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise DisqError(
            f"{source.name!r} cannot be loaded as an encoder with a question-answering head "
            f"({cause}). Choose one such as allenai/longformer-base-4096."
        ) from error
    body = f"{network.base_model_prefix}."
    lacking = [key for key in report["missing_keys"] if key.startswith(body) and "pool" not in key]
    if (
        lacking
        or network.config.is_encoder_decoder
        or len(tokenizer) <= len(tokenizer.all_special_ids)
    ):
        raise DisqError(
            f"{source.name!r} is not a whole encoder with its tokenizer. Choose one such as "
            "allenai/longformer-base-4096, answerdotai/ModernBERT-base or a MiniLM."
        )
    longest = longest_input(network, tokenizer)
    if recipe.window and recipe.window > longest:
        raise DisqError(f"{source.name!r} reads at most {longest:,} tokens. Lower --window.")
    new = [marker for marker in MARKERS if marker not in tokenizer.get_vocab()]
    tokenizer.add_tokens(new, special_tokens=True)
    if len(tokenizer) > network.get_input_embeddings().num_embeddings:
        network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    with torch.no_grad():
        # Each marker starts as a token that already does a like job, rather than as noise.
        weights = network.get_input_embeddings().weight
        for marker, like in zip(MARKERS, ".()", strict=True):
            if marker in new:
                ids = tokenizer(like, add_special_tokens=False)["input_ids"]
                weights[tokenizer.convert_tokens_to_ids(marker)] = weights[ids].mean(dim=0)
    window = (earlier.window if earlier else longest) if recipe.window is None else recipe.window
    return MarkerFinder(
        network, tokenizer, window, describe(source, "trained", network, Placing("cpu"))
    )
