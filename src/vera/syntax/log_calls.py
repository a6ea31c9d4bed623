"""Whether a call only writes to a log, by the names that logging libraries and projects' own helpers give it."""

import re

from vera.terms import split_identifier

_LOGGERS = frozenset({"log", "logger", "logging", "console", "tracing", "slog", "klog", "glog", "logrus", "timber"})
# `fatal` and `panic` end the program, and a console's `print` is a program's output.
_LEVEL = re.compile(
    r"(?:trace|debug|info|information|notice|warn|warning|error|exception|critical|verbose|severe|fine|log|[deivw])"
    r"(?:f|ln|w|x)?|print(?:f|ln)"
)
_CALLEE = re.compile(
    r"(?:await )?((?:[\w$@]+(?:(?<=ogger)\(\w{0,30}\))?(?:[?&!]?\.|::?|->)){0,6})(\w+)(!?)(?:\(| +[^\s=:+|<])"
)


def is_log_call(code: str) -> bool:
    """Of code that starts with the call: `self.logger.info(`, `log_error(`, `Rails.logger.warn "`, `debug!(`."""
    if not (callee := _CALLEE.match(code)):
        return False
    receivers = {word for name in re.findall(r"\w+", callee[1]) for word in split_identifier(name)[-1:]}
    first, *rest = split_identifier(callee[2]) or [""]
    if first == "log" and rest:
        return bool(_LEVEL.fullmatch(rest[0]))
    if not _LOGGERS.isdisjoint(receivers):
        return first == "with" or bool(_LEVEL.fullmatch(first))
    if callee[3]:  # a macro
        return not rest and "print" not in first and bool(_LEVEL.fullmatch(first))
    return first == "log" and receivers <= {"self", "this"}
