"""How long each view takes with two runs on a large dataset, in Chromium.

A view is timed from a change of URL inside the open app until its script has ended and been drawn:
when it is first asked for, and again. The empty Agreement page is the baseline.
"""

import argparse
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.made_up.runs import store_large_runs
from benchmarks.made_up.studies import fresh_owner
from disq_core.models.loading import DEFAULT_MODELS
from tests.servers import Server, launch_chromium

BASELINE = "/agreement"
VIEWS = (
    "/?pair=77",
    "/?order=flags",
    "/?search=council&flag=contradiction",
    "/?outcome=wrong&order=wrong",
    "/?view=summary",
    "/?view=confusion",
    "/?view=breakdown",
    "/?view=starred",
    "/compare?view=pairs",
    "/compare?view=leaderboard",
    "/compare?view=breakdown",
    "/label",
    "/articles",
    "/data?view=datasets",
    "/data?view=runs",
)
OPEN = """async (url) => {
  const app = document.querySelector("[data-testid=stApp]");
  const state = (wanted) => new Promise((done) => {
    const watch = new MutationObserver(() => {
      if (app.dataset.testScriptState === wanted) { watch.disconnect(); done(); }
    });
    watch.observe(app, { attributes: true });
  });
  const began = performance.now(), ended = state("notRunning");
  history.pushState({}, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
  await ended;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const failure = document.querySelector(".disq-notice.error");
  if (failure) throw Error(failure.textContent);
  return performance.now() - began;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=10_000)
    parser.add_argument("--db", type=Path, help="keeps the database here, and uses it if it exists")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        location = options.db or Path(folder, "disq.db")
        if not location.exists():
            store_large_runs(fresh_owner(str(location)), DEFAULT_MODELS, options.pairs)
        with Server(location, "--no-worker") as server:
            page = launch_chromium(playwright).new_page()
            page.goto(server.owner_link)
            page.wait_for_selector(".disq-heatmap th", timeout=120_000)

            def opened(view: str) -> float:
                page.wait_for_timeout(700)
                return float(page.evaluate(OPEN, view))

            for view in VIEWS:
                _, first, floor, again = map(opened, (BASELINE, view, BASELINE, view))
                print(
                    f"{view:<38}first {first:>5.0f} ms, again {again:>5.0f} ms, "
                    f"{again / floor:.1f}× an empty page",
                    flush=True,
                )


if __name__ == "__main__":
    main()
