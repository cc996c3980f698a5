"""What import-linter cannot check of the layout in docs/development.md."""

import ast
from collections import Counter

from tests.conftest import ROOT

PRODUCT = ("db", "disq", "disq_cli", "disq_core", "disq_workflows", "pages")


def modules(*tops):
    return [path for top in tops for path in (ROOT / top).rglob("*.py")]


def test_no_folder_holds_more_than_16_modules():
    sizes = Counter(
        path.parent
        for path in modules(*PRODUCT, "benchmarks", "tests")
        if path.stem not in ("__init__", "conftest")
    )
    assert [folder for folder, size in sizes.items() if size > 16] == []


def test_a_public_class_name_means_one_thing():
    tops = (node for path in modules(*PRODUCT) for node in ast.parse(path.read_text()).body)
    names = Counter(node.name for node in tops if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


def test_the_map_names_every_package_of_the_core():
    manual = (ROOT / "docs/development.md").read_text()
    folders = {path.parent.name for path in (ROOT / "disq_core").rglob("__init__.py")}
    assert [name for name in folders if f"{name}/" not in manual] == []
