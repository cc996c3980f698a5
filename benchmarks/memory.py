"""Peak memory of `disq probe` and of the run's export, on 100 pairs and on 1,000.

The pairs are GUM's, repeated as needed. With no `--model`, a two-layer Llama with random weights
answers through the causal path: it is quick, and too small to hide any growth behind its weights.
For the same reason the small parser finds the events, unless `DISQ_SPACY` names another.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.corpora import GUM_PAIRS
from disq_core.english import QUICK
from disq_core.probes.true_false.senses import SENSE_TESTS

SIZES = (100, 1000)
# In a process of its own, as a child's peak starts from its parent's.
SMALL_LLAMA = """import sys, torch, transformers as t
tokenizer = t.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
torch.manual_seed(0)
shape = dict(hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=2)
t.LlamaForCausalLM(t.LlamaConfig(vocab_size=len(tokenizer), **shape)).save_pretrained(sys.argv[1])
tokenizer.save_pretrained(sys.argv[1])"""


def peak_megabytes(database: Path, *args: object) -> float:
    command = [sys.executable, "-m", "disq_cli", *map(str, args), "--db", str(database)]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--probe", choices=("open", "true-false"), default="true-false")
    args = parser.parse_args()
    os.environ.setdefault("DISQ_SPACY", QUICK)
    rows = map(json.loads, GUM_PAIRS.read_text(encoding="utf-8").splitlines())
    tested = [row for row in rows if row.get("sense") in SENSE_TESTS]
    # The longest pair sets the size of a batch, so both runs start with it.
    tested.insert(0, max(tested, key=lambda row: len(row["sentence1"] + row["sentence2"])))
    peaks: dict[str, list[float]] = {"probe": [], "export": []}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = args.model or folder / "model"
        if not args.model:
            subprocess.run([sys.executable, "-c", SMALL_LLAMA, str(model)], check=True)
        for size in SIZES:
            database, file = folder / f"{size}.db", folder / f"{size}.jsonl"
            pairs = enumerate(islice(cycle(tested), size))
            file.write_text("\n".join(json.dumps(row | {"id": str(n)}) for n, row in pairs))
            peak_megabytes(database, "import", file, "--name", "d")
            probe = ("probe", "d", "--probe", args.probe, "--model", model)
            peaks["probe"].append(peak_megabytes(database, *probe))
            export = ("export", "run", 1, "--to", folder / f"{size}-run.jsonl")
            peaks["export"].append(peak_megabytes(database, *export))
    for command, (few, many) in peaks.items():
        print(
            f"disq {command}: {few:,.0f} MB on {SIZES[0]} pairs, {many:,.0f} MB on {SIZES[1]:,}: "
            f"{many / few:.2f}×"
        )


if __name__ == "__main__":
    main()
