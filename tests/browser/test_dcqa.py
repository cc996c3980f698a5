"""One public article through all three DCQA studies, with made-up raters who use only keys."""

import json
import re

from playwright.sync_api import expect

from tests.browser.actions import (
    GLANCE_MS,
    downloaded,
    invite,
    judge,
    open_page,
    press,
    switch_view,
    ticket,
    type_into,
    unfold,
    upload,
)
from tests.made_up import dcqa_rows
from tests.redraws import settled
from tests.servers import QuickServer

# For sentences 2, 3 and 4: each asker's question and its anchor.
ASKED = (
    (("When was this?", 1), ("What was the honour?", 2), ("What were the snags?", 1)),
    (("When did it happen?", 1), ("Why were they honoured?", 1), None),
)
GOLD = {q[0]: (q[1], n) for own in ASKED for n, q in enumerate(own, 2) if q}
# Where an answerer leaves the gold: their picks, and their key in the review.
DEPARTURES = (
    {"What were the snags?": ([4, 5], "2")},
    {"What was the honour?": ([5], "3"), "Why were they honoured?": ([], "1")},
)
GOLD_SENT = re.compile(rb'"gold": *[\[{\d]')


def ask(page, number, asked):
    expect(page.locator(".sentence.new small")).to_have_text(str(number))
    if asked is None:
        page.keyboard.press("Alt+0")
        page.keyboard.type("It follows from nothing.")
    else:
        page.keyboard.type(asked[0])
        for _ in range(number - asked[1]):
            page.keyboard.press("ArrowUp")
    judge(page, "Enter")


def question_on(page):
    ticket(page)
    return page.locator(".disq-form .question span").first.inner_text()


def pick(page, question, sentences):
    for number in range(GOLD[question][0] + 1, max(sentences, default=0) + 1):
        if number in sentences:
            page.keyboard.press("Space")
        page.keyboard.press("ArrowDown")
    judge(page, "Enter" if sentences else "0")


def expect_rows(page, *rows):
    """Each row is its first cells; an interval after a figure is passed over."""
    for cells in rows:
        pattern = r"\s*(?:\[[^\]]*\])?\s*(?:\(n = \d\))?\s*".join(map(re.escape, cells))
        found = page.get_by_role("row").filter(has_text=re.compile(f"^{pattern}"))
        expect(found.first).to_be_visible()


def test_an_article_goes_from_asking_to_the_export(corpora, tmp_path, visit):
    article = corpora / "gum/articles/GUM_news_afghan.txt"
    lines = [line.split("\t")[1] for line in article.read_text().splitlines()]
    with QuickServer(tmp_path / "disq.db") as server:
        page = visit(server.owner_link)
        press(page, "Import your own")
        upload(page, article)
        press(page, "Import")
        open_page(page, "Anchor questions")
        page.get_by_text("Sample", exact=True).click()
        type_into(page, "Ask up to sentence", 4)
        press(page, "Open the study")

        for link, own in zip(invite(page, "a1", "a2"), ASKED, strict=True):
            rater = visit(link, received := bytearray())
            for number, asked in enumerate(own, 2):
                ticket(rater)
                sent = [
                    json.dumps(line, ensure_ascii=False)[1:40].encode() in received
                    for line in lines
                ]
                assert sent[:number] == [True] * number and not any(sent[number:])
                ask(rater, number, asked)
            expect(rater.get_by_text("You are done")).to_be_visible()
            rater.close()
        switch_view(page, "Report")
        unfold(page, "Every table")
        asking_report = page.url
        # Three of the five questions follow their anchor. Where both had a choice, they differ.
        expect_rows(page, ["1", "5", "1"], ["1", "3", "60.0%"], ["Raw agreement", "0.0%"])
        assert len(dcqa_rows(downloaded(page, "Questions as DCQA"))) == 5

        press(page, "Have their similarity rated")
        for link, unlike in zip(invite(page, "s1", "s2"), "23", strict=True):
            rater = visit(link)
            for _ in range(2):
                judge(rater, "5" if question_on(rater).startswith("When") else unlike)
            rater.close()
        switch_view(page, "Report")
        unfold(page, "Every table")
        expect_rows(page, ["2", "0.5", "25.0%", "0.0%"], ["5", "1.0", "50.0%", "100.0%"])

        page.goto(asking_report)
        press(page, "Have them answered")
        barred, *links = invite(page, "s1", "r1", "r2")
        expect(visit(barred).get_by_text("There is nothing for you here")).to_be_visible()
        for link, own in zip(links, DEPARTURES, strict=True):
            rater = visit(link, received := bytearray())
            for _ in GOLD:
                question = question_on(rater)
                pick(rater, question, own[question][0] if question in own else [GOLD[question][1]])
            expect(rater.get_by_text("Lock your answers?")).to_be_visible()
            assert not GOLD_SENT.search(received)
            rater.wait_for_timeout(GLANCE_MS)
            rater.keyboard.press("y")
            for _ in own:
                judge(rater, own[question_on(rater)][1])
            assert GOLD_SENT.search(received)
            rater.close()

        switch_view(page, "Disagreements")
        page.evaluate("document.activeElement.blur()")
        # Of the three departures, one was taken back in the review.
        for _ in range(2):
            question = question_on(page)
            pick(page, question, [GOLD[question][1]])
        expect(page.get_by_text("All decided")).to_be_visible()
        switch_view(page, "Report")
        unfold(page, "Every table")
        settled(page)
        # Of 10 responses, 7 are the gold alone and one has it among two: (7 + 1/2) / 10. One is
        # "no answer", 6 are to questions that the next sentence answers, and one found noise.
        expect_rows(
            page,
            ["All", "10", "75.0%", "70.0%", "10.0%", "10.0%", "60.0%", "10.0%"],
            ["1", "6", "83.3%"],
            ["2-4", "4", "62.5%"],
            ["Agree on whether there is an answer", "80.0%"],
            ["Total agreement on the sentences", "40.0%"],
            ["Partial agreement", "20.0%"],
        )
        rows = list(map(json.loads, downloaded(page, "Responses as JSON Lines").splitlines()))
        assert sorted(filter(None, (row["review"] for row in rows))) == ["both", "gold", "noise"]
        settled_answers = {
            row["Question"]: (row["AnchorSentenceID"], row["AnswerSentenceID"])
            for row in dcqa_rows(downloaded(page, "Questions as DCQA"))
        }
        assert settled_answers == GOLD
