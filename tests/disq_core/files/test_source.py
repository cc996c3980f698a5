import subprocess
import sys

import pytest

from disq_core.errors import DisqError
from disq_core.files import limits
from disq_core.files.source import load_files

TABLE = "s1,s2\nA,B\n"


def test_folders_are_walked_in_order_without_clutter(tmp_path):
    for name in ("b.txt", "a/z.txt", ".git/config", "a/.DS_Store", "~$open.xlsx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    files = load_files([tmp_path, tmp_path / "b.txt"])
    assert [file.data for file in files] == [b"a/z.txt", b"b.txt"]


def test_a_missing_file_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(DisqError, match=r"gone\.csv: there is no such file"):
        load_files([tmp_path / "gone.csv"])
    with pytest.raises(DisqError, match="holds no files"):
        load_files([tmp_path])


def test_several_files_make_one_corpus(read, zipped):
    corpus = read({"a.csv": TABLE, "more.zip": zipped({"b.json": '[{"s1": "C", "s2": "D"}]'})})
    assert (corpus.format, [pair.id for pair in corpus.pairs]) == ("csv+json", ["a-1", "b-1"])


def test_zips_past_the_limits_are_refused(read, zipped, monkeypatch):
    nested = TABLE
    for _ in range(4):
        nested = zipped({"inner": nested})
    with pytest.raises(DisqError, match="nested over 3 deep"):
        read(nested)
    with pytest.raises(DisqError, match="damaged"):
        read(nested[:-30])
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(DisqError, match="unpacked, it is over the limit"):
        read(zipped({"big": "a" * 1001}))


def test_an_unknown_format_lists_the_known_ones(read):
    with pytest.raises(DisqError, match=r"no format 'xml'.*pdtb"):
        read(TABLE, format="xml")


@pytest.mark.usefixtures("programs")
def test_importing_the_readers_loads_nothing_heavy(request):
    code = (
        "import sys, disq_core.corpus.sample, disq_core.corpus.records;"
        "assert not {'spacy', 'torch', 'pandas', 'openpyxl'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=request.config.rootpath)
