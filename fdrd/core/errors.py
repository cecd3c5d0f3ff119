"""Errors that a user can mend, and how they end a process."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A problem with input, params or the machine. The message names the cause and the remedy."""


def printable(line: str) -> str:
    """A name must not be able to drive the terminal, or to pass for a line of ours."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


@contextmanager
def reported(status: int = 1) -> Iterator[None]:
    """End the process with one message and no traceback for what is not a bug."""
    try:
        yield
    except (UserError, OSError) as error:
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = ". Free some disk space and run the same command again." if full else ""
        print(printable(f"error: {error}{remedy}"), file=sys.stderr)
        sys.exit(status)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        sys.exit(130)
