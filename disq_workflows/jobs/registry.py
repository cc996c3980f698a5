"""The kinds of job, by name."""

from db.datasets import Dataset
from disq_core.models.spec import ModelSpec
from disq_workflows.access import User
from disq_workflows.jobs.contract import Job, Plan
from disq_workflows.jobs.finder import FinderJob
from disq_workflows.jobs.judging import JudgingJob
from disq_workflows.jobs.probing import ProbingJob
from disq_workflows.jobs.texts import AskingJob, MappingJob
from disq_workflows.jobs.training import TrainingJob

JOBS: dict[str, type[Job]] = {
    job.name: job for job in (ProbingJob, FinderJob, TrainingJob, JudgingJob, MappingJob, AskingJob)
}


def plan_run(user: User, dataset: Dataset, spec: ModelSpec) -> Plan:
    (job,) = (job for job in JOBS.values() if type(spec) is job.spec_class)
    return job.plan(user, dataset, spec)
