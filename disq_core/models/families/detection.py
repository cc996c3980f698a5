"""A model's family, from its config alone: an unsuitable model's weights are never downloaded."""

from collections.abc import Mapping
from typing import Any

from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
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
    if is_multimodal(source):
        return "causal"
    if source.has_head("ForConditionalGeneration", "WithLMHeadModel"):
        has_encoder = config.get("is_encoder_decoder", "text_config" not in config)
        if kind in MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES and has_encoder:
            return "seq2seq"
        if kind in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES and not config.get("is_encoder_decoder"):
            return "causal"
    return None


def is_multimodal(source: ModelFiles) -> bool:
    """A chat model that also takes images, which is run on text alone."""
    return (
        source.has_head("ForConditionalGeneration", "ForImageTextToText")
        and source.config.get("model_type") in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
        and not source.config.get("is_encoder_decoder")
    )


def entailment_label(labels: Any) -> int | None:
    """Its number in a config's `id2label`, where there are others to set against it."""
    if not isinstance(labels, Mapping) or len(labels) < 2:
        return None
    named = (int(n) for n, label in labels.items() if str(label).lower().startswith("entail"))
    return next(named, None)
