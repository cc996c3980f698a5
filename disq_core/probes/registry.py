"""The probes, by name. The first is the default."""

from disq_core.probes.contract import Probe
from disq_core.probes.open.probe import OpenProbe
from disq_core.probes.true_false.probe import TrueFalseProbe

PROBES: dict[str, Probe] = {probe.name: probe for probe in (OpenProbe(), TrueFalseProbe())}
DEFAULT_PROBE = next(iter(PROBES))
