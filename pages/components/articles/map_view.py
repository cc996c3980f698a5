"""One text's map, alone or beside another, and what can be done with it."""

from functools import partial

import streamlit as st

from disq_core.corpus.article import Article
from disq_core.models.loading import MASKED_MODEL
from disq_core.models.spec import ModelSpec
from disq_core.texts.maps import UNMEASURED, TextMap
from disq_core.texts.picture import ENDINGS, NARROW, findings_of, map_file, map_svg
from disq_workflows.access import User
from disq_workflows.datasets import datasets_by_name
from disq_workflows.records import ASKING, MAPPING, Dataset, Run
from disq_workflows.runs.listing import list_runs
from disq_workflows.runs.maps import known_maps, read_maps
from disq_workflows.runs.own_pairs import probe_typed
from pages.components.articles.map_forms import ask_dialog, edit_dialog, map_form, model_dialog
from pages.components.articles.split_dialog import split_button
from pages.components.choice import pick
from pages.components.downloads import download
from pages.components.matrices.navigation import run_status, run_title
from pages.components.matrices.own_pair import open_pair
from pages.components.session import announce, go, guard
from pages.components.text import aside, findings, paragraph, shorten, static

# The figures are those of `python -m benchmarks.texts`, in docs/reference/performance.md.
_TRUST = (
    "Red misses 1 in 4 sentences that were put in from another text, and marks 1 in 13 that "
    "belong. On TED talks, roberta-base's arc came from the same sentence as a reader's 46% of the "
    "time. Always taking the sentence before would get 42%. The relations on the tags have not "
    "been measured on whole texts."
)
_METHOD = (
    "The model sets each sentence beside those near it, and gives each such pair a chance of being "
    "related at all. A sentence's fit averages its chances, as log-odds, and nearer sentences "
    "weigh more. Its arc goes to one earlier sentence, the likeliest once distance is allowed for. "
    "So an arc can be solid where the fit is low. It is dashed where its chance is under 50%, and "
    "its question then means little."
)
_RED = (
    "The limit for red is an outlier rule, so it differs from text to text. Take the text's fits "
    "as log-odds. The limit is their median, minus 1.5 median absolute deviations, and at least 1 "
    "under it."
)
_picture = st.components.v2.component("disq_map", js=static("text_map.js"), isolate_styles=False)


def map_view(user: User, dataset: Dataset, article: Article, others: int) -> None:
    """`others` counts the dataset's other articles."""
    known = {run.id: run for run in list_runs(user, MAPPING)}
    its_maps = {
        run.id: maps[0]
        for run in known.values()
        if run.dataset_id == dataset.id and run.settings["article"] in (None, article.id)
        if (maps := read_maps(user, run, article.id))
    }
    _follow_asking(user, dataset, article)
    if not its_maps:
        with st.container(width=720):
            findings("See where this text holds together, and where it breaks.")
            paragraph(f"“{shorten(' '.join(article.sentences), 300)}”")
            map_form(user, dataset, article)
        _actions(user, dataset, article, others, None)
        return
    with st.sidebar:
        run = known[
            pick("Map", "map", {n: run_title(known[n], short=True) for n in its_maps}, what="map")
        ]
        shown = [(run, its_maps[run.id]), *_beside(user, run, article)]
    # The older stands on the left.
    _draw(user, sorted(shown, key=lambda both: both[0].id))
    _actions(user, dataset, article, others, run)


def _beside(user: User, shown: Run, article: Article) -> list[tuple[Run, TextMap]]:
    """The map that is chosen to stand beside this one, if any. This text's others come first."""
    known = sorted(known_maps(user), key=lambda both: both[1] != article.id)
    others = {f"{run.id}-{name}": (run, name) for run, name in known}
    others.pop(f"{shown.id}-{article.id}", None)
    titles = {key: f"{name} · {run_title(run, short=True)}" for key, (run, name) in others.items()}
    if not (others and (key := pick("Compare with", "beside", {None: "No other map"} | titles))):
        return []
    run, name = others[key]
    return [(run, mapped) for mapped in read_maps(user, run, name)]


def _actions(user: User, dataset: Dataset, article: Article, others: int, run: Run | None) -> None:
    with st.sidebar, st.container(gap=None):
        if run and st.button("Edit the text", icon=":material/edit:", type="tertiary"):
            edit_dialog(user, dataset, article, run)
        if run and st.button("Try another model", icon=":material/compare:", type="tertiary"):
            model_dialog(user, dataset, article, run)
        if st.button("Have a model ask questions", icon=":material/help:", type="tertiary"):
            ask_dialog(user, dataset, article, others, run)
        split_button(user, dataset, article)


def _draw(user: User, shown: list[tuple[Run, TextMap]]) -> None:
    maps = [mapped for _, mapped in shown]
    is_complete = all(mapped.complete for mapped in maps)
    with st.container():
        for run, mapped in shown:
            if not mapped.complete:
                run_status(user, run, refresh_when=partial(_has_moved, run))
        if is_complete:
            findings(*findings_of(maps))
            if any(run.model != MASKED_MODEL for run, _ in shown):
                aside(UNMEASURED)
    drawn = {"svg": map_svg(maps), "narrow": map_svg(maps, width=NARROW)}
    chosen = _picture(data=drawn, key="map", on_arc_change=lambda: None).arc
    if chosen:
        side, *numbers = map(int, chosen.split())
        run, mapped = shown[side]
        first, second = (mapped.sentences[number - 1].text for number in numbers)
        with guard():
            how = run.spec.values_of(ModelSpec.model_fields.keys() - {"model", "limit", "fresh"})
            typed = probe_typed(user, first, second, [run.model], **how)
            where = f"sentences {numbers[0]} and {numbers[1]} of “{mapped.title}”"
            announce(
                f"These are {where}. The map weighs them in its own way, so this page can differ "
                "from its arc and tag. Your browser's Back returns to the map."
            )
            open_pair(typed.run, typed.pair_id)
    aside("Click an arc or a tag to open the matrix of those two sentences.")
    with st.container(horizontal=True):
        for ending in ENDINGS if is_complete else ():
            label, name = f"Download {ending[1:].upper()}", f"map-{maps[0].id}"
            download(label, name, ending, partial(map_file, [maps], ending))
    with st.expander("How a map is made, and how far to trust it"):
        for text in (_METHOD, _RED, _TRUST):
            paragraph(text)


def _has_moved(before: Run, now: Run) -> bool:
    return now.done != before.done


def _follow_asking(user: User, dataset: Dataset, article: Article) -> None:
    """Shows a model that is still asking, and opens the questions that the user has waited for."""
    with st.container():
        for run in list_runs(user, ASKING):
            is_awaited = st.query_params.get("asking") == str(run.id)
            if run.dataset_id == dataset.id and (run.active or is_awaited):
                run_status(user, run)
            made = is_awaited and run.done == run.size
            if made and (questions := datasets_by_name(user).get(run.settings["name"])):
                go(source=f"dataset-{questions.id}", view="questions", article=article.id)
                go(asking=None, map=None, beside=None)
                st.rerun()
