"""Installed outside the checkout, the package serves the same app."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.conftest import ROOT
from tests.servers import Server


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def assert_themed_app(page):
    button = page.get_by_role("button", name="Try the sample")
    expect(button).to_have_css("background-color", "rgb(31, 99, 168)")
    expect(page.get_by_role("button", name="Deploy")).to_have_count(0)
    button.click()
    expect(page.get_by_text("of 24 pairs")).to_contain_text("running")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_serves_the_same_app(source, tmp_path, visit):
    copy, home = tmp_path / "copy", tmp_path / "env"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__")
    )
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", cwd=copy)
        (package,) = (copy / "dist").glob("*.whl")
    else:
        author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        for step in (("init",), ("add", "."), (*author, "commit", "-m", "Test")):
            run("git", *step, cwd=copy)
        package = f"git+{copy.as_uri()}"
    venv.create(home)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        home / "bin/python",
        "install",
        "--no-deps",
        package,
        cwd=tmp_path,
    )
    shutil.rmtree(copy)
    # The dependencies are borrowed; a path added this way does not bring the editable install.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = run(home / "bin/python", "-c", "import db; print(db.__file__)", cwd=tmp_path)
    assert Path(where.strip()).is_relative_to(home)
    with Server(tmp_path / "disq.db", command=[home / "bin/disq"], cwd=tmp_path) as server:
        assert_themed_app(visit(server.owner_link))
