"""spaCy's English pipeline: found where it is installed, else fetched once into the cache."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from disq_core.errors import DisqError
from disq_core.folders import cache_folder

if TYPE_CHECKING:
    from spacy.language import Language

_NAME = "en_core_web_sm"
_VERSION = "3.8.0"
_RELEASE = f"{_NAME}-{_VERSION}"
_WHEEL = (
    "https://github.com/explosion/spacy-models/releases/download/"
    f"{_RELEASE}/{_RELEASE}-py3-none-any.whl"
)
_WHEEL_SHA256 = "1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85"
_CONDA_CLIENTS = ("micromamba", "mamba", "conda")
_CONDA_SECONDS = 600


@cache
def pipeline() -> "Language":
    """`DISQ_SPACY` may name another pipeline, as an installed package or a folder."""
    # Importing spaCy imports torch, which takes seconds.
    import spacy

    source = os.environ.get("DISQ_SPACY") or _default_source()
    try:
        english = spacy.load(source)
    except (OSError, ValueError) as error:
        raise DisqError(
            f"spaCy cannot load the pipeline {str(source)!r}. Set DISQ_SPACY to an installed "
            f"English pipeline or its folder, or unset it to use {_NAME}."
        ) from error
    if english.lang != "en" or not {"tagger", "parser", "lemmatizer"} <= set(english.pipe_names):
        raise DisqError(
            f"The spaCy pipeline {str(source)!r} is not an English one with a tagger, a parser "
            f"and a lemmatizer. Set DISQ_SPACY to one that is, or unset it to use {_NAME}."
        )
    return english


def pipeline_name() -> str:
    """As a run records it, such as "en_core_web_sm 3.8.0"."""
    meta = pipeline().meta
    return f"{meta['lang']}_{meta['name']} {meta['version']}"


def split_sentences(text: str) -> list[str]:
    """A blank line always ends a sentence; any other white space becomes one space."""
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    paragraphs = [" ".join(block.split()) for block in lines.split("\n\n") if block.strip()]
    english = pipeline()
    longest = max(map(len, paragraphs), default=0)
    if longest > english.max_length:
        raise DisqError(
            f"A paragraph has {longest:,} characters, and spaCy takes {english.max_length:,}. "
            "Put blank lines between the text's paragraphs."
        )
    parses = english.pipe(paragraphs, disable=["ner", "lemmatizer"], batch_size=32)
    return [sentence.text for parse in parses for sentence in parse.sents]


def _default_source() -> str | Path:
    if find_spec(_NAME):
        return _NAME
    folder = cache_folder() / _RELEASE
    if not folder.is_dir():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / f"{_RELEASE}.lock"):
                if not folder.is_dir():
                    _fetch(folder)
        except OSError as error:
            raise DisqError(
                f"Cannot store spaCy's English pipeline in {folder.parent}: {error}. "
                "Set DISQ_CACHE to a folder that you can write to."
            ) from error
    return folder


def _fetch(folder: Path) -> None:
    """The pipeline is not on PyPI, and a cluster may reach conda-forge but not GitHub."""
    for download in (_download_wheel, _download_conda_package):
        # Beside its destination, so that one rename makes the whole pipeline appear.
        with tempfile.TemporaryDirectory(dir=folder.parent) as name:
            scratch = Path(name)
            download(scratch)
            # Each source and client nests the folder differently.
            config = next(scratch.rglob(f"{_RELEASE}/config.cfg"), None)
            if config:
                # A copy, because a conda client may only have linked the files to its own cache.
                shutil.copytree(config.parent, scratch / "complete").rename(folder)
                return
    raise DisqError(
        f"spaCy's English pipeline {_NAME} is not installed, and neither spaCy's releases nor "
        f"conda-forge could supply it. With a network, run `python -m spacy download {_NAME}`; "
        "without one, copy the pipeline's folder here and set DISQ_SPACY to its path."
    )


def _download_wheel(scratch: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    with suppress(OSError, ValueError):
        pooch.retrieve(_WHEEL, _WHEEL_SHA256, path=scratch, processor=pooch.Unzip())


def _download_conda_package(scratch: Path) -> None:
    prefix = scratch / "conda"
    for client in filter(None, map(shutil.which, _CONDA_CLIENTS)):
        command = [client, "create", "--yes", "--quiet", "--no-deps", "--prefix", str(prefix)]
        command += ["--override-channels", "--channel", "conda-forge"]
        command += [f"spacy-model-{_NAME}={_VERSION}"]
        try:
            subprocess.run(command, capture_output=True, check=True, timeout=_CONDA_SECONDS)
            return
        except (OSError, subprocess.SubprocessError):
            shutil.rmtree(prefix, ignore_errors=True)


if __name__ == "__main__":
    try:
        print(f"spaCy pipeline: {pipeline_name()}")
    except DisqError as problem:
        print(problem, file=sys.stderr)
        sys.exit(2)
