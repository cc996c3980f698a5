"""Preparing, opening, cloning and closing studies."""

import secrets
from dataclasses import dataclass, field, replace
from itertools import chain, count

from db import deletion, studies
from db.rating import collected
from db.studies import ATTENTION, CLOSED, MAIN, OPEN, QUALIFICATION, REST, Study
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.options import with_defaults
from disq_core.studies.contract import Kind
from disq_core.studies.items import Item, Sample
from disq_core.studies.registry import KINDS, kind_under, kinds_that
from disq_core.studies.sampling import draw_simple
from disq_core.studies.settings import StudySettings
from disq_workflows.access import User
from disq_workflows.data.datasets import CHUNK, find_article
from disq_workflows.jobs.judging import judge_runs
from disq_workflows.names import clean_name, named
from disq_workflows.studies.adjudication import settled_items
from disq_workflows.studies.samples import SampleRequest, draw_sample, material_of


@dataclass(frozen=True, kw_only=True)
class Checks:
    """The items that test the raters themselves."""

    qualification: tuple[Item, ...] = ()
    attention: tuple[Item, ...] = ()


@dataclass(frozen=True, kw_only=True)
class StudyRequest:
    """`leave_out` names earlier studies, whose items are not drawn again."""

    kind: str
    source: SampleRequest
    settings: StudySettings = field(default_factory=StudySettings)
    checks: Checks = field(default_factory=Checks)
    leave_out: tuple[str, ...] = ()

    @property
    def own_kind(self) -> Kind:
        named(KINDS, self.kind, "kind of study")
        return kind_under(self.kind, self.settings)

    def fitted(self, instructions: str) -> str:
        """The usual ones name the usual labels, so they do not pass to a clone with others."""
        given, kind = instructions.strip(), KINDS[self.kind]
        usual = [kind, *([kind.with_labels(("a", "b"), "")] if kind.with_labels else [])]
        return (
            self.own_kind.instructions if given in ("", *(k.instructions for k in usual)) else given
        )


def list_studies(user: User) -> list[Study]:
    with user.read() as connection:
        return studies.visible(connection)


def find_study(user: User, name: str) -> Study:
    return named({study.name: study for study in list_studies(user)}, name, "study")


def with_checks(
    user: User, request: StudyRequest, gold: SourceFile | str, qualification: int, attention: int
) -> StudyRequest:
    """Draws them from a file of labelled Q&A pairs, or from what an earlier study settled."""
    kind, leave_out = request.kind, request.leave_out
    if min(qualification, attention) < 0:
        raise DisqError("The numbers of qualification and attention items cannot be negative.")
    if isinstance(gold, str):
        earlier = find_study(user, gold)
        pool, origin, pool_kind = settled_items(user, earlier), earlier.name, earlier.kind
        leave_out += (earlier.name,)
    else:
        read, origin = request.own_kind.read_gold, gold.name
        pool, pool_kind = (read(gold), kind) if read else ([], kinds_that(lambda k: k.read_gold))
    if pool_kind != kind:
        raise DisqError(f"{origin} has items for a {pool_kind} study, not for a {kind} study.")
    wanted = qualification + attention
    if len(pool) < wanted:
        raise DisqError(
            f"{origin} has {len(pool)} items that can test raters; {wanted} are wanted."
        )
    drawn, _ = draw_simple(pool, None, request.settings.seed)
    # Items with a gold label go first, and to the attention items first, which cannot do without.
    drawn.sort(key=lambda item: item.gold is None)
    checks = Checks(
        attention=tuple(drawn[:attention]), qualification=tuple(drawn[attention:wanted])
    )
    return replace(request, checks=checks, leave_out=leave_out)


def with_qualification_article(user: User, request: StudyRequest, name: str) -> StudyRequest:
    """Raters do this article first, and the owner passes or fails them."""
    kind = request.own_kind
    if kind.trial is None:
        raise DisqError(
            f"Only the kind {kinds_that(lambda k: k.trial)} has a qualification article."
        )
    article = find_article(material_of(user, request.source), name)
    options = with_defaults(kind.sample_options, request.source.options)
    checks = Checks(qualification=kind.trial(article, options))
    return replace(request, checks=checks, settings=replace(request.settings, pass_mark=None))


def prepare_sample(user: User, request: StudyRequest) -> Sample:
    """The items that the study would have. Nothing is stored."""
    kind, checks = request.own_kind, request.checks
    earlier = [find_study(user, name) for name in dict.fromkeys(request.leave_out)]
    taken = [*checks.qualification, *checks.attention]
    with user.read() as connection:
        for study in earlier:
            taken += studies.read_items(connection, study.id, MAIN).values()
    used = {item.content for item in taken} | {item.identity for item in taken if item.text_hash}
    sample = draw_sample(user, kind, request.source, request.settings.seed, used)
    return replace(sample, design={**sample.design, "left_out": [study.name for study in earlier]})


def open_study(user: User, name: str, request: StudyRequest, sample: Sample) -> Study:
    """Freezes the instructions, and the `sample` that `prepare_sample` drew for `request`."""
    name = clean_name(name, "study")
    if any(study.name == name for study in list_studies(user)):
        raise DisqError(f"A study named {name!r} exists. Choose another name.")
    kind, settings, checks = request.own_kind, request.settings, request.checks
    scored = checks.qualification if settings.pass_mark is not None else ()
    if lacking := [item.key for item in (*scored, *checks.attention) if item.gold is None]:
        raise DisqError(
            f"The item {lacking[0]} has no gold label. Attention items need one, and so do "
            "qualification items unless you pass the raters yourself."
        )
    for item in (*checks.qualification, *checks.attention):
        if item.gold and kind.judging and not kind.judging.knows(item.gold):
            raise DisqError(
                f"The gold of the item {item.key} is {kind.describe(item.gold)}, which is none of "
                "this study's labels. Test the raters on other items."
            )
    settings = replace(
        settings,
        instructions=request.fitted(settings.instructions),
        completion_code=settings.completion_code.strip() or secrets.token_hex(4).upper(),
        screened_out_code=settings.screened_out_code.strip() or secrets.token_hex(4).upper(),
    )
    roles = {MAIN: sample.items, QUALIFICATION: checks.qualification, ATTENTION: checks.attention}
    roles |= {REST: sample.rest} if kind.judging and "runs" not in sample.design else {}
    with user.write() as connection:
        studies.remove_unfinished(connection, name)
        study_id = studies.create(
            connection,
            name=name,
            kind=kind.name,
            settings=settings,
            examples=list(kind.examples),
            design=sample.design,
            sizes={role: len(items) for role, items in roles.items()},
        )
        studies.add_groups(connection, study_id, sample.groups)
    for role, items in roles.items():
        for start in range(0, len(items), CHUNK):
            with user.write() as connection:
                k = settings.raters if role == MAIN else 0
                studies.add_items(
                    connection, study_id, role, start, items[start : start + CHUNK], k=k
                )
            user.database.let_others_write()
    with user.write() as connection:
        studies.change(connection, study_id, state=OPEN)
    return find_study(user, name)


def clone_request(user: User, study: Study) -> StudyRequest:
    """The same study again, without its items. A file of items has to be given anew."""
    design, existing = study.design, {other.name for other in list_studies(user)}
    with user.read() as connection:
        qualification, attention = (
            tuple(studies.read_items(connection, study.id, role).values())
            for role in (QUALIFICATION, ATTENTION)
        )
    return StudyRequest(
        kind=study.kind,
        source=SampleRequest(
            runs=study.run_ids,
            dataset=None if "runs" in design else design.get("dataset"),
            study=design.get("study"),
            size=design.get("size"),
            options=with_defaults(study.own_kind.sample_options, design),
        ),
        settings=replace(study.settings, completion_code="", screened_out_code=""),
        checks=Checks(qualification=qualification, attention=attention),
        leave_out=(*(name for name in design["left_out"] if name in existing), study.name),
    )


def follow_up_request(study: Study, kind: str) -> StudyRequest:
    """A study on the questions that another has collected, for the same crowd."""
    if not (study.own_kind.asks and "study" in KINDS[kind].sources):
        raise DisqError(f"The {study.kind} study {study.name} cannot feed one of the kind {kind}.")
    return StudyRequest(
        kind=kind,
        source=SampleRequest(
            study=study.name, options=with_defaults(KINDS[kind].sample_options, study.design)
        ),
        settings=StudySettings(seed=study.settings.seed, consent=study.settings.consent),
    )


def open_follow_up(user: User, study: Study, kind: str) -> tuple[Study, str]:
    """The study to go on with, and a word on it. A second one takes only what the first lacks."""
    earlier = [
        s for s in list_studies(user) if s.kind == kind and s.design.get("study") == study.name
    ]
    request = replace(follow_up_request(study, kind), leave_out=tuple(s.name for s in earlier))
    try:
        sample = prepare_sample(user, request)
    except DisqError:
        if not earlier:
            raise
        return earlier[0], f"{earlier[0].name} has these questions already, so no study was opened."
    new = open_study(user, free_name(user, f"{study.name[:80]}: {kind}"), request, sample)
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
