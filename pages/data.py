"""Datasets, runs, jobs and exports, and who has access to them."""

from disq_workflows.datasets import list_datasets
from pages.components.choice import view_switch
from pages.components.data.access import access_view
from pages.components.data.datasets import datasets_view
from pages.components.data.importing import import_view
from pages.components.data.runs import runs_view
from pages.components.session import require_user, show_outcome

VIEWS = {"Import": import_view, "Datasets": datasets_view, "Runs": runs_view, "Access": access_view}

user = require_user()
view = view_switch(list(VIEWS), default="Datasets" if list_datasets(user) else "Import")
show_outcome()
VIEWS[view](user)
