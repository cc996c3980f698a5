"""Where the public corpora are."""

import os
from pathlib import Path

CORPORA = Path(os.environ.get("DISQ_TEST_DATA", "../shared/data"))
GUM_PAIRS = CORPORA / "gum" / "pairs.jsonl"
