"""Errors that a user can mend."""


class DisqError(Exception):
    """Shown as it is, with no traceback: the message names the cause and the fix."""
