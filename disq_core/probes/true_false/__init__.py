"""The true/false probe and the DiSQ score (Miao et al., ACL 2024)."""

from disq_core.probes.true_false.questions import pair_claims

__all__ = ["pair_claims"]
