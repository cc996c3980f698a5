"""Upload, column mapping, preview, import."""

from pathlib import PurePath

import streamlit as st

from disq_core.corpus.corpus import Corpus, ReadOptions
from disq_core.corpus.formats.columns import ColumnLayout
from disq_core.corpus.formats.registry import FORMATS
from disq_core.corpus.importing import column_layout, read_corpus
from disq_core.files.source import UnreadFile
from disq_core.probes.exported import ExportedRun, read_runs
from disq_core.report.table import Cell, Table, counted
from disq_workflows.access import User
from disq_workflows.datasets import import_corpus
from disq_workflows.records import PAIRS
from disq_workflows.runs.importing import import_runs
from pages.components.forms import Form
from pages.components.matrices.own_pair import open_pair
from pages.components.session import announce, finish, guard, remembered
from pages.components.text import notice, shorten, show_tables

FIELDS = {
    "sentence1": "Sentence 1",
    "sentence2": "Sentence 2",
    "id": "Id",
    "sense": "Sense",
    "doc": "Document",
}
ENCODINGS = {
    "windows-1252": "Western Europe",
    "windows-1250": "Central Europe",
    "windows-1251": "Cyrillic",
    "mac-roman": "Excel on a Mac",
}
PREVIEW = 5


def import_view(user: User) -> None:
    st.caption(
        "Drop a table with two columns of sentences, or a text. The format is recognised, and "
        "you see a preview before anything is stored.",
        help="**Sentence pairs:** CSV, TSV, xlsx, JSON Lines or JSON; PDTB-3 pipe files; DISRPT "
        "`.rels`; CoNLL-2016's relations; the DiSQ benchmark's JSON.\n\n"
        "**Articles:** plain text, numbered sentences or CoNLL-U. Their neighbouring sentences "
        "also become pairs.\n\n"
        "**Anchor questions:** DCQA's JSON. Put its articles, PDTB's raw text or AllenNLP's SRL "
        "output in the same box, or all of it in one zip.\n\n"
        "**Runs:** their exports, in JSON Lines. Zip one that is over 200 MB.",
    )
    round_key = f"upload-{st.session_state.get('imports', 0)}"
    uploads = st.file_uploader(
        "Files", accept_multiple_files=True, key=round_key, label_visibility="collapsed"
    )
    if not uploads:
        return
    unread = [UnreadFile.holding(upload.name, upload.getvalue()) for upload in uploads]
    batch = "-".join(upload.file_id for upload in uploads)
    with st.spinner("Reading…"):
        exported = remembered("exported", batch, lambda: read_runs(unread))
    usual = exported[0].origin.get("dataset") if exported else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Name", str(usual or PurePath(unread[0].name).stem)[:100], key=f"name-{batch}"
        )
        forced = st.selectbox("Format", list(FORMATS), None, placeholder="From the content")
        encoding = encoding_field(Form(f"import-{batch}"))
        skip = st.checkbox("Skip invalid rows")
    if exported:
        _offer_runs(user, name, exported)
        return
    files, as_read = [file.read(encoding) for file in unread], (batch, encoding)
    layout = remembered(
        "layout", (as_read, forced), lambda: column_layout(files, ReadOptions(format=forced))
    )
    columns = _mapping(layout, batch) if layout else {}
    if layout and not (columns["sentence1"] and columns["sentence2"]):
        notice("Choose the columns that hold the two sentences.")
        rows = [[shorten(cell, 120) for cell in row] for row in layout.rows]
        show_tables(Table(title="The file's first rows", columns=layout.headers, rows=rows))
        return
    # Only what the user changed is passed on, so that several files keep their own headers.
    changed = {f: h for f, h in columns.items() if layout and h != layout.guess.get(f, "")}
    options = ReadOptions(format=forced, columns=changed, skip_invalid=skip)
    with st.spinner("Reading…"):
        corpus = remembered("corpus", (as_read, options), lambda: read_corpus(files, options))
    what = corpus.contents
    if st.button(f"Import {what}", type="primary"):
        with guard():
            dataset = import_corpus(user, name, corpus)
            st.session_state["imports"] = st.session_state.get("imports", 0) + 1
            del st.session_state["corpus"]
            then = "Now let a model answer." if corpus.pairs else "You can open a study on them."
            if corpus.pairs and corpus.articles:
                then = "Let a model answer on their pairs here, or see them under Map a text."
            view = "runs" if dataset.kind == PAIRS else "datasets"
            finish(f"Imported {what} as {dataset.title}. {then}", view=view, dataset=dataset.id)
    if corpus.skipped:
        heading = f"Leaving out {counted(len(corpus.skipped), 'row')}:"
        notice("\n".join([heading, *corpus.skipped[:10]]), "warning")
    if corpus.notes:
        notice("\n".join(corpus.notes[:10]))
    show_tables(_preview(corpus))


def encoding_field(form: Form) -> str | None:
    """None for Unicode."""
    others = {name: f"{name} ({where})" for name, where in ENCODINGS.items()}
    titles = {"": "Unicode (UTF-8)"} | others
    return form.choice("Encoding", titles, accept_new_options=True) or None


def _offer_runs(user: User, name: str, exported: list[ExportedRun]) -> None:
    lines = [
        f"{run.origin['model']} on {counted(len(run.corpus.pairs), 'pair')}" for run in exported
    ]
    notice(
        f"Exported runs: {'; '.join(lines)}. Under the name of a dataset that has these pairs, "
        "they join its runs, and can be compared with them."
    )
    if st.button(f"Import {counted(len(exported), 'run')}", type="primary"):
        with guard():
            with st.spinner("Importing…"):
                dataset, runs = import_runs(user, name, exported)
            st.session_state["imports"] = st.session_state.get("imports", 0) + 1
            del st.session_state["exported"]
            announce(f"Imported {counted(len(runs), 'run')} on {dataset.title}.")
            open_pair(runs[0])


def _mapping(layout: ColumnLayout, batch: str) -> dict[str, str]:
    options = ["", *layout.headers]
    return {
        field: column.selectbox(
            label,
            options,
            options.index(layout.guess.get(field, "")),
            format_func=lambda header: header or "(no column)",
            key=f"column-{field}-{batch}",
        )
        for (field, label), column in zip(FIELDS.items(), st.columns(len(FIELDS)), strict=True)
    }


def _preview(corpus: Corpus) -> Table:
    rows: list[list[Cell]]
    if corpus.pairs:
        columns = ["Id", "Sentence 1", "Sentence 2", "Sense", "Document"]
        rows = [
            [p.id, shorten(p.sentence1, 200), shorten(p.sentence2, 200), p.sense, p.doc]
            for p in corpus.pairs[:PREVIEW]
        ]
    else:
        columns = ["Id", "Article", "Anchor", "Question", "Answer"]
        rows = [
            [q.id, q.article, q.anchor, q.text, ", ".join(map(str, q.answers))]
            for q in corpus.questions[:PREVIEW]
        ]
    articles = f", with {counted(len(corpus.articles), 'article')}" if corpus.questions else ""
    return Table(title=f"Preview, read as {corpus.format}{articles}", columns=columns, rows=rows)
