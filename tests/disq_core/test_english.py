import hashlib
import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from disq_core import english
from disq_core.errors import DisqError


def load():
    return english._load.__wrapped__("en_core_web_sm")


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    """No installed pipeline, no conda client, and spaCy's wheel at tmp_path/wheel.zip if at all."""
    folder = english.pipeline().path
    monkeypatch.delenv("DISQ_SPACY", raising=False)
    monkeypatch.setenv("DISQ_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(english, "find_spec", lambda _: None)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(english, "_WHEEL", f"http://127.0.0.1:{server.server_port}/wheel.zip")
        yield folder
        server.shutdown()


def test_sentences_end_at_full_stops_and_blank_lines():
    text = "A headline\r\n\r\nDr. Smith left\nat noon.  She was late."
    assert english.split_sentences(text) == [
        "A headline",
        "Dr. Smith left at noon.",
        "She was late.",
    ]


def test_the_pipeline_is_fetched_from_the_wheel_once_if_it_is_whole(
    bare_machine, tmp_path, monkeypatch
):
    shutil.copytree(bare_machine, tmp_path / "wheel" / "en_core_web_sm" / "en_core_web_sm-3.8.0")
    shutil.make_archive(tmp_path / "wheel", "zip", tmp_path / "wheel")
    with pytest.raises(DisqError, match="could supply it"):
        load()
    digest = hashlib.sha256((tmp_path / "wheel.zip").read_bytes()).hexdigest()
    monkeypatch.setitem(english._WHEEL_SHA256, "en_core_web_sm", digest)
    assert load().path.parent == tmp_path / "cache"
    (tmp_path / "wheel.zip").unlink()
    assert load().path.parent == tmp_path / "cache"


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in conda client is a script")
def test_without_the_wheel_a_conda_client_fetches_it(bare_machine, tmp_path):
    client = tmp_path / "conda"
    client.write_text(
        f"#!{sys.executable}\nimport shutil, sys\n"
        "prefix = sys.argv[sys.argv.index('--prefix') + 1]\n"
        f"shutil.copytree({str(bare_machine)!r}, prefix + '/site-packages/en_core_web_sm-3.8.0')\n"
    )
    client.chmod(0o755)
    assert load().path.parent == tmp_path / "cache"


def test_with_no_source_the_error_says_what_to_install(bare_machine):
    with pytest.raises(DisqError, match="python -m spacy download en_core_web_sm"):
        load()


def test_a_named_pipeline_that_is_absent_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("DISQ_SPACY", str(tmp_path / "absent"))
    with pytest.raises(DisqError, match="Set DISQ_SPACY"):
        english.event_parser()


def test_only_events_need_the_large_pipeline_and_the_small_one_can_be_chosen(
    default_parser, monkeypatch
):
    assert english.pipeline_name() == "en_core_web_trf 3.8.0"
    assert english.pipeline().meta["name"] == "core_web_sm"
    large = english.parse_sentences(["It rained."])["It rained."]
    monkeypatch.setenv("DISQ_SPACY", "en_core_web_sm")
    assert english.pipeline_name() == "en_core_web_sm 3.8.0"
    assert english.parse_sentences(["It rained."])["It rained."] is not large


def test_only_recent_sentences_are_not_parsed_again(monkeypatch):
    monkeypatch.setattr(english, "_PARSES_KEPT", 2)
    first = english.parse_sentences(["We ran far away.", "He sat.", "Go."])
    assert [parse.text for parse in first.values()] == ["We ran far away.", "He sat.", "Go."]
    again = english.parse_sentences(first)
    assert [again[text] is first[text] for text in first] == [False, True, True]
