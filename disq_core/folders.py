"""Where DISQ Studio keeps its files."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def data_folder() -> Path:
    """Holds the default database."""
    return _folder("DISQ_HOME", user_data_path("disq-studio"))


def cache_folder() -> Path:
    """Holds what can be fetched again, such as spaCy's pipeline."""
    return _folder("DISQ_CACHE", user_cache_path("disq-studio"))


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
