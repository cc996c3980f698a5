"""A pair's sentences with their events, and the answers in one cell of its matrix."""

from collections.abc import Sequence
from html import escape
from itertools import pairwise

import streamlit as st

from disq_core.corpus.own_columns import own_columns
from disq_core.corpus.pair import other_side
from disq_core.drawing.panels import MARKS, tints
from disq_core.drawing.readings import reading_html
from disq_core.models.contract import sigmoid
from disq_core.probes.answers import THRESHOLD, Answer, ProbedPair
from disq_core.probes.contract import Probe
from disq_core.probes.flags import CONTROL_SHARE, Link
from disq_core.probes.relations import explained
from disq_core.report.table import counted
from disq_workflows.studies.labelled import Labelled, LinkLabel
from pages.components.text import tag

_CONTEXT, _BRIEF, _FACTS = 140, 40, 5


def heading_html(probe: Probe, probed: ProbedPair, model: str) -> str:
    """What stands above a pair's matrix: its sentences, and the model's reading."""
    reading = None if probed.refusal else probe.reading(probed)
    return _sentences_html(probed) + (reading_html(reading, model) if reading else "")


def show_sentences(probed: ProbedPair) -> None:
    st.html(_sentences_html(probed))


def _sentences_html(probed: ProbedPair) -> str:
    pair = probed.pair
    rows = "".join(
        f'<p><span class="disq-side">{side}</span><span>{_tinted(probed, side)}</span></p>'
        for side in (1, 2)
    )
    ours = {"pair": pair.id, "document": pair.doc, "sense": pair.sense} | {
        f"minor events left out of sentence {side}": str(count)
        for side, count in enumerate(probed.left_out, 1)
        if count
    }
    columns = list(own_columns(pair.meta).items())
    brief = [fact for fact in columns if len(fact[1]) <= _BRIEF][:_FACTS]
    more = [fact for fact in columns if fact not in brief]
    facts = _facts([*brief, *((name, text) for name, text in ours.items() if text)])
    if more:
        title = counted(len(more), "more column")
        facts += f"<details><summary>{title}</summary>{_facts(more, '<br>')}</details>"
    return f'<div class="disq-pair">{rows}</div><div class="disq-facts">{facts}</div>'


def _facts(facts: list[tuple[str, str]], between: str = " ") -> str:
    return between.join(f"<span>{escape(name)}: {tag('b', text)}</span>" for name, text in facts)


def show_reading(probe: Probe, probed: ProbedPair, model: str) -> None:
    if reading := probe.reading(probed):
        st.html(reading_html(reading, model))


def _tinted(probed: ProbedPair, side: int) -> str:
    """Where events overlap, a stretch takes the tint of the shortest."""
    sentence = probed.pair.sentence(side)
    tint = tints(probed.events)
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


def show_link(probed: ProbedPair, link: Link, labels: Sequence[LinkLabel]) -> None:
    card = _card(probed, link.answer, _labels(labels) + _evidence(probed, link))
    st.html(f'<div class="disq-cell">{card}</div>')


def show_weak(probed: ProbedPair, weak: Sequence[Answer], labels: Labelled, *, alone: bool) -> None:
    """A cell's answers under the threshold. They are `alone` where it has no link."""
    empty = "No relation: no answer here is above the threshold."
    parts = [tag("p", empty, "disq-text disq-muted")] if alone else []
    if weak:
        cards = "".join(_card(probed, answer, _labels(labels.get(answer, ()))) for answer in weak)
        parts.append(
            f"<details><summary>{counted(len(weak), 'answer')} under the "
            f"threshold</summary>{cards}</details>"
        )
    st.html(f'<div class="disq-cell">{"".join(parts)}</div>')


def _labels(labels: Sequence[LinkLabel]) -> str:
    def line(raters: LinkLabel) -> str:
        votes = [f"{count} {label}" for label, count in raters.given.most_common()]
        if raters.adjudicated:
            votes.append("adjudicated")
        how = f" ({', '.join(votes)}), in {raters.study}"
        return f'<div class="flag">{tag("b", f"Raters: {raters.final}")}{escape(how)}</div>'

    return "".join(map(line, labels))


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
    forwards = probed.forwards(answer)
    claim = _claim(probed, answer)
    if forwards != answer.relation:
        claim += f". Asked from the side of {answer.source}, that is:"
    strength = f"{answer.strength:.{3 if answer.strength > 0.99 else 2}f}"
    return (
        f'<div class="disq-card"><div class="head"><b>{forwards}</b>'
        f"<span>{escape(claim)}</span><span>strength {strength}</span></div>"
        f'{tag("p", answer.question, "question")}<p class="answer">{marked}</p>'
        f"{_thought(answer)}{evidence}"
        f"{_prompt(answer, 'The exact prompt')}</div>"
    )


def _claim(probed: ProbedPair, answer: Answer) -> str:
    return explained(probed.forwards(answer), *probed.place(answer) or ())


def _thought(answer: Answer) -> str:
    """With a word on what was cut."""
    shown = ""
    if answer.cut == "answer":
        shown += tag("p", "The answer was cut at its limit of tokens.", "disq-muted")
    if answer.reply and answer.reply.strip(".").lower() != answer.text:
        shown += tag("p", f"It wrote: {answer.reply}", "disq-text disq-muted")
    if answer.thinking:
        title = "Its thinking" + (", cut at its limit of tokens" if answer.cut == "thought" else "")
        text = tag("p", answer.thinking, "disq-text disq-muted")
        shown += f"<details>{tag('summary', title)}{text}</details>"
    return shown


def _prompt(answer: Answer, title: str) -> str:
    if answer.prompt is None:
        return ""
    text = tag("p", answer.prompt, "disq-text disq-muted")
    return f"<details>{tag('summary', title)}{text}</details>"


def show_prompts(probed: ProbedPair) -> None:
    """The questions of a true/false pair as they were put, in every wording."""
    if not probed.answers:
        return
    points = [f"{a.strength:.2f}: {escape(a.question)}{_thought(a)}" for a in probed.answers]
    thought = ", and its thinking" if any(answer.thinking for answer in probed.answers) else ""
    st.html(
        '<div class="disq-cell"><details>'
        f"<summary>The questions as the model got them{thought}</summary>"
        f"{_bullets(points)}</details>{_prompt(probed.answers[0], 'The first exact prompt')}</div>"
    )


def _bullets(points: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{point}</li>' for point in points)}</ul>"


def _evidence(probed: ProbedPair, link: Link) -> str:
    def flag(name: str, why: str, points: list[str]) -> str:
        title = f"<b>{MARKS[name]} {name.capitalize()}.</b>"
        return f'<div class="flag">{title} {why}{_bullets(points)}</div>'

    def quoted(other: Answer) -> str:
        said = f"{escape(other.question)} {tag('mark', other.text)}"
        return f"<b>{escape(_claim(probed, other))}</b> ({other.strength:.2f}): {said}"

    answer, parts = link.answer, []
    if link.mirror:
        parts.append(
            flag(
                "symmetric",
                "The model also makes this link when it is asked the other way round:",
                [quoted(link.mirror)],
            )
        )
    if link.conflicts:
        stronger = all(other.strength < answer.strength for other in link.conflicts)
        rank = "the weaker" if link.weaker else "the stronger" if stronger else "an equally strong"
        why = f"This is {rank} link, and cannot hold together with:"
        parts.append(flag("contradiction", why, [quoted(other) for other in link.conflicts]))
    if link.hallucination == "unsupported":
        parts.append(flag("hallucination", "The answer is not in the text.", []))
    elif answer.controls:
        real, side = sigmoid(answer.logit), other_side(probed.event(answer.source).side)
        controls = [
            f"{sigmoid(control.logit):.2f}: {escape(control.sentence)}"
            for control in answer.controls
        ]
        scores = (
            f"With the real sentence {side}, this relation scores {real:.2f}. The link is flagged "
            f"if an unrelated sentence in its place reaches {CONTROL_SHARE * real:.2f}, which is "
            f"{CONTROL_SHARE:.0%} of that. We tried these:"
        )
        if link.hallucination:
            why = "The answer may be true, but an unrelated sentence scores about as high. "
            why += scores
            parts.append(flag("hallucination", why, controls))
        else:
            passed = tag("summary", "How it passed the check for hallucination")
            passed += tag("p", scores, "disq-muted")
            parts.append(f"<details>{passed}{_bullets(controls)}</details>")
    else:
        why = "It was not checked for hallucination."
        if answer.strength <= THRESHOLD:
            why += f" Only answers stronger than {THRESHOLD} are."
        parts.append(tag("p", why, "disq-muted"))
    return "".join(parts)
