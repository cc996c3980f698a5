"""From a key press to the next item on screen, in Chromium, beside a bare Streamlit fragment.

The bare fragment runs with the app's own settings. Both are timed inside the page, from the key
event to the first frame after the question changed.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.made_up.studies import fresh_owner, large_study, token_for
from disq_core.corpus.sample import sample_pairs
from disq_core.models.loading import MASKED_MODEL
from disq_core.probes.spec import RunSpec
from disq_workflows.datasets import import_corpus
from disq_workflows.jobs.queue import start_run
from disq_workflows.records import Study
from disq_workflows.runs.listing import find_run, list_runs
from tests.servers import Server, free_port, launch_chromium

PRESSES = 40
RUNS = 20
# Each page presses its own key, so that ten of them run at once and none waits for this script.
DRIVE = """([presses, pause]) => { window.timings = (async () => {
  const question = () => document.querySelector(".question")?.textContent;
  const timings = [];
  for (let n = 0; n < presses + 3; n++) {
    await new Promise((go) => setTimeout(go, pause * (0.75 + Math.random() / 2)));
    const before = question(), began = performance.now();
    const changed = new Promise((done) => {
      const watch = new MutationObserver(() => {
        if (question() && question() !== before) { watch.disconnect(); requestAnimationFrame(done); }
      });
      watch.observe(document.body, { subtree: true, childList: true, characterData: true });
    });
    for (const type of ["keydown", "keyup"])
      document.body.dispatchEvent(new KeyboardEvent(type, { key: "1", code: "Digit1", keyCode: 49, which: 49, bubbles: true }));
    await changed;
    timings.push(performance.now() - began);
  }
  return timings.slice(3);
})(); }"""  # noqa: E501


@contextmanager
def bare_server() -> Iterator[str]:
    port, script = free_port(), Path(__file__).parent / "baselines/bare_fragment.py"
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    # From the project's root, it has the app's own settings.
    with subprocess.Popen(command, cwd=script.parents[2]) as process:
        try:
            time.sleep(5)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def timings(browser: Browser, urls: Sequence[str], pause_ms: int) -> list[float]:
    pages: list[Page] = [browser.new_context().new_page() for _ in urls]
    for page, url in zip(pages, urls, strict=True):
        page.goto(url)
        page.wait_for_selector(".question", timeout=120_000)
    for page in pages:
        page.evaluate(DRIVE, [PRESSES if len(pages) == 1 else PRESSES // 2, pause_ms])
    found = [ms for page in pages for ms in page.evaluate("window.timings")]
    for page in pages:
        page.context.close()
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        owner = fresh_owner(f"{folder}/disq.db")
        small, large = (large_study(owner, str(size), size) for size in (100, 100_000))
        browser = launch_chromium(playwright)
        with Server(owner.database.location) as server, bare_server() as bare:

            def measure(title: str, study: Study, raters: int = 1, pause_ms: int = 400) -> None:
                names = (f"{title} {number}" for number in range(raters))
                urls = [f"{server.url}/enter/{token_for(owner, study, name)}" for name in names]
                ours, floor = (timings(browser, u, pause_ms) for u in (urls, [bare] * raters))
                print(
                    f"{title}: median {median(ours):.0f} ms (95th percentile "
                    f"{quantiles(ours, n=20)[-1]:.0f}), bare fragment {median(floor):.0f} ms, "
                    f"ratio {median(ours) / median(floor):.2f}",
                    flush=True,
                )

            measure("100 items", small)
            measure("100,000 items", large)
            measure("10 browsers, a key a second each", large, 10, 1000)
            dataset = import_corpus(owner, "sample", sample_pairs())
            specs = (RunSpec(model=MASKED_MODEL, seed=seed, fresh=True) for seed in range(RUNS))
            run, *_ = [start_run(owner, dataset, spec) for spec in specs]
            while not find_run(owner, run.id).done:
                time.sleep(0.5)
            measure("During a model run", large)
            assert any(run.active for run in list_runs(owner)), "the runs ended too early"


if __name__ == "__main__":
    main()
