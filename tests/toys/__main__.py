"""The `disq` command with the toys, each of which takes one line of a registry."""

from disq_cli.main import main
from disq_core.probes.registry import PROBES
from disq_core.studies.registry import KINDS
from tests.toys.fluency.kind import FLUENCY
from tests.toys.order.probe import ORDER

PROBES["order"] = ORDER
KINDS["fluency"] = FLUENCY

raise SystemExit(main())
