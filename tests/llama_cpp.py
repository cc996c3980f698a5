"""llama.cpp on loopback, serving a real model."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
import pytest
from safetensors.torch import load_file

from disq_core.models.files import locate
from tests.servers import free_port


@contextmanager
def llama_server(name, folder, key):
    """Yields the URL of llama.cpp serving `name`, a Llama with a byte-level tokenizer."""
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
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])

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
