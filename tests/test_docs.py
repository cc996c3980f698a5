import re
from importlib.util import find_spec

from scripts import commands
from tests.conftest import ROOT

DOCS = ROOT / "docs"
PAGES = (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md")))
PRODUCT = ("db", "disq", "disq_cli", "disq_core", "disq_workflows", "pages")


def sources(*folders):
    return "".join(path.read_text() for top in folders for path in (ROOT / top).rglob("*.py"))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            yield page, (page.parent / target).resolve() if target else page, anchor


def test_the_reference_of_the_commands_is_up_to_date():
    is_current = commands.PAGE.read_text() == commands.reference()
    assert is_current, "Run `python -m scripts.commands`."


def test_every_setting_is_documented():
    documented = (DOCS / "reference/scripting.md").read_text()
    names = set(re.findall(r'"(DISQ_\w+)"', sources(*PRODUCT)))
    assert names == set(re.findall(r"^\| `(DISQ_\w+)`", documented, re.MULTILINE))


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
        for page, target, anchor in links()
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken, "\n".join(broken)


def test_every_page_and_picture_is_linked_from_another_page():
    linked = {target for page, target, _ in links() if target != page}
    assert {path.resolve() for path in DOCS.rglob("*.*")} - linked == set()


def test_the_files_that_the_docs_name_exist():
    for page in PAGES:
        for name in re.findall(r"`(\w+/[\w/]+\.(?:py|js))`", page.read_text()):
            assert (ROOT / name).exists() or (ROOT / "disq_core" / name).exists(), name
        for name in re.findall(r"python -m ((?:benchmarks|scripts)\.[a-z_]+)", page.read_text()):
            assert find_spec(name), name


def test_the_pages_that_the_source_names_exist():
    named = re.findall(r"docs/[\w/-]+\.md", sources(*PRODUCT, "benchmarks", "scripts"))
    assert named and [name for name in named if not (ROOT / name).exists()] == []
