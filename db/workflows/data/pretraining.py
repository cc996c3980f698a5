"""Building datasets to pretrain an answer finder on."""

from collections.abc import Sequence

from db.store.datasets import Dataset
from db.workflows.access import User
from db.workflows.data.articles import named_material
from db.workflows.data.datasets import check_new_name, import_corpus
from disq_core.dcqa.finder.pretraining.chains import read_chains
from disq_core.dcqa.finder.pretraining.eli5 import read_explained
from disq_core.dcqa.finder.pretraining.from_eli5 import build_from_eli5
from disq_core.dcqa.finder.pretraining.from_squad import build_from_squad
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.models.contract import Progress


def build_squad(
    user: User, source: str, name: str, chain_files: Sequence[SourceFile], seed: int
) -> Dataset:
    check_new_name(user, name)
    material = named_material(user, source)
    chains = read_chains(chain_files, material.articles) if chain_files else None
    return import_corpus(user, name, build_from_squad(material, chains, seed))


def build_eli5(
    user: User,
    files: Sequence[SourceFile],
    passages: str,
    name: str,
    *,
    encoder: str,
    above: float,
    length: int,
    seed: int,
    device: str | None = None,
    on_download: Progress | None = None,
) -> Dataset:
    """`passages` names a dataset with articles."""
    check_new_name(user, name)
    explained, articles = read_explained(files), named_material(user, passages).articles
    if not articles:
        raise DisqError(f"{passages} has no articles to search. Import some as plain text.")

    def cosines(texts: Sequence[str], others: Sequence[str]) -> list[float]:
        from disq_core.dcqa.finder.models.embedding import SentenceEncoder

        return SentenceEncoder(encoder, device, on_download).cosines(texts, others)

    corpus = build_from_eli5(explained, articles, cosines, above=above, length=length, seed=seed)
    return import_corpus(user, name, corpus)
