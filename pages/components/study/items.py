"""The labelled items of a study, each of which opens its matrix."""

from collections.abc import Callable, Sequence
from html import escape

import streamlit as st

from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.records import Study
from disq_workflows.studies.labelled import LabelledItem, labelled_items, matrix_place
from pages.components.choice import one_page, open_page, pick, search_box
from pages.components.session import guard
from pages.components.text import aside, notice, tag

PAGE = 20
_SHOWN_AS = {"Unresolved": "Raters tied"}


def items_view(user: User, study: Study) -> None:
    everything = labelled_items(user, study)
    if not everything:
        notice("No item has a label yet.")
        return
    listed = _filtered(everything)
    aside(f"{len(listed):,} of {counted(len(everything), 'labelled item')}")
    for number, labelled in enumerate(one_page(listed, PAGE)):
        with st.container(border=True, gap="small"):
            st.html(_card(labelled))
            with st.container(horizontal=True):
                if study.design.runs:
                    _matrix_buttons(user, study, labelled, number)


def _matrix_buttons(user: User, study: Study, labelled: LabelledItem, number: int) -> None:
    for model in labelled.models:
        label = f"Open its matrix (`{model.replace('`', '')}`)"
        key = f"open-{number}-{model}"
        if st.button(label, key=key, icon=":material/grid_on:", type="tertiary"):
            with guard():
                open_page("matrices", **matrix_place(user, study, labelled.item, model))


def _filtered(everything: Sequence[LabelledItem]) -> list[LabelledItem]:
    tests: dict[str | None, tuple[str, Callable[[LabelledItem], bool]]] = {
        None: ("All items", lambda _: True),
        "disputed": ("The raters differ", lambda labelled: labelled.disputed),
        "adjudicated": ("Decided by the owner", lambda labelled: labelled.adjudicated),
    }
    for name in sorted({name for labelled in everything for name in labelled.judges}):
        tests[f"judge-{name}"] = (f"The model {name} differs from the raters", _differs(name))
    finals = sorted(
        {name for labelled in everything for name in (labelled.final, labelled.in_full)}
    )
    answerers = sorted({name for labelled in everything for name in labelled.models})
    labels = {None: "Any label"} | {name: _SHOWN_AS.get(name, name) for name in finals}
    models = {None: "Any model"} | {name: name for name in answerers}
    with st.container(horizontal=True):
        test = tests[pick("Show", "show", {key: title for key, (title, _) in tests.items()})][1]
        label = pick("Label", "label", labels)
        model = pick("Answered by", "model", models) if len(models) > 2 else None
        words = search_box("In the text", []).casefold().split()
    return [
        labelled
        for labelled in everything
        if test(labelled)
        and label in (None, labelled.final, labelled.in_full)
        and model in (None, *labelled.models)
        and all(
            word in " ".join(map(str, labelled.item.shown.values())).casefold() for word in words
        )
    ]


def _differs(judge: str) -> Callable[[LabelledItem], bool]:
    return lambda labelled: judge in labelled.judged_otherwise


def _card(labelled: LabelledItem) -> str:
    shown, final = labelled.item.shown, _SHOWN_AS.get(labelled.in_full, labelled.in_full)
    sentences = "".join(
        f'<p><span class="disq-side">{side}</span>{tag("span", shown[f"sentence{side}"])}</p>'
        for side in (1, 2)
    )
    facts = {
        "the raters chose": " / ".join(labelled.given),
        "answered by": ", ".join(labelled.models),
    }
    if labelled.item.is_foil:
        facts["answered by"] = "no model (a foil, mixed in as a check)"
    facts |= {f"the model {name} says": label for name, label in labelled.judges.items()}
    listed = " ".join(
        f"<span>{escape(name)}: {tag('b', text)}</span>" for name, text in facts.items() if text
    )
    return (
        f'<div class="disq-pair">{sentences}</div>'
        f'<p class="disq-text">{escape(shown["question"])} '
        f"{tag('mark', shown['answer'])} · {tag('b', final)}"
        f"{' (decided by the owner)' if labelled.adjudicated else ''}</p>"
        f'<div class="disq-facts">{listed}</div>'
    )
