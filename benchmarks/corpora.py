"""Where the public corpora are, and how they are halved."""

import hashlib
import os
from pathlib import Path

CORPORA = Path(os.environ.get("DISQ_TEST_DATA", "../shared/data"))
GUM_PAIRS = CORPORA / "gum" / "pairs.jsonl"
DISCOGEM = CORPORA / "discogem" / "pairs.jsonl"


def is_reported(name: str | None) -> bool:
    """Figures are reported on these documents, and settings are chosen on the other half."""
    return int(hashlib.sha256((name or "").encode()).hexdigest(), 16) % 2 == 1
