"""The optional parts of a study's set-up."""

from dataclasses import replace

import streamlit as st

from db.workflows.access import User
from db.workflows.studies.samples import material_of
from db.workflows.studies.setup import Checks, StudyRequest, with_checks, with_qualification_article
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.studies.registry import KINDS, kind_under
from pages.components.choice import option_fields
from pages.components.session import guard

_NONE, _KEEP, _FILE, _STUDY = (
    "None",
    "As in the cloned study",
    "From a file",
    "From an earlier study",
)


def choose_labels(request: StudyRequest) -> tuple[StudyRequest, bool]:
    """Also whether they are sound. If not, the cause is shown, and it has the usual ones."""
    settings = request.settings
    if not KINDS[request.kind].with_labels:
        return request, True
    with st.expander("Labels", expanded=bool(settings.labels or settings.follow_up)):
        lines = st.text_area(
            "Labels of your own",
            "\n".join(settings.labels),
            placeholder="Correct, Incorrect and Non-contextual. Or 2 to 9, one a line:\n"
            "Sound: the sentences bear the answer out\nDoubtful [d]: they leave it open",
            help="A name, perhaps a key in square brackets, and after a colon its definition.",
        )
        follow_up = st.text_input(
            "Follow-up question",
            settings.follow_up,
            placeholder="Incorrect: What is wrong? direction reversed, wrong relation, fragment",
            help="A label, and what those who give it choose among. The question may be left out.",
        )
    own = replace(
        settings, labels=tuple(filter(str.strip, lines.splitlines())), follow_up=follow_up.strip()
    )
    with guard():
        kind_under(request.kind, own)
        return replace(request, settings=own), True
    return replace(request, settings=replace(settings, labels=(), follow_up="")), False


def choose_rules(request: StudyRequest) -> StudyRequest:
    settings = request.settings
    with st.expander("Instructions and consent"):
        # Other labels change the usual instructions, and leave the owner's own as they are.
        key = f"instructions-{request.kind}-{hash(settings.instructions)}"
        typed = replace(settings, instructions=st.session_state.get(key, settings.instructions))
        st.session_state[key] = replace(request, settings=typed).instructions
        instructions = st.text_area("Instructions", key=key, height=160)
        consent = st.text_area(
            "Consent text",
            settings.consent,
            placeholder="None. If given, raters must agree to it first.",
        )
    with st.expander("Workload and payment"):
        first, second = st.columns(2)
        quota = first.number_input(
            "Items a rater, at most", 1, value=settings.quota, placeholder="No limit"
        )
        lease = second.number_input(
            "Minutes an item is held",
            min(1.0, settings.lease_minutes),
            value=float(settings.lease_minutes),
            step=5.0,
            format="%g",
            help="After this long with no response, it can go to someone else.",
        )
        finished = first.text_input("Completion code", placeholder="Random")
        screened = second.text_input("Code for those screened out", placeholder="Random")
    changed = replace(
        settings,
        instructions=instructions,
        consent=consent.strip(),
        quota=quota,
        lease_minutes=lease,
        completion_code=finished,
        screened_out_code=screened,
    )
    if rules := request.own_kind.rules:
        with st.expander("What raters see"):
            changed = replace(changed, **option_fields(rules, vars(settings)))
    return replace(request, settings=changed)


def _qualification_article(user: User, request: StudyRequest) -> StudyRequest:
    articles = list(material_of(user, request.source).texts)
    cloned = [item.units["documents"] for item in request.checks.qualification[:1]]
    chosen = st.selectbox(
        "Qualification article",
        articles,
        next((articles.index(name) for name in cloned if name in articles), None),
        placeholder="None",
        help="Everyone does this article first. You read their questions, and pass or fail them.",
    )
    return (
        with_qualification_article(user, request, chosen)
        if chosen
        else replace(request, checks=Checks())
    )


def choose_checks(user: User, request: StudyRequest, earlier: list[str]) -> StudyRequest:
    if (kind := request.own_kind).trial:
        return _qualification_article(user, request) if request.source.given else request
    origins = [_KEEP] * (request.checks != Checks()) + [_NONE]
    origins += [_FILE] * bool(kind.read_gold) + [_STUDY] * bool(earlier)
    with st.expander("Qualification and attention items"):
        origin = st.selectbox(
            "Items with a known answer",
            origins,
            help="A file has the columns sentence1, sentence2, question, answer and label. An "
            "earlier study gives the items that you adjudicated or that its raters all agreed on.",
        )
        if origin == _NONE:
            return replace(request, checks=Checks())
        gold: SourceFile | str | None = None
        if origin == _STUDY:
            gold = st.selectbox("Earlier study", earlier)
        elif origin == _FILE and (upload := st.file_uploader("Labelled Q&A pairs")):
            gold = SourceFile(upload.name, upload.getvalue())
        first, second, third = st.columns(3)
        kept, settings = origin == _KEEP, request.settings
        trial = first.number_input(
            "Qualification items",
            0,
            value=len(request.checks.qualification) if kept else 5,
            disabled=kept,
        )
        mark = second.number_input(
            "Pass mark, %",
            0,
            100,
            None if settings.pass_mark is None else round(100 * settings.pass_mark),
            disabled=(own := third.checkbox("I pass raters myself", settings.pass_mark is None)),
        )
        first, second, third = st.columns(3)
        hidden = first.number_input(
            "Attention items", 0, value=len(request.checks.attention) if kept else 0, disabled=kept
        )
        every = second.number_input("One in every", 2, value=settings.attention_every)
        misses = third.number_input(
            "Misses allowed", 0, value=settings.attention_misses, placeholder="Any number"
        )
    pass_mark = None if own or mark is None else mark / 100
    settings = replace(
        settings, pass_mark=pass_mark, attention_every=every, attention_misses=misses
    )
    request = replace(request, settings=settings)
    if kept:
        return request
    if gold is None:
        raise DisqError("Upload the labelled Q&A pairs for the qualification and attention items.")
    return with_checks(user, request, gold, trial, hidden)
