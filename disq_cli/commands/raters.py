"""study invite, link, progress, and what can be done to a rater"""

from argparse import Namespace
from collections.abc import Callable
from functools import partial

from disq_cli.console import Output, confirm, owner_and_study, screenful, typed, warn
from disq_core.report.agreement import reliability_table
from disq_core.report.plain import plain
from disq_core.report.table import Table, counted
from disq_workflows.access import User, link_url
from disq_workflows.records import ATTENTION, QUALIFICATION, Rater
from disq_workflows.studies import crowd, raters, to_gold
from disq_workflows.studies.reports import rater_reliability


def invite(args: Namespace) -> Output:
    user, study = owner_and_study(args)
    person, path = raters.invite(user, study, args.rater)
    url = link_url(user, path)
    warn([f"Send this link to {args.rater} alone. `disq study progress` shows how far they are."])
    return Output({"url": url, "rater": person}, url)


def link(args: Namespace) -> Output:
    user, study = owner_and_study(args)
    if args.revoke:
        count = crowd.revoke_study_links(user, study)
        return Output({"revoked": count}, f"Revoked {counted(count, 'study link')}.")
    url = link_url(user, crowd.study_link(user, study))
    record = {
        "url": url,
        "prolific_url": url + crowd.PROLIFIC_PARAMETER,
        "completion_code": study.settings.completion_code,
        "screened_out_code": study.settings.screened_out_code,
    }
    return Output(record, "\n".join(f"{key.replace('_', ' ')}: {v}" for key, v in record.items()))


def progress(args: Namespace) -> Output:
    user, study = owner_and_study(args)
    state = raters.study_progress(user, study)
    records = [raters.rater_record(rater, study) for rater in state.raters]
    titles = {"name": "Rater", "rater": "Pseudonym", "status": "Status", "items": "Items done"}
    if study.sizes[QUALIFICATION]:
        titles["qualification_right"] = "Qualification items right"
    if study.sizes[ATTENTION]:
        titles["attention_missed"] = "Attention items missed"
    rows = [[record[key] for key in titles] for record in records]
    counts = {"needed": state.needed, "filled": state.filled, "held": state.held}
    reliabilities, name = rater_reliability(user, study), typed(study.name)
    steps = {f"disq study report {name}": "what the responses show"}
    if state.filled < state.needed:
        steps[f"disq study invite {name} RATER"] = "a link for one more rater"
    if len(reliabilities) > 1 and not args.full:
        steps[f"disq study progress {name} --full"] = "each rater against the others"
    return Output(
        counts | {"raters": records, "by_rater": plain(reliabilities)},
        f"{state.filled:,} of {state.needed:,} responses are in, with {state.held:,} in progress.",
        screenful(Table(columns=list(titles.values()), rows=rows), args),
        reliability_table(reliabilities, {}) if args.full and len(reliabilities) > 1 else "",
        steps,
    )


def _act(action: Callable[[User, Rater], None], done: str, args: Namespace) -> Output:
    user, study = owner_and_study(args)
    rater = raters.find_rater(user, study, args.rater)
    action(user, rater)
    return Output({"rater": rater.pseudonym}, f"{done} {rater.name} ({rater.pseudonym}).")


exclude = partial(_act, raters.exclude, "Excluded")
admit = partial(_act, raters.admit, "Admitted")
screen_out = partial(_act, raters.screen_out, "Screened out")
revoke = partial(_act, raters.revoke, "Revoked the links of")
release = partial(_act, raters.release, "Released")


def erase(args: Namespace) -> Output:
    def erase_if_confirmed(user: User, rater: Rater) -> None:
        who = f"{rater.name} ({rater.pseudonym})"
        confirm(args, f"This deletes {who} and all of their responses, in every study.")
        raters.erase(user, rater)

    return _act(erase_if_confirmed, "Erased", args)


def message(args: Namespace) -> Output:
    return _act(partial(raters.leave_message, message=args.text), "Left a message for", args)


def mark_model(args: Namespace) -> Output:
    done = f"Marked as a {'person' if args.undo else 'model'}:"
    return _act(partial(to_gold.mark_model, is_model=not args.undo), done, args)
