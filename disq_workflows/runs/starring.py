"""Starring pairs and links, and handing them over as examples for a paper."""

from collections import defaultdict

from db import results, runs, stars
from db.runs import Run
from disq_core.drawing.examples import EXAMPLE_FILES, StarredPair
from disq_core.errors import DisqError
from disq_core.files.writing import check_ending
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.registry import PROBES
from disq_core.studies.contract import typed_text
from disq_workflows.access import User


def star(user: User, run: Run, position: int, link: str = "", note: str | None = None) -> None:
    """A link by its `link_name`, or the pair. With no `note`, one that it has already is kept."""
    note = note and typed_text({"note": note}, "note")
    with user.write() as connection:
        if not runs.find(connection, id=run.id):
            raise DisqError("This run or its dataset has been deleted.")
        stars.put(connection, run.id, position, link, note)


def unstar(user: User, run: Run, position: int, link: str = "") -> None:
    with user.write() as connection:
        stars.remove(connection, run.id, position, link)


def pair_stars(user: User, run: Run, position: int) -> dict[str, str]:
    """The notes by link, and by "" for the pair."""
    with user.read() as connection:
        return {
            stored.link: stored.note for stored in stars.read(connection, run.id, position=position)
        }


def starred_examples(user: User, run: Run, threshold: float = THRESHOLD) -> dict[int, StarredPair]:
    """By position, in the order in which they were starred. A whole matrix is drawn if filled."""
    notes: dict[int, dict[str, str]] = defaultdict(dict)
    with user.read() as connection:
        for stored in stars.read(connection, run.id):
            notes[stored.position][stored.link] = stored.note
        wholes = {child.start: child for child in runs.find(connection, parent_id=run.id)}
        examples = {}
        for position, pair_notes in notes.items():
            for probed in results.read(connection, run, [position]):
                filled = results.read(connection, wholes[position]) if position in wholes else ()
                drawn = next((whole for whole in filled if not whole.refusal), probed)
                reading = PROBES[run.probe].reading(probed)
                examples[position] = StarredPair(
                    probed=drawn, reading=reading, notes=pair_notes, threshold=threshold
                )
    return examples


def export_stars(user: User, run: Run, ending: str, threshold: float = THRESHOLD) -> bytes:
    check_ending(ending, list(EXAMPLE_FILES))
    if not (examples := starred_examples(user, run, threshold)):
        raise DisqError(f"Nothing in run {run.id} is starred. Star pairs or links on Matrices.")
    return EXAMPLE_FILES[ending](list(examples.values()), run.short_model, f"run-{run.id}")
