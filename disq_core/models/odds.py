"""Strengths and their logits."""

import math

CERTAIN = 100.0
"""The logit of strength 1, and negated of strength 0: finite, so that it can be stored."""


def sigmoid(logit: float) -> float:
    if abs(logit) == CERTAIN:
        return float(logit > 0)
    return math.exp(min(logit, 0)) / (1 + math.exp(-abs(logit)))


def bounded(logit: float) -> float:
    return max(-CERTAIN, min(CERTAIN, logit))
