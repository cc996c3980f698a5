"""How a run asks its questions: a probe, and what the user set."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from disq_core.corpus.corrections import MAX_EVENTS
from disq_core.errors import DisqError
from disq_core.events.finding import EVENT_LIMIT
from disq_core.files.source import SourceFile
from disq_core.files.text import decode
from disq_core.options import with_defaults
from disq_core.probes.registry import DEFAULT_PROBE, PROBES


@dataclass(frozen=True, kw_only=True)
class Method:
    """`wording` is the content of a wording file. `seed` is for chance levels and intervals."""

    probe: str = DEFAULT_PROBE
    event_limit: int = EVENT_LIMIT
    wording: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.probe not in PROBES:
            raise DisqError(f"The probe is {' or '.join(PROBES)}, not {self.probe!r}.")
        if not 1 <= self.event_limit <= MAX_EVENTS:
            raise DisqError(f"Events a sentence must be 1 to {MAX_EVENTS}, not {self.event_limit}.")
        if self.seed < 0:
            raise DisqError(f"The seed must be 0 or more, not {self.seed}.")
        homes = {o.name: p for p in (*PROBES.values(), PROBES[self.probe]) for o in p.options}
        for name, value in self.options.items():
            if name not in homes:
                raise TypeError(f"No probe has the option {name!r}.")
            if value and homes[name].name != self.probe:
                raise DisqError(
                    f"`{name}` is among the options of the {homes[name].label} probe. Choose that "
                    f"probe (--probe {homes[name].name}), or leave it out."
                )
        self.settings()

    def settings(self) -> dict[str, Any]:
        probe = PROBES[self.probe]
        own = probe.settings(self.wording, with_defaults(probe.options, self.options))
        return {"event_limit": self.event_limit, "seed": self.seed} | own


def read_wording(file: SourceFile, probe: str) -> dict[str, Any]:
    """A wording file in TOML or JSON, told apart by its content, and checked by the probe."""
    text = decode(file)
    try:
        wording = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        # JSON can escape half of a character, which no tokenizer takes.
        json.dumps(wording, ensure_ascii=False, default=str).encode()
    except (ValueError, RecursionError) as error:
        raise DisqError(f"{file.name} is not a TOML or JSON file: {error}.") from error
    if not wording:
        raise DisqError(f"{file.name} sets no wording. The manual has an example for each probe.")
    try:
        Method(probe=probe, wording=wording)
    except DisqError as error:
        raise DisqError(f"{file.name}: {error}") from error
    return dict(wording)
