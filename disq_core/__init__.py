"""The science of DISQ Studio: plain Python, with no Streamlit and no SQL.

The names in `__all__` are public, and the package `disq` has them too. Each is imported when it is
first used, so that `import disq_core` costs nothing.
"""

from importlib import import_module

__version__ = "0.2.0"

_PUBLIC = {
    "disq_core.notebook.asking": (
        "MapResult", "load_model", "map_text", "probe", "probe_pair", "read_pairs",
    ),
    "disq_core.notebook.results": ("PairResult", "Results"),
    "disq_core.corpus.pair": ("Pair",),
    "disq_core.errors": ("DisqError",),
    "disq_core.models.contract": ("Claim", "Query", "Refusal", "Reply", "Verdict"),
}  # fmt: skip
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name in ("load_run", "compare"):
        raise AttributeError(f"{name} opens stored runs, so it needs `import disq`, not disq_core.")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
