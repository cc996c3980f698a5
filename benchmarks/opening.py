"""How long a stored matrix takes to open, and `disq --help` to answer.

The run is tinyroberta's on the sample, with its stored results repeated to make it large.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.made_up.runs import store_large_runs
from benchmarks.made_up.studies import fresh_owner
from disq_core.models.loading import QA_MODEL
from tests.servers import Server, launch_chromium

# From the key event to the first frame in which the heatmap's labels are the next pair's.
NEXT_MATRIX = """async () => {
  const labels = () => document.querySelector(".js-plotly-plot .infolayer")?.textContent;
  const before = labels(), began = performance.now();
  const key = { key: "ArrowRight", code: "ArrowRight", keyCode: 39, which: 39, bubbles: true };
  for (const type of ["keydown", "keyup"]) document.body.dispatchEvent(new KeyboardEvent(type, key));
  while (!labels() || labels() === before) await new Promise(requestAnimationFrame);
  return performance.now() - began;
}"""  # noqa: E501


def milliseconds(action: Callable[[], object], times: int) -> float:
    found = []
    for _ in range(times):
        began = time.perf_counter()
        action()
        found.append(1000 * (time.perf_counter() - began))
    return median(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=1000)
    size = parser.parse_args().pairs

    def python(*args: str) -> float:
        return milliseconds(lambda: subprocess.check_output([sys.executable, *args]), 15)

    ours, bare = python("-m", "disq_cli", "--help"), python("-c", "pass")
    print(f"disq --help: {ours:.0f} ms, {ours / bare:.1f}× an empty Python", flush=True)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        owner = fresh_owner(f"{folder}/disq.db")
        store_large_runs(owner, (QA_MODEL,), size)
        with Server(owner.database.location, "--no-worker") as server:
            page = launch_chromium(playwright).new_page()
            page.goto(server.owner_link)
            page.wait_for_selector(".js-plotly-plot .infolayer text")
            steps = []
            for _ in range(20):
                page.wait_for_timeout(500)
                steps.append(page.evaluate(NEXT_MATRIX))

            def load(path: str, selector: str) -> float:
                return milliseconds(
                    lambda: (page.goto(server.url + path), page.wait_for_selector(selector)), 7
                )

            whole, empty = (
                load("/?pair=5", ".js-plotly-plot .infolayer text"),
                load("/agreement", "h1"),
            )
    print(f"Next of {size:,} matrices: median {median(steps):.0f} ms, at most {max(steps):.0f} ms")
    print(f"Loading the app anew at a matrix: {whole:.0f} ms, {whole / empty:.1f}× an empty page")


if __name__ == "__main__":
    main()
