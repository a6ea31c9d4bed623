"""The values in a credential file, and their masking in other text, such as a command's output."""

import re
from collections.abc import Collection, Iterator

from vera.secrets.names import secret_by_name

# A value without quotes is only looked at, since more pairs may follow within it, as in a connection string.
_PAIR = re.compile(
    r"""(?P<key>(?<![\w.-])[\w.-]{1,80})["']?[ \t]*(?:=>|[=:>]|(?<=password)[ \t])[ \t]*"""
    r"""(?:"(?P<double>(?:\\.|[^"\\])*+)"|'(?P<single>[^']*)'|(?=(?P<bare>[^\s"'{\[].{0,300}?)(?:\s+#|</|,?\s*$)))""",
    re.MULTILINE,
)
_TELLING_KEY = re.compile(r"(?i)pass|pwd|secret|token|key|auth(?!or\b|or_)|credential|salt|pepper|dsn|(?:^|_)pin$")
_KEY_OF_A_SETTING = re.compile(
    r"(?i)(?:ur[il]|host|port|file|path|dir|ttl|size|length|name|user|type|mode|provider|realm|timeout|algorithm)$"
)
# Masked on their own, these would garble much other text.
_ORDINARY = re.compile(
    r"(?i)true|false|null|none|\$\{?[A-Z_]+\}?|[.~]*/[a-z_./-]*"
    r"|test(?:ing)?|password|secret|token|admin|root|user|guest|local|default|example|development|postgres|mysql|redis"
)
_PLAIN = re.compile(r"[A-Za-z][a-z_ .]*|[\d.:]+|\w+://(?:localhost|[\d.]+)(?::\d+)?(?:/[\w/]*)?")
_RANDOM = re.compile(r"(?=[\w+/-]*\d)(?=[\w+/-]*[A-Za-z])[\w+/-]{16,}=*", re.ASCII)
_SHORTEST, _SHORTEST_UNTOLD, _LONGEST = 4, 8, 4096
_BEFORE_THE_VALUE = re.compile(r"""\s*(?:export |# ?)?["']?[\w.-]{1,40}["']?\s*[=:](?!=*$)\s*|""")
_FILE_OF_A_PATCH = re.compile(r"^(?=diff --git |commit [0-9a-f]{7})", re.MULTILINE)


def values_in(text: str) -> Iterator[str]:
    """What is worth masking wherever it occurs."""
    for pair in _PAIR.finditer(text):
        value = pair["double"] or pair["single"] or pair["bare"] or ""
        is_told = _TELLING_KEY.search(pair["key"]) and not _KEY_OF_A_SETTING.search(pair["key"])
        is_variable = pair["key"].isupper() and "=" in pair[0]
        if is_told or (is_variable and len(value) >= _SHORTEST_UNTOLD and not _PLAIN.fullmatch(value)):
            lines = map(str.strip, value.split("\n"))
            yield from (each[:_LONGEST] for each in lines if len(each) >= _SHORTEST and not _ORDINARY.fullmatch(each))
        if is_variable and value:  # as `grep -h` or `env` prints it
            yield (pair[0] + (pair["bare"] or "")).partition("\n")[0][:_LONGEST]
    yield from (found[0][:_LONGEST] for found in _RANDOM.finditer(text))
    if re.fullmatch(r"[^\s=]{6,200}", text.strip()):  # a file that is one password
        yield text.strip()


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
        mask = _masked_line(value) if re.match(r"[A-Z][A-Z\d_]*\s*=(?!=*$)", value) else "*" * len(value)
        # A short one may be part of any word.
        pattern = re.escape(value) if len(value) >= 12 else rf"(?<![^\W_]){re.escape(value)}(?![^\W_])"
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
