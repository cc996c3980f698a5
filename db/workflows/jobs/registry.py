"""The kinds of job, by name."""

from db.workflows.jobs.contract import Job
from db.workflows.jobs.finding import Finding
from db.workflows.jobs.judging import JudgingJob
from db.workflows.jobs.probing import Probing
from db.workflows.jobs.training import Training

JOBS: dict[str, type[Job]] = {job.name: job for job in (Probing, Finding, Training, JudgingJob)}
