"""Errors that end a command with one line and an exit status."""

from collections.abc import Iterable


class ClcheckError(Exception):
    """clcheck itself failed."""

    exit_status = 125


class UsageError(ClcheckError):
    """Wrong usage, configuration or input file."""

    exit_status = 2


class NotExecutableError(ClcheckError):
    exit_status = 126


class NotFoundError(ClcheckError):
    exit_status = 127


def suggestion(word: str, known: Iterable[str]) -> str:
    """The tail of a message about a misspelt name: the nearest known ones, or nothing."""
    import difflib

    nearest = difflib.get_close_matches(word, list(known), n=3, cutoff=0.5)
    return f"; did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
