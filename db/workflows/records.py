"""The records and states that the workflows hand to pages and commands."""

from db.store.database import Database
from db.store.datasets import PAIRS, QUESTIONS, TYPED, Dataset
from db.store.people import SignInLink
from db.store.rating.collected import Rater
from db.store.results import PairFilter
from db.store.runs import CANCELLED, DONE, FAILED, FINDING, JUDGING, PROBING, QUEUED, RUNNING, Run
from db.store.studies import ACTIVE, ATTENTION, MAIN, OPEN, QUALIFICATION, Study

__all__ = [
    "ACTIVE", "ATTENTION", "CANCELLED", "DONE", "FAILED", "FINDING", "JUDGING",
    "MAIN", "OPEN", "PAIRS",
    "PROBING", "QUALIFICATION", "QUESTIONS", "QUEUED", "RUNNING", "TYPED", "Database", "Dataset",
    "PairFilter", "Rater", "Run", "SignInLink", "Study",
]  # fmt: skip
