"""From a run's first screen to examples for a paper, with both real models on DiscoGeM."""

import json
import re
from collections import Counter

from playwright.sync_api import expect

from disq_cli.main import main
from disq_core.models.loading import MASKED_MODEL, QA_MODEL
from disq_core.probes.relations import voted_relation
from tests.browser.actions import (
    choose,
    click_bar,
    downloaded,
    go_to,
    press,
    switch_view,
    type_into,
    unfold,
)
from tests.servers import QuickServer
from tests.tex import compiled

A_GENRE = 10


def shortest(corpora):
    rows = list(map(json.loads, (corpora / "discogem/pairs.jsonl").read_text().splitlines()))
    rows.sort(key=lambda row: len(row["sentence1"] + row["sentence2"]))
    genres = sorted({row["genre"] for row in rows})
    return [row for own in genres for row in [r for r in rows if r["genre"] == own][:A_GENRE]]


def counted_by_hand(path, rows):
    """By id: the model's top relation, and the most-voted ones."""
    found = {}
    for record, row in zip(map(json.loads, path.read_text().splitlines()), rows, strict=True):
        votes, reading = Counter(), record["reading"]
        for sense, count in row["votes"].items():
            votes[voted_relation(sense) or sense] += count
        top = max(reading.keys() - {"none"}, key=reading.get)
        chosen = {name for name, count in votes.items() if count == max(votes.values())}
        assert record["people_relation"] in chosen | {"other"}
        found[row["id"]] = top, top in chosen, record["people_relation"]
    return found


def test_find_the_worst_genre_and_the_commonest_confusion_and_star_two(corpora, tmp_path, visit):
    rows, database = shortest(corpora), tmp_path / "disq.db"
    (tmp_path / "d.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    commands = [["import", tmp_path / "d.jsonl", "--name", "d"]]
    asking = ["probe", "d", "--relations", "all", "--events", 1, "--no-controls"]
    # The slower model is only there to be compared with, on the pairs that both have.
    for run, (model, limit) in enumerate([(MASKED_MODEL, len(rows)), (QA_MODEL, A_GENRE)], 1):
        commands.append([*asking, "--model", model, "--limit", limit])
        commands.append(["export", "run", run, "--to", tmp_path / f"{run}.jsonl"])
    assert not any(main([*map(str, words), "--db", str(database)]) for words in commands)
    first = counted_by_hand(tmp_path / "1.jsonl", rows)
    second = counted_by_hand(tmp_path / "2.jsonl", rows[:A_GENRE])
    right = Counter({row["genre"]: 0 for row in rows})
    right.update(row["genre"] for row in rows if first[row["id"]][1])
    confusions = Counter((people, top) for top, is_right, people in first.values() if not is_right)

    with QuickServer(database) as server:
        page = visit(server.owner_link, then="/?run=1&view=summary")
        listed = page.get_by_role("combobox", name="Pair", exact=True)
        finding = page.locator(".disq-findings")
        expect(finding).to_contain_text(f"It reads {right.total()} of {len(rows)} pairs rightly")

        switch_view(page, "Breakdown")
        expect(finding).to_contain_text("lowest on")
        worst = re.search("lowest on “(.*?)”", finding.inner_text())[1]
        assert right[worst] == min(right.values())
        expect(finding).to_contain_text(f"” ({right[worst] / A_GENRE:.1%}) and highest")
        click_bar(page, sorted(sorted(right), key=right.get, reverse=True).index(worst), "rows")
        expect(listed).to_have_value(re.compile(f"^1 of {A_GENRE} "))
        expect(page.locator(".disq-facts")).to_contain_text(f"genre: {worst}")
        choose(page, "Reading", re.compile("^Differs"))
        expect(listed).to_have_value(re.compile(f"^1 of {A_GENRE - right[worst]} "))

        switch_view(page, "Confusion")
        expect(page.locator(".js-plotly-plot")).to_contain_text(f"(genre: {worst}) reads")
        press(page, "Show all pairs")
        expect(page.locator(".js-plotly-plot")).not_to_contain_text("genre")
        expect(finding).to_contain_text("commonest mistake")
        people, top = re.findall("“(.*?)”", finding.inner_text())
        most = max(confusions.values())
        assert confusions[people, top] == most > 1
        click_bar(page, f"{people} {top}")
        reads = rf"(?:pair\s+as|second\s+choice,)\s+“{top}”"
        for number in (1, 2):
            expect(listed).to_have_value(re.compile(f"^{number} of {most} "))
            expect(page.locator(".disq-reading")).to_contain_text(re.compile(reads))
            press(page, "Star this pair")
            type_into(page, "Note on this pair", f"Note {number}")
            if number == 1:
                press(page, "Next")

        switch_view(page, "Starred")
        starred = [row for row in rows if first[row["id"]] == (top, False, people)][:2]
        html = downloaded(page, "Examples as HTML")
        assert re.findall("<h2>(.*?)</h2>", html) == [row["id"] for row in starred]
        text, _ = compiled(tmp_path, downloaded(page, "Examples as LaTeX").encode())
        assert len(re.findall(reads, text)) == 2 and "Note 1" in text and "Note 2" in text

        go_to(page, "/compare?view=leaderboard")
        expect(finding).to_contain_text("were fitted on, which may be the cause")
        unfold(page, "the tests behind the verdict")
        duel = Counter((first[name][1], second[name][1]) for name in second)
        assert duel[0, 1] != duel[1, 0] > 0
        cells = page.locator(".disq-table", has_text="Who is right").locator("tbody td.figure")
        for place, case in enumerate([(1, 0), (0, 1), (1, 1), (0, 0)]):
            expect(cells.nth(place)).to_have_text(str(duel[case]))
        press(page, "List A right, B wrong")
        expect(listed).to_have_value(re.compile(f"^1 of {duel[1, 0]} "))
        expect(page.locator(".verdict.right")).to_have_count(1)
