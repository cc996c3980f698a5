"""Parsing and splitting English, and rough matching of its words.

spaCy's pipelines are found where they are installed, and else fetched once into the cache.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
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
    from spacy.tokens import Doc

ACCURATE, QUICK = "en_core_web_trf", "en_core_web_sm"
_VERSION = "3.8.0"
_WHEEL = (
    "https://github.com/explosion/spacy-models/releases/download/"
    "{release}/{release}-py3-none-any.whl"
)
_WHEEL_SHA256 = {
    ACCURATE: "272a31e9d8530d1e075351d30a462d7e80e31da23574f1b274e200f3fff35bf5",
    QUICK: "1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85",
}
_CONDA_CLIENTS = ("micromamba", "mamba", "conda")
_CONDA_SECONDS = 1800
# A batch is padded to its longest sentence.
_BATCH = 8
# Neighbouring pairs share a sentence, and a control is a sentence of another pair.
_PARSES_KEPT = 10_000
_PREFIXED = re.compile(r"(?:anti|co|de|mis|non|over|pre|re|semi|sub|un)-[a-z]+", re.IGNORECASE)
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|e|s)$")
_parsing = threading.Lock()


def pipeline() -> "Language":
    """The quick pipeline, used for everything except finding events, or that of `DISQ_SPACY`."""
    return _load(os.environ.get("DISQ_SPACY") or QUICK)


def event_parser() -> "Language":
    return _load_parser(os.environ.get("DISQ_SPACY") or ACCURATE)


def pipeline_name() -> str:
    """The event parser as a run records it, such as "en_core_web_trf 3.8.0"."""
    meta = event_parser().meta
    return f"{meta['lang']}_{meta['name']} {meta['version']}"


def parse_sentences(sentences: Iterable[str]) -> "dict[str, Doc]":
    """Parses them with the event parser. Recent parses are cached."""
    wanted = list(dict.fromkeys(sentences))
    if not wanted:
        return {}
    with _parsing:
        parser = event_parser()
        recent = _recent_parses(parser)
        new = sorted((sentence for sentence in wanted if sentence not in recent), key=len)
        for sentence, parse in zip(new, parser.pipe(new, batch_size=_BATCH), strict=True):
            # The transformer's states are a hundred times the size of the parse.
            parse.user_data.clear()
            parse.tensor = parse.tensor[:0].copy()
            recent[sentence] = parse
        parses = {sentence: recent.pop(sentence) for sentence in wanted}
        recent.update(parses)
        for oldest in list(recent)[:-_PARSES_KEPT]:
            del recent[oldest]
    return parses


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


def word_set(text: str) -> frozenset[str]:
    """An underscore stands for a space inside a phrase."""
    return frozenset(word.replace("_", " ") for word in text.split())


def stem(word: str) -> str:
    """Roughly, and with no parser: enough to match "closes" with "closed"."""
    return _ENDING.sub("", word)


@cache
def _recent_parses(parser: "Language") -> "dict[str, Doc]":
    return {}


@cache
def _load_parser(name: str) -> "Language":
    parser = _load(name, "ner")
    # The treebank has "re-elected" as one word, and the parse goes astray where it is three.
    parser.tokenizer.token_match = _PREFIXED.fullmatch  # type: ignore[union-attr]
    return parser


@cache
def _load(name: str, *unused_pipes: str) -> "Language":
    """`name` is an installed package, a folder, or one of the two that can be fetched."""
    # Importing spaCy imports torch, which takes seconds.
    import spacy

    source = _cached(name) if name in _WHEEL_SHA256 and not find_spec(name) else name
    try:
        english = spacy.load(source, exclude=unused_pipes)
    except (OSError, ValueError) as error:
        raise DisqError(
            f"spaCy cannot load the pipeline {str(source)!r}. Set DISQ_SPACY to an installed "
            f"English pipeline, its folder or {QUICK}, or unset it to use {ACCURATE}."
        ) from error
    if english.lang != "en" or not {"tagger", "parser", "lemmatizer"} <= set(english.pipe_names):
        raise DisqError(
            f"The spaCy pipeline {str(source)!r} is not an English one with a tagger, a parser "
            f"and a lemmatizer. Set DISQ_SPACY to one that is, or unset it to use {ACCURATE}."
        )
    return english


def _cached(name: str) -> Path:
    folder = cache_folder() / f"{name}-{_VERSION}"
    if not folder.is_dir():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / f"{folder.name}.lock"):
                if not folder.is_dir():
                    _fetch(name, folder)
        except OSError as error:
            raise DisqError(
                f"Cannot store spaCy's English pipeline in {folder.parent}: {error}. "
                "Set DISQ_CACHE to a folder that you can write to."
            ) from error
    return folder


def _fetch(name: str, folder: Path) -> None:
    """The pipeline is not on PyPI, and a cluster may reach conda-forge but not GitHub."""
    for download in (_download_wheel, _download_conda_package):
        # Beside its destination, so that one rename makes the whole pipeline appear.
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            scratch = Path(temporary)
            download(name, scratch)
            # Each source and client nests the folder differently.
            config = next(scratch.rglob(f"{folder.name}/config.cfg"), None)
            if config:
                # A copy, because a conda client may only have linked the files to its own cache.
                shutil.copytree(config.parent, scratch / "complete").rename(folder)
                return
    raise DisqError(
        f"spaCy's English pipeline {name} is not installed, and neither spaCy's releases nor "
        f"conda-forge could supply it. With a network, run `python -m spacy download {name}`; "
        "without one, copy the pipeline's folder here and set DISQ_SPACY to its path."
    )


def _download_wheel(name: str, scratch: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    address = _WHEEL.format(release=f"{name}-{_VERSION}")
    with suppress(OSError, ValueError):
        pooch.retrieve(address, _WHEEL_SHA256[name], path=scratch, processor=pooch.Unzip())


def _download_conda_package(name: str, scratch: Path) -> None:
    prefix = scratch / "conda"
    for client in filter(None, map(shutil.which, _CONDA_CLIENTS)):
        command = [client, "create", "--yes", "--quiet", "--no-deps", "--prefix", str(prefix)]
        command += ["--override-channels", "--channel", "conda-forge"]
        command += [f"spacy-model-{name}={_VERSION}"]
        try:
            subprocess.run(command, capture_output=True, check=True, timeout=_CONDA_SECONDS)
            return
        except (OSError, subprocess.SubprocessError):
            shutil.rmtree(prefix, ignore_errors=True)


if __name__ == "__main__":
    try:
        pipeline()
        print(f"spaCy pipeline: {pipeline_name()}")
    except DisqError as problem:
        print(problem, file=sys.stderr)
        sys.exit(2)
