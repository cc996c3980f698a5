"""Preparing, opening, cloning and closing studies."""

import secrets
from dataclasses import replace
from itertools import chain, count
from typing import Any

from db import deletion, studies
from db.rating import collected
from db.studies import ATTENTION, CLOSED, MAIN, OPEN, QUALIFICATION, REST, Study
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.studies.contract import Kind
from disq_core.studies.items import Sample
from disq_core.studies.registry import KINDS, fitting_instructions, kind_of, kinds_that
from disq_core.studies.sampling import draw_simple
from disq_core.studies.spec import StudySpec
from disq_workflows.access import User
from disq_workflows.datasets import CHUNK, find_article, title_now
from disq_workflows.jobs.judging import judge_runs
from disq_workflows.names import clean_name, named
from disq_workflows.studies.adjudication import settled_items
from disq_workflows.studies.samples import draw_sample, material_of


def list_studies(user: User) -> list[Study]:
    with user.read() as connection:
        return studies.visible(connection)


def find_study(user: User, name: str) -> Study:
    return named({study.name: study for study in list_studies(user)}, name, "study")


def with_checks(
    user: User, spec: StudySpec, gold: SourceFile | str, qualification: int, attention: int
) -> StudySpec:
    """Draws them from a file of labelled Q&A pairs, or from what an earlier study settled."""
    kind, leave_out = spec.kind, spec.leave_out
    if min(qualification, attention) < 0:
        raise DisqError("The numbers of qualification and attention items cannot be negative.")
    if isinstance(gold, str):
        earlier = find_study(user, gold)
        pool, origin, pool_kind = settled_items(user, earlier), earlier.name, earlier.kind
        leave_out += (earlier.name,)
    else:
        read, origin = kind_of(spec).read_gold, gold.name
        pool, pool_kind = (read(gold), kind) if read else ([], kinds_that(lambda k: k.read_gold))
    if pool_kind != kind:
        raise DisqError(f"{origin} has items for a {pool_kind} study, not for a {kind} study.")
    wanted = qualification + attention
    if len(pool) < wanted:
        raise DisqError(
            f"{origin} has {len(pool)} items that can test raters; {wanted} are wanted."
        )
    drawn, _ = draw_simple(pool, None, spec.seed)
    # Items with a gold label go first, and to the attention items first, which cannot do without.
    drawn.sort(key=lambda item: item.gold is None)
    return spec.changed(
        attention_items=drawn[:attention],
        qualification_items=drawn[attention:wanted],
        leave_out=leave_out,
    )


def with_qualification_article(user: User, spec: StudySpec, name: str) -> StudySpec:
    """Raters do this article first, and the owner passes or fails them."""
    kind = kind_of(spec)
    if kind.trial is None:
        raise DisqError(
            f"Only the kind {kinds_that(lambda k: k.trial)} has a qualification article."
        )
    article = find_article(material_of(user, spec), name)
    items = kind.trial(article, spec.last)
    return spec.changed(qualification_items=items, attention_items=(), pass_mark=None)


def prepare_sample(user: User, spec: StudySpec) -> Sample:
    """The items that the study would have. Nothing is stored."""
    earlier = [find_study(user, name) for name in dict.fromkeys(spec.leave_out)]
    taken = [*spec.qualification_items, *spec.attention_items]
    with user.read() as connection:
        for study in earlier:
            taken += studies.read_items(connection, study.id, MAIN).values()
    used = {item.content for item in taken} | {item.identity for item in taken if item.text_hash}
    sample = draw_sample(user, kind_of(spec), spec, used)
    return replace(sample, design=sample.design.changed(left_out=[study.name for study in earlier]))


def open_study(user: User, name: str, spec: StudySpec, sample: Sample) -> Study:
    """Freezes the instructions, and the `sample` that `prepare_sample` drew for `spec`."""
    name = clean_name(name, "study")
    if any(study.name == name for study in list_studies(user)):
        raise DisqError(f"A study named {name!r} exists. Choose another name.")
    kind, settings = kind_of(spec), spec.settings
    scored = spec.qualification_items if settings.pass_mark is not None else ()
    if lacking := [item.key for item in (*scored, *spec.attention_items) if item.gold is None]:
        raise DisqError(
            f"The item {lacking[0]} has no gold label. Attention items need one, and so do "
            "qualification items unless you pass the raters yourself."
        )
    for item in (*spec.qualification_items, *spec.attention_items):
        if item.gold and kind.judging and not kind.judging.knows(item.gold):
            raise DisqError(
                f"The gold of the item {item.key} is {kind.responses.describe(item.gold)}, which "
                "is none of this study's labels. Test the raters on other items."
            )
    settings = settings.changed(
        instructions=fitting_instructions(spec, settings.instructions),
        completion_code=settings.completion_code.strip() or secrets.token_hex(4).upper(),
        screened_out_code=settings.screened_out_code.strip() or secrets.token_hex(4).upper(),
    )
    roles = {
        MAIN: sample.items,
        QUALIFICATION: spec.qualification_items,
        ATTENTION: spec.attention_items,
    }
    if kind.judging and not sample.design.runs:
        roles[REST] = sample.rest
    with user.write() as connection:
        studies.remove_unfinished(connection, name)
        study_id = studies.create(
            connection,
            name=name,
            kind=kind.name,
            settings=settings,
            examples=list(kind.task.examples),
            design=sample.design,
            sizes={role: len(items) for role, items in roles.items()},
        )
        studies.add_groups(connection, study_id, sample.groups)
    for role, items in roles.items():
        slots = settings.raters if role == MAIN else 0
        for start in range(0, len(items), CHUNK):
            chunk = items[start : start + CHUNK]
            with user.write() as connection:
                studies.add_items(connection, study_id, role, start, chunk, k=slots)
            user.database.let_others_write()
    with user.write() as connection:
        studies.change(connection, study_id, state=OPEN)
    return find_study(user, name)


def clone_spec(user: User, study: Study) -> StudySpec:
    """The same study again, without its items. A file of items has to be given anew."""
    design, existing = study.design, {other.name for other in list_studies(user)}
    with user.read() as connection:
        qualification, attention = (
            tuple(studies.read_items(connection, study.id, role).values())
            for role in (QUALIFICATION, ATTENTION)
        )
    return StudySpec(
        **dict(study.settings.changed(completion_code="", screened_out_code="")),
        **_sample_options(study, study.contract),
        kind=study.kind,
        runs=study.run_ids,
        dataset=None if design.runs else title_now(user, design.dataset),
        study=design.study,
        size=design.size,
        qualification_items=qualification,
        attention_items=attention,
        leave_out=(*(name for name in design.left_out if name in existing), study.name),
    )


def follow_up_spec(study: Study, kind: str) -> StudySpec:
    """A study on the questions that another has collected, for the same crowd."""
    if not (study.contract.asks and "study" in KINDS[kind].sources):
        raise DisqError(f"The {study.kind} study {study.name} cannot feed one of the kind {kind}.")
    return StudySpec(
        **_sample_options(study, KINDS[kind]),
        **study.settings.values_of(["seed", "consent"]),
        kind=kind,
        study=study.name,
    )


def _sample_options(study: Study, kind: Kind) -> dict[str, Any]:
    """Those of the study that `kind` has too."""
    return {name: value for name, value in study.design.record().items() if name in kind.options}


def open_follow_up(user: User, study: Study, kind: str) -> tuple[Study, str]:
    """The study to go on with, and a word on it. A second one takes only what the first lacks."""
    earlier = [s for s in list_studies(user) if s.kind == kind and s.design.study == study.name]
    spec = follow_up_spec(study, kind).changed(leave_out=[s.name for s in earlier])
    try:
        sample = prepare_sample(user, spec)
    except DisqError:
        if not earlier:
            raise
        return earlier[0], f"{earlier[0].name} has these questions already, so no study was opened."
    new = open_study(user, free_name(user, f"{study.name[:80]}: {kind}"), spec, sample)
    rest = f", on the questions that {earlier[0].name} lacks" if earlier else ""
    return new, f"The study is open{rest}. Invite raters who did not write these questions."


def free_name(user: User, name: str) -> str:
    taken = {study.name for study in list_studies(user)}
    return next(n for n in chain([name], (f"{name} ({i})" for i in count(2))) if n not in taken)


def delete_study(user: User, study: Study) -> None:
    """Only one that was opened by mistake: responses are never deleted."""
    with user.write() as connection:
        studies.lock(connection, study.id)
        if collected.any_response(connection, study.id):
            raise DisqError(
                f"{study.name} has responses, so it cannot be deleted. Close it instead."
            )
        for run in judge_runs(connection, study.id):
            deletion.hide_run(connection, run.id)
        studies.remove(connection, study.id)
    deletion.clear_hidden(user.database)


def set_open(user: User, study: Study, is_open: bool) -> None:
    """A closed study takes no responses, and keeps all that it has."""
    with user.write() as connection:
        studies.change(connection, study.id, state=OPEN if is_open else CLOSED)
