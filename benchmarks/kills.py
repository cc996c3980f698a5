"""Kills the server with SIGKILL while a rater labels, and counts the labels that were lost."""

import random
import signal
import tempfile
import threading

from playwright.sync_api import Browser, TimeoutError, sync_playwright

from benchmarks.made_up.studies import fresh_owner, large_study, token_for
from disq_core.studies.label.labels import LABELS
from disq_workflows.studies.reports import response_records
from tests.postgresql import postgresql_server
from tests.servers import Server, launch_chromium

KILLS = 20
NEXT_SHOWN = "seen => document.querySelector('.question span').textContent !== seen"


def survive(browser: Browser, location: str) -> str:
    owner, dice = fresh_owner(location), random.Random(0)
    study = large_study(owner, "kills", 5000)
    link, page = f"/enter/{token_for(owner, study, 'rater')}", browser.new_page()
    confirmed: dict[str, str] = {}
    repeated = presses = 0
    with Server(location, "--no-worker") as server:
        for _ in range(KILLS):
            page.goto(server.url + link)
            repeated += page.inner_text(".question span") in confirmed
            killer = threading.Timer(dice.uniform(0.2, 1.2), server.stop, [signal.SIGKILL])
            killer.start()
            try:
                # With no pause between labels, nearly every kill lands on one that is in flight.
                while True:
                    question, presses = page.inner_text(".question span"), presses + 1
                    page.keyboard.press(str(presses % 3 + 1))
                    page.wait_for_function(NEXT_SHOWN, arg=question, timeout=1500)
                    confirmed[question] = LABELS[presses % 3]
            except TimeoutError:
                killer.join()
            server.start()
    stored = {record["question"]: record["label"] for record in response_records(owner, study)}
    lost = sum(stored.get(question) != label for question, label in confirmed.items())
    return (
        f"{KILLS} kills, {len(confirmed)} labels whose next item was shown, {lost} lost; "
        f"{len(stored) - len(confirmed)} more were stored unconfirmed; "
        f"{repeated} restarts showed an item already labelled"
    )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        postgresql_server() as new_database,
        sync_playwright() as playwright,
    ):
        chromium = launch_chromium(playwright)
        print(f"SQLite: {survive(chromium, f'{folder}/disq.db')}", flush=True)
        print(f"PostgreSQL: {survive(chromium, new_database())}", flush=True)
