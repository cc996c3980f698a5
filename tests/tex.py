"""LaTeX files, compiled as a paper would take them."""

import shutil
import subprocess

import pytest


def compiled(folder, *files):
    """The PDF's text, in one line, and pdfLaTeX's log. Only the packages they name are loaded."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("no pdflatex and pdftotext: run tests/install_programs.sh")
    packages = {own.decode().partition("\n")[0].removeprefix("% Needs ") for own in files}
    for number, own in enumerate(files):
        (folder / f"part{number}.tex").write_bytes(own)
    parts = [rf"\input{{part{number}}}" for number in range(len(files))]
    lines = [r"\documentclass{article}", *packages, r"\begin{document}", *parts, r"\end{document}"]
    (folder / "paper.tex").write_text("\n".join(lines))
    how = {"cwd": folder, "capture_output": True, "text": True, "errors": "replace"}
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], **how, check=False)
    assert done.returncode == 0, done.stdout[-3000:]
    for fault in ("Float too large", "multiply defined", "Overfull \\vbox"):
        assert fault not in done.stdout, done.stdout[-3000:]
    text = subprocess.run(["pdftotext", "-layout", "paper.pdf", "-"], **how, check=True).stdout
    return " ".join(text.split()), done.stdout
