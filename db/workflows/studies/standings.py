"""What raters made of the runs on a leaderboard."""

from db.store import studies
from db.store.runs import Run
from db.store.studies import Study
from db.workflows.access import User
from db.workflows.names import named
from db.workflows.runs.listing import run_names
from db.workflows.studies.reports import judged_now
from disq_core.probes.leaderboard import RatersStandings
from disq_core.studies.registry import KINDS


def label_studies(user: User, runs: list[Run]) -> list[Study]:
    """Those that drew from any of these runs: the most of them first, then the newest."""
    wanted = {run.id for run in runs}
    with user.read() as connection:
        found = [study for study in studies.visible(connection) if KINDS[study.kind].standings]
    shared = {s.id: len(wanted & {run["id"] for run in s.design.get("runs", ())}) for s in found}
    return sorted((s for s in found if shared[s.id]), key=lambda s: (-shared[s.id], -s.id))


def human_labels(user: User, runs: list[Run], study: str | None = None) -> RatersStandings | None:
    """From the study of this name, else from the first of `label_studies` that has labels."""
    candidates = label_studies(user, runs)
    if study is not None:
        candidates = [named({s.name: s for s in candidates}, study, "label study of these runs")]
    names = dict(zip((run.id for run in runs), run_names(runs), strict=True))
    for one in candidates:
        items = list(judged_now(user, one).values())
        standings = KINDS[one.kind].standings
        if found := standings and standings(one.name, items, one.design, names, one.settings.seed):
            return found
    return None
