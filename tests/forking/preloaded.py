"""What each forked process starts with. The pages are left out: they read the server's options."""

import gc
from importlib import import_module

import plotly.graph_objects as go

for name in (
    "pandas",
    "streamlit.web.cli",
    "streamlit.web.server.starlette",
    "streamlit.emojis",
    "uvicorn",
    "disq_cli.commands.data",
    "disq_cli.commands.reports",
    "disq_cli.commands.server",
    "disq_workflows.exports",
):
    import_module(name)
go.Figure([go.Bar(), go.Scatter()], layout={"template": "streamlit"}).to_json()
gc.freeze()
