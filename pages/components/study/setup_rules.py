"""The optional parts of a study's set-up.

Each draws its fields whatever they hold, and gives the settings by name, to be checked together.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from disq_core.errors import DisqError
from disq_core.studies.registry import KINDS, kind_under
from disq_workflows.access import User
from disq_workflows.studies.samples import material_of
from disq_workflows.studies.setup import (
    Checks,
    StudyRequest,
    with_checks,
    with_qualification_article,
)
from pages.components.forms import Form
from pages.components.session import guard

AddChecks = Callable[[StudyRequest], StudyRequest]
_NONE, _KEEP, _FILE, _STUDY = (
    "None",
    "As in the cloned study",
    "From a file",
    "From an earlier study",
)


def choose_labels(form: Form, request: StudyRequest) -> tuple[StudyRequest, bool]:
    """Also whether they are sound. If not, the cause is shown, and it has the usual ones."""
    settings = request.settings
    if not KINDS[request.kind].with_labels:
        return request, True
    with st.expander("Labels", expanded=bool(settings.labels or settings.follow_up)):
        lines = form.field(
            st.text_area,
            "Labels of your own",
            "\n".join(settings.labels),
            placeholder="Correct, Incorrect and Non-contextual. Or 2 to 9, one a line:\n"
            "Sound: the sentences bear the answer out\nDoubtful [d]: they leave it open",
            help="A name, perhaps a key in square brackets, and after a colon its definition.",
        )
        follow_up = form.field(
            st.text_input,
            "Follow-up question",
            settings.follow_up,
            placeholder="Incorrect: What is wrong? direction reversed, wrong relation, fragment",
            help="A label, and what those who give it choose among. The question may be left out.",
        )
    typed = replace(
        settings, labels=tuple(filter(str.strip, lines.splitlines())), follow_up=follow_up.strip()
    )
    # Always a container, so that the fields below keep their place when an error comes and goes.
    with st.empty(), guard():
        kind_under(request.kind, typed)
        return replace(request, settings=typed), True
    return replace(request, settings=replace(settings, labels=(), follow_up="")), False


def choose_rules(form: Form, request: StudyRequest) -> dict[str, Any]:
    settings, rules = request.settings, {}
    with st.expander("Instructions and consent"):
        # Other labels change the usual instructions, and leave the owner's own as they are.
        typed = form.entered.get("Instructions", settings.instructions).strip()
        if (fitting := request.fitted(typed)) != typed:
            form.put("Instructions", fitting)
        rules["instructions"] = form.field(st.text_area, "Instructions", fitting, height=160)
        rules["consent"] = form.field(
            st.text_area,
            "Consent text",
            settings.consent,
            placeholder="None. If given, raters must agree to it first.",
        ).strip()
    with st.expander("Workload and payment"):
        first, second = st.columns(2)
        with first:
            rules["quota"] = form.optional_number(
                "Items a rater, at most", settings.quota, min_value=1, placeholder="No limit"
            )
        rules["lease_minutes"] = form.field(
            second.number_input,
            "Minutes an item is held",
            float(settings.lease_minutes),
            min_value=min(1.0, settings.lease_minutes),
            step=5.0,
            format="%g",
            help="After this long with no response, it can go to someone else.",
        )
        for name, label, place in (
            ("completion_code", "Completion code", first),
            ("screened_out_code", "Code for those screened out", second),
        ):
            rules[name] = form.field(place.text_input, label, "", placeholder="Random").strip()
    if declared := request.own_kind.rules:
        with st.expander("What raters see"):
            rules |= form.options(declared, vars(settings))
    return rules


def choose_checks(
    user: User, form: Form, request: StudyRequest, earlier: list[str]
) -> tuple[dict[str, Any], AddChecks]:
    """Also the step that draws the qualification and attention items for the finished request."""
    if (kind := request.own_kind).trial:
        return {}, _qualification_article(user, form, request)
    possible = {
        _KEEP: request.checks != Checks(),
        _NONE: True,
        _FILE: kind.read_gold,
        _STUDY: earlier,
    }
    with st.expander("Qualification and attention items"):
        origin = form.choice(
            "Items with a known answer",
            [origin for origin, offered in possible.items() if offered],
            help="A file has the columns sentence1, sentence2, question, answer and label. An "
            "earlier study gives the items that you adjudicated or that its raters all agreed on.",
        )
        if origin == _NONE:
            return {}, partial(replace, checks=Checks())
        gold = form.choice("Earlier study", earlier) if origin == _STUDY else None
        if origin == _FILE:
            gold = form.upload("Labelled Q&A pairs")
        counts = () if origin == _KEEP else _counts(form)
        rules = _check_rules(form, request)

    def add_checks(finished: StudyRequest) -> StudyRequest:
        if origin == _KEEP:
            return finished
        if gold is None:
            raise DisqError(
                "Upload the labelled Q&A pairs for the qualification and attention items."
            )
        return with_checks(user, finished, gold, *counts)

    return rules, add_checks


def _counts(form: Form) -> tuple[int, ...]:
    first, second, _ = st.columns(3)
    return (
        form.field(first.number_input, "Qualification items", 5, min_value=0),
        form.field(second.number_input, "Attention items", 0, min_value=0),
    )


def _check_rules(form: Form, request: StudyRequest) -> dict[str, Any]:
    settings = request.settings
    first, second, third = st.columns(3)
    with first:
        mark = form.optional_number(
            "Pass mark, %",
            None if settings.pass_mark is None else round(100 * settings.pass_mark),
            min_value=0,
            max_value=100,
            placeholder="I pass them myself",
            help="Leave it empty to read each rater's round, and pass them yourself.",
        )
    every = form.field(
        second.number_input, "One attention item in", settings.attention_every, min_value=2
    )
    with third:
        misses = form.optional_number(
            "Misses allowed", settings.attention_misses, min_value=0, placeholder="Any number"
        )
    pass_mark = None if mark is None else mark / 100
    return {"pass_mark": pass_mark, "attention_every": every, "attention_misses": misses}


def _qualification_article(user: User, form: Form, request: StudyRequest) -> AddChecks:
    articles = material_of(user, request.source).texts if request.source.given else ()
    chosen = form.choice(
        "Qualification article",
        {"": "None"} | {name: name for name in articles},
        next((item.units["documents"] for item in request.checks.qualification), ""),
        help="Everyone does this article first. You read their questions, and pass or fail them.",
    )
    if not chosen:
        return partial(replace, checks=Checks())
    return partial(with_qualification_article, user, name=chosen)
