"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg

from tests.servers import free_port


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    for initdb in (
        *debian[::-1],
        shutil.which("initdb"),
        Path(sys.prefix, "postgresql/bin/initdb"),
    ):
        if initdb and Path(initdb).exists():
            return Path(initdb).resolve().parent
    raise RuntimeError("PostgreSQL is not installed. `make test` installs it.")


@contextmanager
def postgresql_server(durable=True):
    """Yields a function that makes a database and returns its URL: an empty one, or a copy.

    One that is not `durable` never waits for the disk, which only a benchmark must.
    """
    programs, port, numbers = _programs(), free_port(), count()
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *options):
            command = [programs / program, "-D", f"{folder}/data", *options]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        def new_database(like="template1"):
            name, server = f"disq{next(numbers)}", f"postgresql://disq@127.0.0.1:{port}"
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
            return f"{server}/{name}"

        run("initdb", "-U", "disq", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
        listen = f"-h 127.0.0.1 -p {port} -k {folder}"
        listen += "" if durable else " -c fsync=off -c full_page_writes=off"
        run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", listen)
        try:
            yield new_database
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
