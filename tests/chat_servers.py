"""OpenAI-compatible servers on loopback: llama.cpp, and a fake that fails to order."""

import json
import math
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import gguf
import httpx
import pytest
from safetensors.torch import load_file

from disq_core.models.sources import locate
from tests.servers import free_port


def completion(text="Yes", likeliest=None, **choice):
    if likeliest:
        listed = [{"token": token, "logprob": math.log(p)} for token, p in likeliest.items()]
        choice["logprobs"] = {"content": [{"token": text.split()[0], "top_logprobs": listed}]}
    return {"choices": [{"message": {"content": text}, "finish_reason": "stop", **choice}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.request_json = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.prompt, self.at = self.request_json["messages"][0]["content"], time.monotonic()
        self.server.requests.append(self)
        with suppress(OSError):
            (self.server.script.pop(0) if self.server.script else self.server.usual)(self)

    def send(self, body, status=200, headers=None, cut=False):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if cut else data)

    def log_message(self, *_):
        pass


@contextmanager
def fake_server():
    """Each request goes to the next function of its `script`, and after those to `usual`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.script = [], []
        server.usual = lambda request: request.send(completion("Yes", {"Yes": 0.6, "No": 0.2}))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def llama_server(name, folder, key):
    """Yields the URL of llama.cpp serving the SmolLM2 model `name` in float32."""
    program = shutil.which("llama-server") or Path(sys.prefix, "llama.cpp/bin/llama-server")
    if not Path(program).exists():
        pytest.skip("llama-server is not installed: `make test` fetches it with a conda client")
    weights, log, port = folder / "model.gguf", folder / "log", free_port()
    _write_gguf(name, weights)
    options = f"--host 127.0.0.1 --port {port} --api-key {key} -c 1024 -np 2 -t 1 --jinja"
    with log.open("w") as output:
        process = subprocess.Popen(
            [program, "-m", weights, *options.split()], stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + 120
        while not _healthy(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()
        weights.unlink()


def _healthy(port):
    with suppress(httpx.HTTPError):
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False


def _write_gguf(name, path):
    source = locate(name)
    source.download(None)
    config, writer = source.config, gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((source.folder / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    kinds = (gguf.TokenType.NORMAL, gguf.TokenType.CONTROL)
    writer.add_token_types([kinds[n in special] for n in range(len(vocabulary))])
    gguf.SpecialVocab(source.folder, load_merges=True).add_to_gguf(writer, quiet=True)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for key, tensor in load_file(source.folder / "model.safetensors").items():
        if key.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring rows, and `transformers` rows half a head apart.
            tensor = tensor.unflatten(0, (-1, 2, half_head)).transpose(1, 2).flatten(0, 2)
        writer.add_tensor(names.get_name(key, [".weight"]), tensor.float().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
