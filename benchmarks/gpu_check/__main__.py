"""The CUDA tests, and the fast path against its rivals, on random weights: `make gpu-check`."""

import argparse
import faulthandler
import os
import sys

LIMIT_SECONDS = 470
# The larger shape is taken if a GPU has room for its weights, and half as much again.
_LARGE_WEIGHTS = 8e9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="only try the steps out, on the CPU")
    tiny = parser.parse_args().tiny
    device = "cpu" if tiny else "cuda"
    # At the limit it fails, and shows where it was.
    faulthandler.dump_traceback_later(LIMIT_SECONDS, exit=True)
    os.environ.update(HF_HUB_OFFLINE="1", DISQ_TEST_DEVICE=device)
    # So that an import of these fails here as it would on a machine that lacks them.
    sys.modules.update(dict.fromkeys(["spacy", "streamlit"]))  # type: ignore[arg-type]

    import pytest
    import torch

    from disq_core.models.runtime.devices import choose_dtype, gpu_fault

    if not tiny and not torch.cuda.is_available():
        sys.exit(gpu_fault() or "There is no GPU here. ARGS=--tiny tries the steps on the CPU.")
    alone = ["--noconftest", "-o", "addopts=", "-p", "no:faulthandler", "--import-mode=importlib"]
    failed = pytest.main(["tests/gpu", "-q", *alone])

    from benchmarks import fast_path

    if tiny:
        shape, pairs = "tiny", 2
    else:
        torch.cuda.empty_cache()
        needed = 1.5 * _LARGE_WEIGHTS * choose_dtype(device).itemsize
        shape, pairs = "8b" if needed <= torch.cuda.mem_get_info()[0] else "1b", 64
    fast_path.main(["--random-weights", shape, "--device", device, "--limit", str(pairs)])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
