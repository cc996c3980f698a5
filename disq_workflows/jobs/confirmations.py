"""The endpoints that the owner has entered or confirmed. A job sends nothing to any other.

An imported run can name any endpoint, and someone else's database can hold any row. So a
confirmation is a signature of the endpoint and the database's place, under a secret that is kept
outside the database. It covers the whole address, as one gateway can serve many accounts by path.
"""

import hmac
import os
import secrets

from filelock import FileLock

from db import properties
from db.database import Database
from disq_core.errors import DisqError
from disq_core.folders import data_folder
from disq_core.models.served.endpoints import check_endpoint
from disq_workflows.access import User


def confirm_endpoint(user: User, endpoint: str | None) -> None:
    """For an address that the owner has just typed or agreed to, and never for a stored one."""
    if endpoint:
        with user.write() as connection:
            properties.put(connection, _signature(user.database, endpoint), "")


def is_confirmed(database: Database, endpoint: str) -> bool:
    with database.read() as connection:
        return properties.get(connection, _signature(database, endpoint)) is not None


def _signature(database: Database, endpoint: str) -> str:
    signed = f"{database} {check_endpoint(endpoint)}".encode(errors="replace")
    return f"endpoint {hmac.digest(_secret(), signed, 'sha256').hex()}"


def _secret() -> bytes:
    path = data_folder() / "endpoints.secret"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            FileLock(f"{path}.lock"),
            os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file,
        ):
            if not (secret := file.read()):
                file.write(secret := secrets.token_hex(32))
    except OSError as error:
        raise DisqError(
            f"{path} could not be written: {error.strerror}. Set DISQ_HOME to a folder that can be."
        ) from error
    return secret.encode()
