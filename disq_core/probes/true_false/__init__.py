"""The true/false probe and the DiSQ score (Miao et al., ACL 2024)."""
