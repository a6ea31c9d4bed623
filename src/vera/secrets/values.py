"""The values in a credential file, and their masking in other text, such as a command's output."""

import re
from collections.abc import Collection

from vera.secrets.names import secret_by_name

# A value without quotes is only looked at, since more pairs may follow within it, as in a connection string.
_PAIR = re.compile(
    r"""(?P<key>(?<![\w.-])[\w.-]{1,80})["']?[ \t]*(?:=>|[=:>]|(?<=password)[ \t])[ \t]*"""
    r"""(?:"(?P<double>(?:\\.|[^"\\])*+)"|'(?P<single>[^']*)'|(?=(?P<bare>[^\s"'{\[].{0,300}?)(?:\s+#|</|,?\s*$)))""",
    re.MULTILINE,
)
_KEY_OF_A_PASSWORD = re.compile(r"(?i)pass|pwd|secret|(?:^|_)(?:pin|pw)$")
_KEY_OF_A_TOKEN = re.compile(r"(?i)token|key|auth(?!or\b|or_)|credential|salt|pepper")
_KEY_OF_A_SETTING = re.compile(
    r"(?i)(?:ur[il]|host|port|file|path|dir|ttl|size|length|name|user|type|mode|provider|realm|timeout|algorithm|prefix"
    r"|header|expir\w+|lifetime|enabled)$"
)
# Masked on their own, these would garble much other text.
_ORDINARY = re.compile(
    r"(?i).{0,3}|true|false|null|none|\$\{?[A-Z_]+\}?|[.~]*/[a-z_./-]*"
    r"|test(?:ing)?|password|secret|token|admin|root|user|guest|local|default|example|development|postgres|mysql|redis"
)
_WORD_OR_NUMBER = re.compile(r"[a-z]{1,9}|\d{1,5}")
_PASSWORDS_BY_PLACE = re.compile(r"://[^\s/:]*:([^\s/]+)@|^[^\s:]+:[\d*]+:[^\s:]+:[^\s:]+:(.+)", re.MULTILINE)  # pgpass
_BLOCK = re.compile(r"(?mi)^( *)[\w.-]*(?:pass|secret|token|key)[\w.-]*: *[|>][+-]?\n((?:\1 +.*\n?)+)")  # of YAML
_TOKEN = re.compile(r"[\w+/-]{8,}=*", re.ASCII)
_RANDOM = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{8,}")
_VARIABLE = re.compile(r"[A-Z][A-Z\d_]*\s*=(?!=*$)")
_LONGEST = 4096
_BEFORE_THE_VALUE = re.compile(r"""\s*(?:export |# ?)?["']?[\w.-]{1,40}["']?\s*[=:](?!=*$)\s*|""")
_FILE_OF_A_PATCH = re.compile(r"^(?=diff --git |commit [0-9a-f]{7})", re.MULTILINE)


def values_in(text: str) -> set[str]:
    """What is worth masking wherever it occurs, and each variable's line, as `grep -h` or `env` prints it."""
    values = [
        found[found.lastindex or 0] for pattern in (_PASSWORDS_BY_PLACE, _BLOCK) for found in pattern.finditer(text)
    ]
    for pair in _PAIR.finditer(text):
        key, value = pair["key"], pair["double"] or pair["single"] or pair["bare"] or ""
        is_secret = _KEY_OF_A_PASSWORD.search(key) or (
            _KEY_OF_A_TOKEN.search(key) and not _WORD_OR_NUMBER.fullmatch(value)
        )
        values += [value] if is_secret and not _KEY_OF_A_SETTING.search(key) else []
        values += [line] if _VARIABLE.match(line := pair[0] + (pair["bare"] or "")) else []
    for token in _TOKEN.findall(text):
        values += [token, *runs] if (runs := _RANDOM.findall(token)) else []
    if re.fullmatch(r"[^\s=]{6,200}", text.strip()):  # a file that is one password
        values.append(text)
    lines = (line.strip()[:_LONGEST] for value in values for line in value.split("\n"))
    return {line for line in lines if not _ORDINARY.fullmatch(line)}


def without_values(text: str, values: Collection[str], file_names: Collection[str]) -> str:
    """Also masks each line that a search or a patch takes from a credential file, of which it may show only a part."""
    if file_names:
        names = "|".join(map(re.escape, file_names))
        found_line = (
            rf"(?m)^((?:[^\s:]+:)?(?:[^\n:]*/)?(?:{names})(?::\d+:|-\d+-|:(?!\d+$| [A-Z][a-z]+ [a-z])|-(?=\S*=)))(.*)"
        )
        if any(name in text for name in file_names):
            text = re.sub(found_line, lambda line: line[1] + _masked_line(line[2]), text)
    if "diff --git " in text:
        text = "".join(map(_masked_patch, _FILE_OF_A_PATCH.split(text)))
    for value in sorted((each for each in values if each in text), key=len, reverse=True):
        pattern, mask = re.escape(value), "*" * len(value)
        if _VARIABLE.match(value):
            pattern, mask = rf"(?m)(?:^|(?<=^export )|(?<=\d[:-])){pattern}(?=\s*(?:#|$))", _masked_line(value)
        elif len(value) < 12:  # it may be part of any word
            pattern = rf"(?<![^\W_]){pattern}(?![^\W_])"
        text = re.sub(pattern, mask, text)
    return text


def _masked_line(line: str) -> str:
    kept = _BEFORE_THE_VALUE.match(line)
    assert kept
    return kept[0].ljust(len(line), "*")


def _masked_patch(patch: str) -> str:
    heading, start, hunks = patch.partition("\n@@")
    if not any(map(secret_by_name, re.findall(r"(?m)^(?:---|\+\+\+) \"?([^\t\n\"]+)", heading))):
        return patch
    hunks = re.sub(
        r"(?m)(?<=\n)([ +-])(.*)|( @@ )(.*)",
        lambda line: (line[1] or line[3]) + _masked_line(line[2] or line[4] or ""),
        hunks,
    )
    return heading + start + hunks
