"""What libraries and frameworks make of a language's code. `README.md` explains the captures."""

ROUTE_CAPTURES = ("route", "route.maybe", "route.resource")
PREFIX_CAPTURES = ("route.group", "route.router", "route.mount", "route.base")
ENV_SETUP_CAPTURES = ("env.prefix", "env.automatic")
LEADING_CAPTURES = frozenset(
    {"env", "sql", "sql.any", "unlisted", *ROUTE_CAPTURES, *PREFIX_CAPTURES, *ENV_SETUP_CAPTURES}
)
COMPANION_CAPTURES = frozenset({"path", "method", "handler", "router", "target", "label", "module", "options"})
