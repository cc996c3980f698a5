"""study create, list, close, reopen"""

from argparse import Namespace
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from disq_cli.console import Output, one_file, owner, tables_text, warn
from disq_cli.options.command import flag_of, given_options
from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.report.table import Table, counted
from disq_core.studies.forecast import forecast_table
from disq_core.studies.registry import KINDS
from disq_core.studies.settings import RULES
from disq_workflows.access import User
from disq_workflows.records import MAIN, Study
from disq_workflows.studies import setup
from disq_workflows.studies.samples import SampleRequest
from disq_workflows.studies.setup import StudyRequest


def create(args: Namespace) -> Output:
    user = owner(args)
    request = _request(user, args)
    sample = setup.prepare_sample(user, request)
    warn((*sample.warnings, *request.settings.warnings))
    forecast = forecast_table(sample.items, request.settings.raters)
    expected = [
        dict(zip(("figure", "items", "interval"), row, strict=True)) for row in forecast.rows
    ]
    if args.dry_run:
        return Output({"items": len(sample.items), "forecast": expected}, tables_text([forecast]))
    study = setup.open_study(user, args.name, request, sample)
    return Output(
        _record(study) | {"forecast": expected},
        f"Opened {study.name}: {counted(len(sample.items), 'item')}, "
        f"{counted(study.settings.raters, 'rater')} each. Invite them with `disq study invite`."
        f"\n\n{tables_text([forecast])}",
    )


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _text(path: Path | None) -> str | None:
    return Content(one_file(path)).text if path else None


def _request(user: User, args: Namespace) -> StudyRequest:
    options = given_options(args)
    for name, value in options.items():
        homes = {
            n: o for n, k in KINDS.items() for o in (*k.sample_options, *k.rules) if o.name == name
        }
        option = next(iter(homes.values()))
        if args.kind not in homes and (value or isinstance(value, bool)):
            raise DisqError(f"{flag_of(option)} is only for the kind {' or '.join(homes)}.")
    rules = {rule.name: options.pop(rule.name, None) for rule in RULES}
    base = StudyRequest(kind=args.kind, source=SampleRequest())
    if args.study is not None:
        earlier = setup.find_study(user, args.study)
        same = earlier.kind == args.kind
        base = (
            setup.clone_request(user, earlier)
            if same
            else setup.follow_up_request(earlier, args.kind)
        )
    source = replace(
        base.source, **_given(size=args.size), options={**base.source.options, **options}
    )
    if args.run or args.items or args.dataset:
        file = args.items and one_file(args.items)
        source = replace(
            source, runs=tuple(args.run or ()), file=file, dataset=args.dataset, study=None
        )
    names = ("raters", "seed", "quota", "attention_every", "attention_misses")
    changes = _given(
        **{name: getattr(args, name) for name in (*names, "completion_code", "screened_out_code")},
        labels=args.labels,
        follow_up=args.follow_up,
        lease_minutes=args.lease,
        **rules,
        instructions=_text(args.instructions),
        consent=_text(args.consent),
    )
    if args.pass_mark is not None:
        try:
            changes["pass_mark"] = None if args.pass_mark == "owner" else float(args.pass_mark)
        except ValueError as error:
            raise DisqError(
                f"--pass-mark is a share or `owner`, not {args.pass_mark!r}."
            ) from error
    request = replace(
        base,
        source=source,
        settings=replace(base.settings, **changes),
        leave_out=(*base.leave_out, *args.leave_out),
    )
    if args.qualification_article is not None:
        request = setup.with_qualification_article(user, request, args.qualification_article)
    sources = bool(args.gold) + bool(args.gold_study)
    if sources != bool(args.qualification or args.attention):
        raise DisqError("--qualification and --attention go with one of --gold and --gold-study.")
    if not sources:
        return request
    gold = one_file(args.gold) if args.gold else args.gold_study
    return setup.with_checks(user, request, gold, args.qualification, args.attention)


def _record(study: Study) -> dict[str, Any]:
    return {
        "name": study.name,
        "kind": study.kind,
        "state": study.state,
        "items": study.sizes[MAIN],
        "settings": asdict(study.settings),
    }


def listing(args: Namespace) -> Output:
    found = setup.list_studies(owner(args))
    table = Table(
        columns=["Name", "Kind", "State", "Items", "Raters an item"],
        rows=[[s.name, s.kind, s.state, s.sizes[MAIN], s.settings.raters] for s in found],
    )
    return Output([_record(study) for study in found], tables_text([table]))


def _set_open(is_open: bool, args: Namespace) -> Output:
    user = owner(args)
    setup.set_open(user, setup.find_study(user, args.name), is_open)
    study = setup.find_study(user, args.name)
    return Output(_record(study), f"{study.name} is {study.state}.")


close = partial(_set_open, False)
reopen = partial(_set_open, True)
