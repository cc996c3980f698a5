"""The templates that turn an event and a relation into a question."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from disq_core.corpus.pair import Event
from disq_core.errors import DisqError
from disq_core.events.phrasing import FORMS, Form, Phrasing, phrase_events
from disq_core.probes.relations import RELATIONS

_SLOT = re.compile(r"\{(event|inverted)\}")


@dataclass(frozen=True)
class Wording:
    """A template for each relation and each form of event."""

    templates: Mapping[str, Mapping[Form, str]]

    def question(self, relation: str, phrasing: Phrasing) -> str:
        # One pass over the template, so that braces in the event stay text.
        slots = {"event": phrasing.event, "inverted": phrasing.inverted}
        question = _SLOT.sub(lambda slot: slots[slot[1]], self.templates[relation][phrasing.form])
        return re.sub(r"\?(”?)\?$", r"?\1", question)

    def questions(
        self, events: Sequence[Event], relations: Sequence[str]
    ) -> list[tuple[Event, str, str]]:
        """Each event with each relation, and the question."""
        phrased = zip(events, phrase_events([event.text for event in events]), strict=True)
        return [(e, r, self.question(r, phrasing)) for e, phrasing in phrased for r in relations]

    def of(self, relations: Iterable[str]) -> dict[str, Mapping[Form, str]]:
        return {name: self.templates[name] for name in relations}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Wording":
        """A relation maps to one template, or to one for each form. The rest stay default."""
        templates = {
            name: {form: r.question(form) for form in FORMS} for name, r in RELATIONS.items()
        }
        for relation, given in data.items():
            if relation not in RELATIONS:
                raise DisqError(f"{relation!r} is not a relation. Use {', '.join(RELATIONS)}.")
            forms = given if isinstance(given, Mapping) else dict.fromkeys(FORMS, given)
            for form, template in forms.items():
                if form not in FORMS:
                    raise DisqError(
                        f"{form!r}, under {relation}, is not a form. Use {', '.join(FORMS)}."
                    )
                templates[relation][form] = _checked(relation, template)
        return cls(templates)


def _checked(relation: str, template: object) -> str:
    if not isinstance(template, str) or not _SLOT.search(template):
        raise DisqError(
            f"The question for {relation} must be text that holds {{event}} or {{inverted}}, "
            f"not {template!r}."
        )
    if unknown := re.search(r"\{[^{}]*\}?|\}", _SLOT.sub("", template)):
        raise DisqError(
            f"The question for {relation} holds {unknown[0]!r}. "
            "Only {event} and {inverted} may stand in braces."
        )
    return template


DEFAULT_WORDING = Wording.from_dict({})
PARAPHRASES = tuple(
    Wording.from_dict({n: f"What is {r.phrases[place]} “{{event}}”?" for n, r in RELATIONS.items()})
    for place in (1, 2)
)
