import io

import pytest

from disq_workflows.access import local_owner
from disq_workflows.datasets import list_datasets
from disq_workflows.exports import EXPORTS
from disq_workflows.opening import open_database
from disq_workflows.runs.listing import list_runs
from disq_workflows.studies.setup import list_studies
from tests.filled import fill


@pytest.mark.slow
def test_every_button_that_a_view_offers_writes_a_file(tmp_path):
    fill(owner := local_owner(open_database(tmp_path / "disq.db")))
    datasets, studies = list_datasets(owner), list_studies(owner)
    runs = list_runs(owner, None)
    subjects = {
        "dataset": datasets,
        "dataset with events": [dataset for dataset in datasets if dataset.kind == "pairs"],
        "run": [run for run in runs if run.done],
        "starred": runs[-1:],
        "report": studies,
        "raters": studies,
        "judge": [study for study in studies if study.kind == "label"],
    }
    for export in EXPORTS:
        offered = [subject for subject in subjects[export.view] if export.applies(owner, subject)]
        assert offered, export.word
        for subject in offered:
            for ending in export.buttons:
                export.write(owner, subject, ending, out := io.BytesIO())
                assert out.getvalue(), (export.word, ending)
