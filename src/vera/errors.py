"""The one error type that users see."""

from collections.abc import Iterable, Sequence

from vera.secrets.urls import without_logins


class VeraError(Exception):
    """What happened and what to do about it, as one line."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(without_logins(f"{problem} {remedy}"))


def reinstall_with(extra: str) -> str:
    """The remedy for a missing extra. It names no package, since Vera is in no registry."""
    return f"Reinstall Vera with the extra, as in `pip install '.[{extra}]'` in its checkout."


def unknown_name(what: str, name: str, valid: Iterable[str]) -> VeraError:
    """An error for a misspelt name that offers the nearest valid one."""
    from difflib import get_close_matches

    names = sorted(valid)
    nearest = get_close_matches(name.lower(), names, n=1, cutoff=0.0)
    remedy = f"Did you mean {nearest[0]!r}?" if nearest else "Leave it out."
    listing = f" Valid: {', '.join(names)}." if 1 < len(names) <= 24 else ""
    return VeraError(f"Unknown {what} {without_logins(name)[:80]!r}.", remedy + listing)


def some_of(names: Sequence[str], most: int = 5) -> str:
    """For a message."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
