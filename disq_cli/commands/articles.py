"""types, split"""

from argparse import Namespace

from db.workflows.data.articles import dataset_material, fix_split
from db.workflows.data.datasets import find_dataset
from disq_cli.console import Output, one_file, owner, tables_text
from disq_core.corpus.formats.articles import is_numbered, read_article
from disq_core.dcqa.profile import type_profile
from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.report.plain import plain


def types(args: Namespace) -> Output:
    user = owner(args)
    material = dataset_material(user, find_dataset(user, args.dataset))
    if not material.questions:
        raise DisqError(f"{material.name} has articles, but no questions.")
    profile = type_profile(material.questions, args.classifier)
    record = {"classifier": args.classifier, "types": plain(profile.shares)}
    return Output(record, tables_text([profile.table]))


def split(args: Namespace) -> Output:
    user, content = owner(args), Content(one_file(args.file))
    text = "\n".join(read_article(content).sentences) if is_numbered(content) else content.text
    dataset = fix_split(user, find_dataset(user, args.dataset), args.article, text)
    return Output({"name": dataset.title}, f"The corrected dataset is {dataset.title}.")
