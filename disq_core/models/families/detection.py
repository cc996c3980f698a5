"""A model's family, from its config alone: an unsuitable model's weights are never downloaded."""

from collections.abc import Mapping
from typing import Any

from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
)

from disq_core.models.files import ModelFiles


def detect_family(source: ModelFiles) -> str | None:
    """Extractive, masked, nli, seq2seq or causal; None for a head that no probe can use."""
    config, kind = source.config, source.config.get("model_type")
    if source.has_head("ForQuestionAnswering"):
        return "extractive"
    if source.has_head("ForMaskedLM"):
        return "masked"
    if source.has_head("ForSequenceClassification"):
        return None if entailment_label(config.get("id2label")) is None else "nli"
    if source.has_head("ForCausalLM", "LMHeadModel") and not config.get("is_encoder_decoder"):
        return "causal"
    if source.has_head("ForConditionalGeneration", "WithLMHeadModel"):
        if kind in MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES:
            return "seq2seq"
        # A chat model that also takes images is run on text alone.
        if kind in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES and not config.get("is_encoder_decoder"):
            return "causal"
    return None


def entailment_label(labels: Any) -> int | None:
    """Its number in a config's `id2label`, where there are others to set against it."""
    if not isinstance(labels, Mapping) or len(labels) < 2:
        return None
    named = (int(n) for n, label in labels.items() if str(label).lower().startswith("entail"))
    return next(named, None)
