"""The probes, by name, and checking a run's spec against its probe."""

import json
import tomllib
from typing import Any

from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.files.text import decode
from disq_core.models.spec import ModelSpec
from disq_core.probes.contract import Probe
from disq_core.probes.open.probe import OPEN
from disq_core.probes.spec import RunSpec
from disq_core.probes.true_false.probe import TRUE_FALSE
from disq_core.spec import flag_of, options_of

PROBES: dict[str, Probe] = {probe.name: probe for probe in (OPEN, TRUE_FALSE)}
DEFAULT_PROBE: str = RunSpec.model_fields["probe"].default


def find_probe(name: str) -> Probe:
    if name not in PROBES:
        raise DisqError(f"The probe is {' or '.join(PROBES)}, not {name!r}.")
    return PROBES[name]


def spec_options(probe: str) -> list[str]:
    """The options that `RunSpec` adds to a model's, less those that only other probes read."""
    foreign = {name for other in PROBES.values() for name in other.options}
    foreign -= set(find_probe(probe).options)
    return [name for name in options_of(RunSpec) if name not in {*foreign, *ModelSpec.model_fields}]


def complete(spec: RunSpec) -> RunSpec:
    """As a run stores it. Refuses the options of another probe."""
    probe = find_probe(spec.probe)
    for other in PROBES.values():
        for name in other.options:
            if name not in probe.options and spec.is_set(name):
                raise DisqError(
                    f"`{flag_of(RunSpec, name)}` is among the options of the {other.name} probe. "
                    f"Choose that probe (--probe {other.name}), or leave it out."
                )
    return probe.complete(spec)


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
        find_probe(probe).complete(RunSpec.model_construct(probe=probe, wording=wording))
    except DisqError as error:
        raise DisqError(f"{file.name}: {error}") from error
    return dict(wording)
