"""DISQ Studio's Python API, which docs/reference/python.md describes.

It has the public names of `disq_core`, which need no database, and those that open stored runs.
Each is imported when it is first used, so that `import disq` costs nothing.
"""

from importlib import import_module

import disq_core

__version__ = disq_core.__version__
_STORED = ("Comparison", "compare", "load_run")
__all__ = sorted([*disq_core.__all__, *_STORED])


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("disq.stored") if name in _STORED else disq_core, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
