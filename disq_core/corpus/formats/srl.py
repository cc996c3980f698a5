"""Events from the output of AllenNLP's semantic role labeller."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeGuard

from disq_core.corpus.alignment import join_words, number_events, verbatim_ranges
from disq_core.corpus.formats.collector import Collector
from disq_core.corpus.pair import Event, Pair
from disq_core.errors import DisqError
from disq_core.files.content import Content


@dataclass(frozen=True)
class SrlOutput:
    """`frames` has, for each verb, the role of each word; "O" is none."""

    words: tuple[str, ...]
    frames: tuple[tuple[str, ...], ...]


def is_srl(content: Content) -> bool:
    return content.first_object.keys() >= {"words", "verbs"}


def parse_prediction(value: Any) -> SrlOutput:
    fields = value if isinstance(value, dict) else {}
    words, verbs = fields.get("words"), fields.get("verbs")
    if not _is_strings(words) or not isinstance(verbs, list):
        raise DisqError("SRL output must be an object with the lists `words` and `verbs`")
    frames = []
    for verb in verbs:
        tags = verb.get("tags") if isinstance(verb, dict) else None
        if not _is_strings(tags) or len(tags) != len(words):
            raise DisqError("each of the SRL `verbs` must have one of `tags` for each word")
        frames.append(tuple(tag.removeprefix("B-").removeprefix("I-") for tag in tags))
    return SrlOutput(tuple(words), tuple(frames))


def srl_events(sentence: str, side: int, prediction: SrlOutput) -> tuple[Event, ...]:
    """One event for each verb that has an argument: the labeller lists auxiliaries with none."""
    if _letters(prediction.words) != _letters([sentence]):
        raise DisqError(f"the SRL `words` are not those of sentence{side}")
    words = verbatim_ranges(sentence, prediction.words)
    filled = [number for number, word in enumerate(prediction.words) if word.strip()]
    events = []
    for frame in prediction.frames:
        roles = [frame[number] for number in filled]
        # Connectives (DIS) and relative pronouns (R-) would read badly inside a question.
        chosen = [n for n, r in enumerate(roles) if r not in ("O", "ARGM-DIS") and r[:2] != "R-"]
        if "V" in roles and any(roles[n] != "V" for n in chosen):
            ranges = join_words(words, chosen)
            text = " ".join(sentence[start:end] for start, end in ranges)
            predicate = words[roles.index("V")]
            events.append(Event(id="", side=side, text=text, ranges=ranges, predicate=predicate))
    return number_events(events)


def add_srl_events(
    pairs: Sequence[Pair], files: Sequence[Content], collector: Collector
) -> list[Pair]:
    """Gives events to each sentence that has none, and whose words the files have."""
    predictions = {}
    for content in files:
        for record in content.records:
            with collector.row(content.place(record.line)):
                if record.fault:
                    raise DisqError(record.fault)
                prediction = parse_prediction(record.value)
                predictions[_letters(prediction.words)] = prediction
    result = []
    unmatched = 0
    for pair in pairs:
        events: list[Event] = []
        for side in (1, 2):
            stated = [event for event in pair.events if event.side == side]
            match = predictions.get(_letters([pair.sentence(side)]))
            unmatched += match is None
            events += stated or (srl_events(pair.sentence(side), side, match) if match else ())
        result.append(replace(pair, events=tuple(events)))
    if unmatched == 2 * len(pairs) and (predictions or not collector.invalid):
        raise DisqError(
            f"{files[0].name}: no sentence of the pairs has the `words` of this SRL output. "
            "Label the same text, one sentence at a time."
        )
    if unmatched:
        collector.notes.append(
            f"The SRL output lacks {unmatched:,} of the {2 * len(pairs):,} sentences; "
            "the parser will find their events."
        )
    return result


def _is_strings(value: Any) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _letters(words: Iterable[str]) -> str:
    """The labeller's tokeniser changes nothing but the spaces."""
    return "".join("".join(words).split())
