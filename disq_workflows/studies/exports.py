"""A study's responses, items and raters as files."""

from typing import TextIO

from db.studies import MAIN, Study
from disq_core.corpus.records import write_dcqa
from disq_core.files.writing import write_rows
from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.studies.questions import study_material
from disq_workflows.studies.raters import rater_record, study_progress
from disq_workflows.studies.reports import item_records, response_records


def export_study(user: User, study: Study, ending: str, out: TextIO) -> None:
    """As DCQA's JSON, it has the study's questions with their articles, and not its responses."""
    if ending == ".json":
        material = study_material(user, study)
        write_dcqa(material.questions, out, material.texts)
    else:
        write_rows(response_records(user, study), ending, out, columns=("item", "rater"))


def unsettled_note(user: User, study: Study) -> str:
    """For an export in DCQA's layout; empty if it leaves nothing out."""
    if not study.contract.responses.picks:
        return ""
    lacking = study.sizes[MAIN] - len(study_material(user, study).questions)
    note = f"DCQA's JSON leaves out {counted(lacking, 'question')} whose answer is not settled yet."
    return f"{note} Settle those on which raters differ." if lacking else ""


def export_items(user: User, study: Study, ending: str, out: TextIO) -> None:
    write_rows(item_records(user, study), ending, out)


def export_payments(user: User, study: Study, ending: str, out: TextIO) -> None:
    """The one export that has the raters' names and worker ids."""
    records = [rater_record(rater, study) for rater in study_progress(user, study).raters]
    write_rows(records, ending, out, columns=("name", "rater"))
