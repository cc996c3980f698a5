"""study create, list, close, reopen"""

from argparse import Namespace
from functools import partial
from typing import Any

from disq_cli.console import Output, one_file, owner, screenful, typed, warn
from disq_cli.options.command import spec_values
from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.report.table import Table, counted
from disq_core.spec import flag_of
from disq_core.studies.forecast import forecast_table
from disq_core.studies.registry import KINDS
from disq_core.studies.spec import StudySpec
from disq_workflows.access import User
from disq_workflows.records import MAIN, Study
from disq_workflows.studies import setup


def create(args: Namespace) -> Output:
    user = owner(args)
    spec = _spec(user, args)
    sample = setup.prepare_sample(user, spec)
    warn((*sample.warnings, *spec.warnings))
    forecast = forecast_table(sample.items, spec.raters)
    expected = [
        dict(zip(("figure", "items", "interval"), row, strict=True)) for row in forecast.rows
    ]
    size = f"{counted(len(sample.items), 'item')}, {counted(spec.raters, 'rater')} each"
    if args.dry_run:
        return Output(
            {"items": len(sample.items), "forecast": expected},
            f"The study would have {size}.",
            forecast,
            "To open it, leave out --dry-run.",
        )
    study = setup.open_study(user, args.name, spec, sample)
    return Output(
        _record(study) | {"forecast": expected},
        f"Opened {study.name}: {size}.",
        forecast,
        {f"disq study invite {typed(study.name)} RATER": "a personal link for each rater"},
    )


def _spec(user: User, args: Namespace) -> StudySpec:
    """What the arguments say, over the study that it clones or follows."""
    spec = StudySpec(kind=args.kind)
    if args.study is not None:
        earlier = setup.find_study(user, args.study)
        if earlier.kind == args.kind:
            spec = setup.clone_spec(user, earlier)
        else:
            spec = setup.follow_up_spec(earlier, args.kind)
    spec = spec.changed(**_values(args), leave_out=(*spec.leave_out, *args.leave_out))
    if args.qualification_article is not None:
        spec = setup.with_qualification_article(user, spec, args.qualification_article)
    sources = bool(args.gold_file) + bool(args.gold_study)
    if sources != bool(args.qualification or args.attention):
        raise DisqError("--qualification and --attention go with one of --gold and --gold-study.")
    if not sources:
        return spec
    gold = one_file(args.gold_file) if args.gold_file else args.gold_study
    return setup.with_checks(user, spec, gold, args.qualification, args.attention)


def _values(args: Namespace) -> dict[str, Any]:
    """The fields of `StudySpec` that were given."""
    values = spec_values(args, StudySpec)
    for name, value in values.items():
        kinds = [kind.name for kind in KINDS.values() if name in kind.options]
        if kinds and args.kind not in kinds and value != StudySpec.model_fields[name].default:
            flag = flag_of(StudySpec, name)
            raise DisqError(f"--{flag} is only for the kind {' or '.join(kinds)}.")
    if args.run or args.items or args.dataset:
        file = args.items and one_file(args.items)
        values |= {"runs": args.run, "file": file, "dataset": args.dataset, "study": None}
    for name in ("labels", "follow_up"):
        if (given := getattr(args, name)) not in (None, []):
            values[name] = given
    for name in ("instructions", "consent"):
        if path := getattr(args, name):
            values[name] = Content(one_file(path)).text
    if args.pass_mark is not None:
        try:
            values["pass_mark"] = None if args.pass_mark == "owner" else float(args.pass_mark)
        except ValueError:
            raise DisqError(f"--pass-mark is a share or `owner`, not {args.pass_mark!r}.") from None
    return values


def _record(study: Study) -> dict[str, Any]:
    return {
        "name": study.name,
        "kind": study.kind,
        "state": study.state,
        "items": study.sizes[MAIN],
        "settings": study.settings.model_dump(),
    }


def listing(args: Namespace) -> Output:
    studies = setup.list_studies(owner(args))
    table = Table(
        columns=["Name", "Kind", "State", "Items", "Raters an item"],
        rows=[[s.name, s.kind, s.state, s.sizes[MAIN], s.settings.raters] for s in studies],
    )
    step = {"disq study progress NAME": "how far a study's raters are"}
    if not studies:
        step = {
            "disq study create NAME --kind label --run RUN": "have people label a run's answers"
        }
    shown = screenful(table, args) if studies else "There is no study yet."
    return Output([_record(study) for study in studies], shown, step)


def _set_open(is_open: bool, args: Namespace) -> Output:
    user = owner(args)
    setup.set_open(user, setup.find_study(user, args.name), is_open)
    study = setup.find_study(user, args.name)
    return Output(_record(study), f"{study.name} is {study.state}.")


close = partial(_set_open, False)
reopen = partial(_set_open, True)
