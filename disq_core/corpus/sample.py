"""The small model-written corpus that ships with the package."""

from pathlib import Path

from disq_core.corpus.corpus import Corpus, ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.files.source import load_files

_FOLDER = Path(__file__).with_name("sample_data")


def sample_pairs() -> Corpus:
    return read_corpus(load_files([_FOLDER / "pairs.jsonl"]), ReadOptions())


def sample_questions() -> Corpus:
    articles = load_files([_FOLDER / "articles"])
    return read_corpus(load_files([_FOLDER / "questions.json"]), ReadOptions(articles=articles))
