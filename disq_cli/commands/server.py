"""serve, worker, link"""

import os
import socket
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from disq_cli.console import Output, owner, warn
from disq_core.errors import DisqError
from disq_workflows import access


def serve(args: Namespace) -> None:
    from streamlit.web.cli import main as streamlit

    _check_address(args.host, args.port)
    os.environ["DISQ_DB"] = owner(args).database.location
    # A wheel carries the app inside this package; a checkout has it at its top.
    package = Path(__file__).parents[1]
    app = next(p for p in (package / "web" / "app.py", package.parent / "app.py") if p.exists())
    options = [f"--server.address={args.host}", f"--server.port={args.port}"]
    if args.base_path:
        options.append(f"--server.baseUrlPath={args.base_path.strip('/')}")
    switches = ["--open"] if args.open else []
    if args.no_worker:
        switches.append("--no-worker")
    streamlit(["run", str(app), *options, "--", *switches], prog_name="streamlit")


def _check_address(host: str, port: int) -> None:
    if not 0 < port < 65536:
        raise DisqError(f"A port is a number from 1 to 65535, not {port}.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise DisqError(
            f"The app cannot listen on {host}, port {port}: {cause}. Choose another with --port "
            "or --host."
        ) from error


def worker(args: Namespace) -> None:
    from disq_workflows.worker import Worker

    database = owner(args).database
    warn([f"Working on the runs queued in {database}. Stop with Ctrl-C."])
    with suppress(KeyboardInterrupt):
        Worker(database).work_forever()


def link(args: Namespace) -> Output:
    user = owner(args)
    if args.co_author:
        if (path := _coauthor_path(user, args)) is None:
            return Output({"url": None}, "Revoked the co-authors' links.")
    elif args.study or args.run:
        raise DisqError("--study and --run say what a co-author may read. Add --co-author.")
    else:
        if args.revoke_others:
            access.sign_out_others(user)
        path = access.owner_path(user)
    url = access.link_url(user, path)
    return Output({"url": url}, url)


def _coauthor_path(user: access.User, args: Namespace) -> str | None:
    """None where links were only to be revoked."""
    from disq_workflows.runs.listing import find_run
    from disq_workflows.studies.setup import find_study

    study_id = find_study(user, args.study).id if args.study else None
    run_ids = [find_run(user, run).id for run in args.run]
    if args.revoke_others:
        access.revoke_coauthors(user)
        if not (study_id or run_ids):
            return None
    return access.coauthor_path(user, study_id, run_ids)
