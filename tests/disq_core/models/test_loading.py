import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from huggingface_hub import constants
from transformers import BertConfig, BertForQuestionAnswering, BertModel, BertTokenizer

from disq_core.errors import DisqError
from disq_core.models.contract import Query
from disq_core.models.loading import load_model

COMMIT = "c0ffee" + "0" * 34
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "it", "rained", "why"]


def save_model(folder, kind=BertForQuestionAnswering):
    config = BertConfig(
        vocab_size=len(WORDS), hidden_size=8, num_hidden_layers=1, num_attention_heads=1
    )
    kind(config).save_pretrained(folder)
    BertTokenizer(vocab={word: n for n, word in enumerate(WORDS)}).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub on loopback with one model, lab/tiny, and an empty cache."""
    save_model(tmp_path / "served")
    files = {path.name: path.read_bytes() for path in (tmp_path / "served").iterdir()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def do_HEAD(self):
            status, body, error = 200, b"", ""
            if "lab/gated" in self.path:
                status, error = 403, "GatedRepo"
            elif "lab/tiny" not in self.path:
                status, error = 404, "RepoNotFound"
            elif self.path.startswith("/api/"):
                siblings = [{"rfilename": name, "size": len(data)} for name, data in files.items()]
                body = json.dumps({"id": "lab/tiny", "sha": COMMIT, "siblings": siblings}).encode()
            else:
                body = files[self.path.rpartition("/")[2]]
            self.send_response(status)
            self.send_header("X-Error-Code", error)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    server.files = files
    yield server
    server.shutdown()
    server.server_close()


def test_a_download_reports_its_bytes_and_prints_nothing(hub, capfd):
    capfd.readouterr()
    reports = []
    model = load_model("lab/tiny", on_progress=lambda *report: reports.append(report))
    size = sum(len(data) for name, data in hub.files.items() if name != "config.json")
    assert reports[-1] == (size, size)
    assert model.info.revision == COMMIT
    assert capfd.readouterr() == ("", "")


def test_the_records_of_a_models_training_are_not_downloaded(hub, tmp_path):
    hub.files |= {"all_results.json": b"{}", "trainer_state.json": b"{}"}
    load_model("lab/tiny")
    fetched = {path.name for path in tmp_path.glob(f"cache/*/snapshots/{COMMIT}/*")}
    assert set(hub.files) - fetched == {"all_results.json", "trainer_state.json"}


def test_an_exception_from_the_progress_report_ends_the_load(hub):
    def cancel(*_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        load_model("lab/tiny", on_progress=cancel)


def test_without_a_network_only_a_cached_model_loads(hub):
    load_model("lab/tiny")
    hub.shutdown()
    hub.server_close()
    assert load_model("lab/tiny").info.revision == COMMIT
    assert load_model("lab/tiny", revision=COMMIT).info.revision == COMMIT
    with pytest.raises(DisqError, match="not on this machine"):
        load_model("lab/other")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lab/typo", "no folder or Hugging Face model named 'lab/typo'"),
        ("lab/gated", "is gated"),
        ("./no/such/folder", "neither a folder nor"),
        ("", "neither a folder nor"),
    ],
)
def test_a_name_that_cannot_be_loaded_gets_a_plain_message(hub, name, message):
    with pytest.raises(DisqError, match=message):
        load_model(name)


def test_a_folder_is_known_by_its_weights(tmp_path):
    model = load_model(save_model(tmp_path))
    query = Query(question="Why?", sentence1="It.", sentence2="Rained.", answer_side=2)
    assert model.answer([query])[0].text.startswith("Rained")
    assert load_model(str(tmp_path), revision=model.info.revision).info == model.info
    with pytest.raises(DisqError, match="have changed"):
        load_model(save_model(tmp_path), revision=model.info.revision)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(DisqError, match="holds no model"):
        load_model(str(tmp_path))


def test_a_model_with_no_trained_head_is_refused_whatever_its_config_says(tmp_path):
    with pytest.raises(DisqError, match="no question-answering head"):
        load_model(save_model(tmp_path, BertModel))
    config = tmp_path / "config.json"
    config.write_text(config.read_text().replace("BertModel", "BertForQuestionAnswering"))
    with pytest.raises(DisqError, match="no trained weights for qa_outputs"):
        load_model(str(tmp_path))


def test_damaged_weights_are_refused(tmp_path):
    save_model(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(DisqError, match="cannot be loaded"):
        load_model(str(tmp_path))


def test_a_folder_with_no_tokenizer_is_refused(tmp_path):
    save_model(tmp_path)
    for path in tmp_path.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(DisqError, match="tokenizer"):
        load_model(str(tmp_path))


def test_a_model_too_big_for_memory_is_refused_before_its_weights_are_downloaded(hub, tmp_path):
    config = json.loads(hub.files["config.json"])
    config["vocab_size"] = psutil.virtual_memory().total
    hub.files["config.json"] = json.dumps(config).encode()
    with pytest.raises(DisqError, match=r"needs [\d.]+ GB of memory, and cpu has"):
        load_model("lab/tiny", device="cpu")
    assert not list((tmp_path / "cache").rglob("*.safetensors"))


def test_a_models_own_code_is_never_run(tmp_path):
    save_model(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | own))
    with pytest.raises(DisqError, match="needs code of its own"):
        load_model(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_an_absent_device_is_refused_by_name():
    with pytest.raises(DisqError, match=r"no device 'cuda:99'.*cpu"):
        load_model("lab/tiny", device="cuda:99")


@pytest.mark.usefixtures("programs")
def test_importing_the_probe_loads_neither_torch_nor_spacy(pytestconfig):
    code = (
        "import sys, disq_core.models.loading, disq_core.probes.open.asking;"
        "print([name for name in ('torch', 'spacy', 'transformers') if name in sys.modules])"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath)
    assert output.strip() == b"[]"
