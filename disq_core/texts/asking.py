"""A generative model as an asker: an anchor, and then a question, as in Ko et al. (2023)."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from disq_core.models.contract import Generator, Refusal, StructuredPrompt, StructuredReply
from disq_core.texts.reading import Place
from disq_core.texts.ties import Anchoring

REACH = 19
"""How many earlier sentences it sees: as many as any of DCQA's askers did."""
_SHORTER_REACHES = (8, 3, 1)
_ANCHOR_TOKENS, _QUESTION_TOKENS = 16, 64
_QUESTION = re.compile(r"""[\s*]*(?:question\W*:)?[\s*]*(["“]?)(\w[^\n]*\?["”]?)[\s*]*""", re.I)


def ask_sentences(places: Sequence[Place], model: Generator) -> list[Anchoring]:
    """No prompt holds a later sentence. A reply that cannot be read leaves no question."""
    found = [Anchoring(anchor=place.earlier[-1] if place.earlier else None) for place in places]
    choosing = {n: place for n, place in enumerate(places) if len(place.earlier) > 1}
    replies = _write(model, choosing, lambda n, place: _anchor_prompt(place), _ANCHOR_TOKENS)
    for n, reply in replies.items():
        found[n] = _read_anchor(places[n], reply)

    def question_prompt(n: int, place: Place) -> StructuredPrompt:
        return _question_prompt(place, found[n].anchor or 0)

    anchored = {n: place for n, place in enumerate(places) if found[n].anchor}
    for n, reply in _write(model, anchored, question_prompt, _QUESTION_TOKENS).items():
        if isinstance(reply, Refusal):
            found[n] = Anchoring(refusal=reply.reason)
        elif question := _read_question(reply.values["question"]):
            found[n] = replace(found[n], question=question)
        else:
            found[n] = Anchoring(refusal=f"the reply {reply.values['question']!r} is no question")
    return found


def _write(
    model: Generator,
    places: dict[int, Place],
    prompt: Callable[[int, Place], StructuredPrompt],
    tokens: int,
) -> dict[int, StructuredReply | Refusal]:
    """A prompt that is too long for the model is given again with fewer earlier sentences."""
    replies: dict[int, StructuredReply | Refusal] = {}
    waiting = list(places)
    for reach in (REACH, *_SHORTER_REACHES):
        prompts = [
            prompt(n, places[n]._replace(earlier=places[n].earlier[-reach:])) for n in waiting
        ]
        if prompts:
            replies.update(
                zip(waiting, model.write_fields(prompts, max_tokens=tokens), strict=True)
            )
        waiting = [n for n in waiting if getattr(replies[n], "too_long", False)]
    return replies


def _numbered(place: Place) -> str:
    return "\n".join(f"[{number}] {place.sentence(number)}" for number in place.earlier)


def _anchor_prompt(place: Place) -> StructuredPrompt:
    """Model-written, as is the next."""
    return StructuredPrompt(
        prompt=f"{_numbered(place)}\n\nThe text goes on: {place.sentence(place.number)}\n\n"
        "This new sentence answers a question that a reader had at one of the numbered sentences. "
        "At which one? Reply with its number only, "
        f"from {place.earlier[0]} to {place.earlier[-1]}.",
        fields={"anchor": {"type": "integer", "enum": list(place.earlier)}},
        lead_words=("sentence", "answer"),
    )


def _question_prompt(place: Place, anchor: int) -> StructuredPrompt:
    return StructuredPrompt(
        prompt=f"{_numbered(place)}\n\n"
        f"A reader stopped at this sentence: {place.sentence(anchor)}\n"
        f"The reader asked a question, and its answer is: {place.sentence(place.number)}\n\n"
        "Write the reader's question. It is short and open-ended, and gives away nothing of the "
        "answer. Reply with the question only.",
        fields={"question": {"type": "string"}},
    )


def _read_anchor(place: Place, reply: StructuredReply | Refusal) -> Anchoring:
    """A small model may copy the sentence's line from the prompt, number and all."""
    if isinstance(reply, StructuredReply):
        return Anchoring(anchor=int(reply.values["anchor"]))
    for number in place.earlier:
        if (reply.reply or "").strip().startswith(f"[{number}] {place.sentence(number)[:10]}"):
            return Anchoring(anchor=number)
    return Anchoring(refusal=reply.reason)


def _read_question(reply: str) -> str | None:
    """One line that ends in a question mark, without any quotation marks around it."""
    if not (match := _QUESTION.fullmatch(reply)) or not match[2].isprintable():
        return None
    return match[2].rstrip('"”') if match[1] else match[2]
