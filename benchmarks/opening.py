"""How long a stored matrix and a typed pair's take to open, and `disq --help` to answer.

The run is roberta-base's on the sample, with its stored results repeated to make it large.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.made_up.runs import store_large_runs
from benchmarks.made_up.studies import fresh_owner
from disq_core.models.loading import MASKED_MODEL
from tests.servers import Server, launch_chromium

# From the key event to the first frame in which the heatmap's labels are the next pair's, and to
# the one in which its cell's answers stand beside it.
NEXT_MATRIX = """async () => {
  const labels = () => document.querySelector(".disq-heatmap")?.textContent;
  const before = labels(), began = performance.now();
  const key = { key: "ArrowRight", code: "ArrowRight", keyCode: 39, which: 39, bubbles: true, cancelable: true };
  for (const type of ["keydown", "keyup"]) document.body.dispatchEvent(new KeyboardEvent(type, key));
  while (!labels() || labels() === before) await new Promise(requestAnimationFrame);
  await new Promise((done) => setTimeout(done));
  const shown = performance.now() - began;
  while (document.querySelector(".disq-heatmap[aria-busy=true]")) await new Promise(requestAnimationFrame);
  return [shown, performance.now() - began];
}"""  # noqa: E501


def milliseconds(action: Callable[[], object], times: int) -> float:
    found = []
    for _ in range(times):
        began = time.perf_counter()
        action()
        found.append(1000 * (time.perf_counter() - began))
    return median(found)


def typed_pair_seconds(page: Page, number: int) -> float:
    page.get_by_role("button", name="Type a pair").click()
    page.get_by_label("Sentence 1").fill(f"The town closed bridge {number} and rerouted the buses.")
    page.get_by_label("Sentence 2").fill(f"The river had risen by {number} metres overnight.")
    page.get_by_label("Sentence 2").blur()
    page.wait_for_timeout(700)
    began = time.perf_counter()
    page.get_by_role("button", name="Probe", exact=True).click()
    page.wait_for_selector(f".disq-heatmap th:has-text('bridge {number}')", timeout=120_000)
    return time.perf_counter() - began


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
        store_large_runs(owner, (MASKED_MODEL,), size)
        with Server(owner.database.location, "--no-worker") as server:
            page = launch_chromium(playwright).new_page()
            page.goto(server.owner_link)
            page.wait_for_selector(".disq-heatmap th")
            steps = []
            for _ in range(20):
                page.wait_for_timeout(500)
                steps.append(page.evaluate(NEXT_MATRIX))

            def load(path: str, selector: str) -> float:
                return milliseconds(
                    lambda: (page.goto(server.url + path), page.wait_for_selector(selector)), 7
                )

            whole, empty = (
                load("/?pair=5", ".disq-heatmap th"),
                load("/agreement", "h1"),
            )
        with Server(owner.database.location) as server:
            page.goto(server.owner_link)
            typed = [typed_pair_seconds(page, number) for number in range(6)]
    # The first of them waits for the model and the parser to load.
    print(f"A typed pair's matrix: median {median(typed[1:]):.2f} s")
    shown, answered = map(median, zip(*steps, strict=True))
    print(f"Next of {size:,} matrices: median {shown:.0f} ms, and its answers {answered:.0f} ms")
    print(f"Loading the app anew at a matrix: {whole:.0f} ms, {whole / empty:.1f}× an empty page")


if __name__ == "__main__":
    main()
