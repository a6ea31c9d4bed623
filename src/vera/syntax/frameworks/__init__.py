"""What libraries and frameworks make of a language's code. `README.md` explains the captures."""

LEADING_CAPTURES = frozenset({"env", "sql", "sql.any", "route", "route.maybe", "route.group", "unlisted"})
COMPANION_CAPTURES = frozenset({"path", "method", "handler"})
