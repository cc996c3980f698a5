"""How busy a whole `disq probe` keeps a stand-in GPU or a server: `python -m benchmarks.busy`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.corpora import GUM_PAIRS

RATE, BATCH_SECONDS, BATCH_QUESTIONS = 600, 0.03, 512
REQUEST_SECONDS, AT_ONCE = 0.5, 64
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
# A forward pass is this many kernels, at each of which torch lets go of the interpreter.
_KERNELS = 1000


def write_pairs(path: Path, count: int) -> None:
    """GUM's, in new combinations, so that no question comes twice."""
    from disq_core.corpus.records import pair_record
    from disq_core.notebook.asking import read_pairs

    real = read_pairs(GUM_PAIRS)
    with path.open("w", encoding="utf-8") as out:
        for n in range(count):
            second = real[(n + n // len(real)) % len(real)].sentence2
            row = {"id": str(n), "sentence2": second, "sense": "Contingency.Cause.Reason"}
            pair = replace(real[n % len(real)], **row)  # type: ignore[arg-type]
            print(json.dumps(pair_record(pair)), file=out)


def probe_stand_in(arguments: list[str]) -> None:
    """`disq` itself, with a real tokenizer and real trees, and a GPU that only takes time."""
    import torch

    from disq_cli.main import main as disq
    from disq_core.models.contract import ModelInfo
    from disq_core.models.families.local import LocalModel
    from disq_core.models.files import locate
    from disq_core.models.generative import GenerativeModel
    from disq_core.models.runtime.batching import Batcher
    from disq_core.models.runtime.pretrained import load_tokenizer
    from disq_core.models.runtime.trees import pack
    from disq_workflows.jobs import probing

    spells, kernel, batcher = [], torch.zeros(1), Batcher(BATCH_QUESTIONS)

    def forward(batch: list[Sequence[int]]) -> list[list[float]]:
        share, began = len(batch) / BATCH_QUESTIONS, time.time()
        seconds = BATCH_SECONDS + share * (BATCH_QUESTIONS / RATE - BATCH_SECONDS)
        for _ in range(_KERNELS):
            kernel.add_(1)
        time.sleep(max(0, began + seconds - time.time()))
        spells.append((began, began + seconds))
        return [[-1.0, -2.0]] * len(batch)

    class Waiting:
        def longest(self, written: int) -> int:
            return 8192

        def read(self, prompts: Sequence[Sequence[int]], reading: Any) -> list[list[float]]:
            pack(prompts, limit=4096, break_even=6 * 4096)
            return batcher.run(prompts, lambda _: 1, forward)

    engine: Any = Waiting()
    info = ModelInfo(name="stand-in", family="causal", revision="0", dtype="none", device="cuda")
    (source := locate(TOKENIZER)).download(None, weights=False)
    model = GenerativeModel(LocalModel(engine, load_tokenizer(source), [], info))
    probing.load_model = lambda *_, **__: model
    sys.argv[1:] = arguments
    try:
        disq()
    finally:
        print(json.dumps(spells), file=sys.stderr)


def measure(
    title: str, pairs: int, command: list[str], spells: Any, lanes: int, rate: float
) -> None:
    """`spells(stderr)` gives the start and the end of each piece of the model's work."""
    with tempfile.TemporaryDirectory() as folder:
        write_pairs(file := Path(folder, "pairs.jsonl"), pairs)
        how: dict[str, Any] = {"check": True, "capture_output": True, "text": True}
        how["env"] = os.environ | {"DISQ_DB": f"{folder}/d.db", "DISQ_API_CONCURRENCY": str(lanes)}
        subprocess.run([sys.executable, "-m", "disq_cli", "import", file, "--name", "d"], **how)
        began, asked = time.time(), ["probe", "d", "--probe", "true-false", "--model", "stand-in"]
        ran = subprocess.run(
            [sys.executable, "-m", command[0], *asked, *command[1:], "--json"], **how
        )
        whole = time.time() - began
    work, questions = spells(ran.stderr), json.loads(ran.stdout)["questions"]
    busy, span = sum(end - start for start, end in work) / lanes, work[-1][1] - work[0][0]
    first = work[0][0] - began
    print(f"{title}: {questions:,} questions in {whole:.0f} s, from second {first:.0f}")
    print(f"  busy {busy / whole:.1%} of the whole command, {busy / span:.1%} once it has begun")
    print(f"  {questions / whole:.0f} questions/s, {questions / whole / rate:.1%} of its full rate")


def main() -> None:
    from tests.chat_servers import completion, fake_server

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300, help="the model's work in each run")
    seconds = parser.parse_args().seconds

    def logged(stderr: str) -> Any:
        return json.loads(stderr.splitlines()[-1])

    measure("a stand-in GPU", seconds * RATE // 12, ["benchmarks.busy"], logged, 1, RATE)
    served, rate = [], AT_ONCE / REQUEST_SECONDS

    def slowly(request: Any) -> None:
        began = time.time()
        time.sleep(REQUEST_SECONDS)
        served.append((began, began + REQUEST_SECONDS))
        request.send(completion("Yes", {"Yes": 0.6, "No": 0.2}))

    with fake_server(keep_alive=True) as server:
        server.usual, command = slowly, ["disq_cli", "--endpoint", server.url]
        measure("a server", int(seconds * rate / 12), command, lambda _: served[1:], AT_ONCE, rate)


if __name__ == "__main__":
    probe_stand_in(sys.argv[1:]) if sys.argv[1:2] == ["probe"] else main()
