"""A pair's sentences with their events, and the answers in one cell of its matrix."""

from html import escape
from itertools import pairwise
from statistics import median

import streamlit as st

from disq_core.corpus.pair import other_side
from disq_core.probes.answers import THRESHOLD, Answer, ProbedPair
from disq_core.probes.flags import Link
from disq_core.probes.heatmaps import MARKS, tints
from disq_core.probes.matrix import Matrix, Place
from disq_core.probes.relations import RELATIONS, gold_relation
from disq_core.report.table import counted
from pages.components.text import tag

_CONTEXT = 140


def show_sentences(probed: ProbedPair) -> None:
    pair, facts = probed.pair, [f"Pair {probed.pair.id}"]
    if pair.sense:
        gold = gold_relation(pair.sense)
        facts.append(
            f"sense {pair.sense}" + (f" (sentence 2 is the “{gold}” of sentence 1)" if gold else "")
        )
    facts += [
        f"{counted(count, 'less central event')} of sentence {side} left out"
        for side, count in enumerate(probed.left_out, 1)
        if count
    ]
    rows = "".join(
        f'<p><span class="disq-side">{side}</span><span>{_tinted(probed, side)}</span></p>'
        for side in (1, 2)
    )
    st.html(
        f'<div class="disq-pair">{rows}</div>{tag("p", " · ".join(facts), "disq-text disq-muted")}'
    )


def _tinted(probed: ProbedPair, side: int) -> str:
    """Where events overlap, a stretch takes the tint of the shortest."""
    sentence, tint = probed.pair.sentence(side), tints(probed.events)
    events = sorted(
        (event for event in probed.events if event.side == side),
        key=lambda event: sum(end - start for start, end in event.ranges),
    )
    cuts = {cut for event in events for span in (*event.ranges, event.predicate) for cut in span}
    parts = []
    for start, end in pairwise(sorted({0, len(sentence)} | cuts)):
        text = escape(sentence[start:end])
        if any(a <= start and end <= b for a, b in (event.predicate for event in events)):
            text = f"<b>{text}</b>"
        text += "".join(
            f'<span class="disq-id" data-id="{escape(e.id)}"></span>'
            for e in events
            if e.predicate[1] == end
        )
        inside = next(
            (e for e in events if any(a <= start and end <= b for a, b in e.ranges)), None
        )
        parts.append(
            f'<span style="background:{tint[inside.id]}">{text}</span>' if inside else text
        )
    return "".join(parts)


def show_cell(probed: ProbedPair, matrix: Matrix, place: Place, relation: str | None) -> None:
    links = matrix.cells[place].links if place in matrix.cells else ()
    linked = {link.answer for link in links}
    weak = sorted(
        (
            answer
            for answer in probed.answers
            if (answer.source, answer.target) == place
            and relation in (None, answer.relation)
            and answer not in linked
        ),
        key=lambda answer: -answer.strength,
    )
    cards = [_card(probed, link.answer, _evidence(link)) for link in links]
    if not links:
        cards.append(tag("p", "No answer here is above the threshold.", "disq-text disq-muted"))
    if weak:
        cards.append(
            f"<details{'' if links else ' open'}><summary>{counted(len(weak), 'answer')} under the "
            f"threshold</summary>{''.join(_card(probed, answer, '') for answer in weak)}</details>"
        )
    st.html(f'<div class="disq-cell">{"".join(cards)}</div>')


def _card(probed: ProbedPair, answer: Answer, evidence: str) -> str:
    side = other_side(probed.event(answer.source).side)
    sentence = probed.pair.sentence(side)
    marked = tag("mark", answer.text)
    if answer.abstains:
        said = f"No answer: “{answer.text}”" if answer.text else "No answer"
        marked = tag("span", said, "disq-muted")
    if answer.start is not None and answer.end is not None:
        before, after = sentence[: answer.start], sentence[answer.end :]
        before = before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:].partition(" ")[2]
        after = after if len(after) <= _CONTEXT else after[:_CONTEXT].rpartition(" ")[0] + "…"
        span = sentence[answer.start : answer.end]
        # An event is restated, so that it may read otherwise than its words in the sentence.
        marked = marked + "<br>" if answer.text.lower() != span.lower() else ""
        marked += escape(before) + tag("mark", span) + escape(after)
    return (
        f'<div class="disq-card"><div class="head"><b>{answer.relation}</b>'
        f"<span>{RELATIONS[answer.relation].meaning}</span><span>{answer.strength:.2f}</span></div>"
        f'{tag("p", answer.question, "question")}<p class="answer">{marked}</p>{evidence}'
        f"{_prompt(answer, 'The exact prompt')}</div>"
    )


def _prompt(answer: Answer, title: str) -> str:
    if answer.prompt is None:
        return ""
    text = tag("p", answer.prompt, "disq-text disq-muted")
    return f"<details>{tag('summary', title)}{text}</details>"


def show_prompts(probed: ProbedPair) -> None:
    """The questions of a true/false pair as they were put, in every wording."""
    if not probed.answers:
        return
    points = [f"{a.strength:.2f}: {escape(a.question)}" for a in probed.answers]
    st.html(
        '<div class="disq-cell"><details><summary>The questions as the model got them</summary>'
        f"{_bullets(points)}</details>{_prompt(probed.answers[0], 'The first exact prompt')}</div>"
    )


def _bullets(points: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{point}</li>' for point in points)}</ul>"


def _evidence(link: Link) -> str:
    def flag(name: str, why: str, points: list[str]) -> str:
        title = f"<b>{MARKS[name][1]} {name.capitalize()}.</b>"
        return f'<div class="flag">{title} {why}{_bullets(points)}</div>'

    def quoted(other: Answer) -> str:
        said = f"{escape(other.question)} {tag('mark', other.text)}"
        return f"<b>{other.relation}</b> {other.strength:.2f}: {said}"

    answer, parts = link.answer, []
    if link.mirror:
        parts.append(
            flag("symmetric", "Asked the other way round, it leads back:", [quoted(link.mirror)])
        )
    if link.conflicts:
        stronger = all(other.strength < answer.strength for other in link.conflicts)
        rank = "the weaker" if link.weaker else "the stronger" if stronger else "an equally strong"
        why = f"This is {rank} link, and cannot hold together with:"
        parts.append(flag("contradiction", why, [quoted(other) for other in link.conflicts]))
    if link.hallucination == "unsupported":
        parts.append(flag("hallucination", "The answer is not in the text.", []))
    elif answer.controls:
        middle = median(control.logit for control in answer.controls)
        controls = [
            f"{control.logit:.1f}: {escape(control.sentence)}" for control in answer.controls
        ]
        logits = f"median logit {middle:.1f}, against {answer.logit:.1f} here"
        if link.hallucination:
            why = f"The model is as sure with an unrelated sentence in this one's place ({logits}):"
            parts.append(flag("hallucination", why, controls))
        else:
            passed = f"<summary>Passed the control test ({logits})</summary>"
            parts.append(f"<details>{passed}{_bullets(controls)}</details>")
    else:
        why = f"Not checked for hallucination: controls run only above {THRESHOLD}."
        parts.append(tag("p", why, "disq-muted"))
    return "".join(parts)
