"""A run or a comparison as one page to hand over, which opens with no server and no network."""

from db import results
from db.runs import Run
from disq_core.models.spec import how_it_answers
from disq_core.probes.answers import THRESHOLD
from disq_core.report.table import counted, listed
from disq_core.results.findings import run_findings
from disq_core.results.leaderboard import Leaderboard
from disq_core.results.page import MOST_PAIRS, results_page
from disq_core.studies.report_files import without_places
from disq_core.studies.sampling import draw_simple
from disq_workflows.access import User
from disq_workflows.runs import listing
from disq_workflows.runs.figures import run_figures, shared_tallies


def run_page(user: User, run: Run, threshold: float = THRESHOLD) -> bytes:
    return web_page(user, [run], Leaderboard(run_figures(user, [run], threshold)))


def web_page(user: User, runs: list[Run], board: Leaderboard) -> bytes:
    """`board` has the figures of these runs. The pairs to browse are among those that count."""
    with user.read() as connection:
        figures, relations = board.figures, listing.shared_relations(runs)
        named = dict(zip(figures.runs, runs, strict=True))
        shared = next(iter(shared_tallies(connection, runs).values())).rows.positions.tolist()
        drawn, _ = draw_simple(shared, MOST_PAIRS, seed=0)
        pairs = {
            name: [p.in_wording(0).only(relations) for p in results.read(connection, run, drawn)]
            for name, run in named.items()
        }
    if len(runs) > 1:
        verdict = listing.runs_verdict(board, runs)
        findings = [verdict.sentence, " ".join(verdict.notes)]
    else:
        findings = [*run_findings(figures, figures.runs[0]), *listing.comparison_notes(runs)]
    findings += [*figures.warnings, *listing.run_warnings(runs)]
    methods = []
    for name, run in named.items():
        how = how_it_answers(run.provenance.family, run.provenance.readout)
        methods += [f"{name} {how}."] if how and figures.probe.asks_every_cell else []
        methods += [listing.provenance_text(run)] if run.provenance else []
    which = counted(len(runs), "model") if len(runs) > 3 else listed(figures.runs)
    return results_page(
        f"{which} on {runs[0].dataset}",
        board,
        findings=[_without_places(text, runs) for text in findings if text],
        methods=[_without_places(text, runs) for text in methods],
        pairs=pairs,
    )


def _without_places(text: str, runs: list[Run]) -> str:
    """A local server often gives a file's path as its model's revision."""
    for run in runs:
        parser = run.provenance.parser.rpartition(" ")[0]
        for place in filter(None, (run.endpoint, run.model, run.provenance.revision, parser)):
            text = text.replace(place, without_places(place))
    return text
