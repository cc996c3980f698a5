"""Whether an import's time and memory grow faster than its file.

Each size is one `disq import` in a process of its own. An import of one pair is the baseline, whose
time and memory are taken off.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from disq_core.corpus.sample import sample_pairs

SIZES = (10_000, 100_000)


def write_pairs(path: Path, size: int) -> None:
    pairs = sample_pairs().pairs
    with path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(["id", "sentence1", "sentence2", "sense", "doc"])
        for number in range(size):
            pair = pairs[number % len(pairs)]
            writer.writerow([number, pair.sentence1, pair.sentence2, pair.sense, number // 40])


def measure(folder: Path, size: int, name: str) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in MB (Linux counts it in KB)."""
    write_pairs(file := folder / "pairs.csv", size)
    command = [sys.executable, "-m", "disq_cli", "import", str(file), "--name", name]
    began = time.perf_counter()
    process = subprocess.Popen([*command, "--db", str(folder / "disq.db")], stdout=subprocess.PIPE)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        measure(Path(name), 1, "makes the tables")
        base, small, large = (measure(Path(name), size, str(size)) for size in (1, *SIZES))
    for size, (seconds, megabytes) in zip((1, *SIZES), (base, small, large), strict=True):
        print(f"{size:>7,} pairs: {seconds:.1f} s, {megabytes:.0f} MB")
    time_ratio, memory_ratio = ((large[n] - base[n]) / (small[n] - base[n]) for n in (0, 1))
    print(f"10× the pairs: {time_ratio:.1f}× the time, {memory_ratio:.1f}× the memory")


if __name__ == "__main__":
    main()
