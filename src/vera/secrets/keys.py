"""Private keys in a text, however they are quoted, escaped, joined or commented out.

A key is a sign that one starts, and then its material. Code that only names the sign has none.
"""

import re
from binascii import a2b_base64, b2a_base64
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

MAX_KEY_BYTES = 16_000
MIN_MATERIAL_CHARS = 40
# Between two lines of a key there may be quotes, a comment's sign, or a call such as `builder.append(`.
MAX_GLUE_CHARS = 60
# In base64 the kind of character changes at four places in ten, and in names at two or fewer.
MIN_RANDOM_CHANGES = 0.27


class _Form(NamedTuple):
    rule: str
    needle: bytes  # that the start holds, and that is quicker to look for
    start: bytes


_FORMS = (
    _Form("PEM private key", b"PRIVATE", rb"PRIVATE(?:[^\w-]{1,12}|_|%20)KEY(?: BLOCK)?[^\w-]{0,12}-{4,5}"),
    _Form("OpenVPN key", b"BEGIN OpenVPN", rb"BEGIN OpenVPN [ \w-]{1,30}?-----"),
    _Form("PuTTY key", b"Private-Lines", rb"Private-Lines: *\d+"),
    # The first bytes of PKCS #1, PKCS #8, SEC 1 and OpenSSH's format, for keys that have lost their header.
    _Form("private key in base64", b"MII", rb"(?=MII[\w+/]{3}IBA(?:A[JK]|DA|DCC))"),
    _Form("private key in base64", b"AgE", rb"(?=MIG[\w+/]AgE(?:AMB|BBD)|MIH[\w+/]AgE(?:AMB|BBE))"),
    _Form("private key in base64", b"CAQ", rb"(?=MH[cQ]CAQEEI|MC4CAQAwBQYDK2V|MEECAQAwEw)"),
    _Form("private key in base64", b"b3BlbnNzaC1rZXktdjE", rb"(?=b3BlbnNzaC1rZXktdjE)"),
    _Form("JSON web key", b"kty", rb"""(?<![\w-])d\\?["']? ?(?::|=>) *\\?["'](?=[\w-]{40})"""),
    _Form("XML key", b"RSAKeyValue", rb"(?:<D>|&lt;D&gt;)"),
    _Form("age key", b"AGE-SECRET-KEY-1", rb"AGE-SECRET-KEY-(?=1[0-9A-Z]{58})"),
    _Form("WireGuard key", b"[Interface]", rb"PrivateKey *= *(?=[\w+/]{43}=)"),
)
# A whole PEM or JSON file that was encoded once more, at each of base64's three alignments.
_ENCODED_HEADERS = [b2a_base64(b"PRIVATE KEY---"[skip : skip + 12], newline=False) for skip in range(3)]
_LINE_END = rb"\\+(?:[nrt]|u000[aAdD]|x0[aAdD])|`[nr]|%0[aAdD]|&#\w{1,3};|<br ?/?>"
_FIELD = rb"(?:Proc-Type|DEK-Info|Version|Comment|Subject|Charset): [^\n\\]{0,100}"
_ESCAPED = rb"\\+/|\\+u00(?:2[bBfF]|3[dD])|%(?:2[bBfF]|3[dD])"
_PIECE = rb"(?P<end>-----)|%b|%b|(?P<run>(?:[A-Za-z0-9+/]|%b|[_-](?=[_-]{0,2}[A-Za-z0-9]))++)" % (
    _LINE_END,
    _FIELD,
    _ESCAPED,
)
_DER_START = re.compile(rb"M[A-I][A-Za-z0-9+/]{14}")
_AFTER_MATERIAL = re.compile(rb"=|\s*-----")
_CHANGE_OF_KIND = rb"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])"


def key_in(source: bytes) -> str:
    """The rule by which a text holds a private key, if it does."""
    return next((rule for rule, _ in keys_in(source)), "")


def keys_in(source: bytes) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    """Each key's rule, and the spans of its material."""
    for rule, needle, start in _FORMS:
        read_until = 0
        for sign in re.finditer(start, source) if needle in source else ():
            if sign.end() >= read_until and (spans := _material(source, sign.end())):
                read_until = spans[-1][1]
                yield rule, spans
    for header in filter(source.__contains__, _ENCODED_HEADERS):
        for found in re.finditer(header + rb"[A-Za-z0-9+/\s]{0,%d}" % MAX_KEY_BYTES, source):
            encoded = b"".join(found[0].split())
            decoded = a2b_base64(encoded[: len(encoded) // 4 * 4])
            if _material(decoded.partition(b"-----")[2], 0):
                yield "PEM key in base64", [each.span() for each in re.compile(rb"\S+").finditer(source, *found.span())]


def _material(source: bytes, start: int) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    glue = 0
    for piece in re.compile(_PIECE).finditer(source, start, start + MAX_KEY_BYTES):
        if piece["end"] or glue > MAX_GLUE_CHARS:
            break
        run = piece["run"] or b""
        is_whole_line = len(run) >= 56 and b"_" not in run and run.strip(b"xX")
        is_like_the_last = spans and len(run) == spans[-1][1] - spans[-1][0]
        is_first_line = not spans and not glue and _DER_START.match(run)
        is_last_line = spans and run and not glue and _AFTER_MATERIAL.match(source, piece.end())
        # What follows the sign directly, or other material, need not look random.
        is_placed = (is_whole_line and (spans or not glue)) or is_like_the_last or is_first_line or is_last_line
        if is_placed or _is_random(run):
            spans.append(piece.span())
            glue = 0
        else:
            glue += len(run)
    is_excerpt = len(spans) == 1 and source.startswith((b"...", "…".encode()), spans[0][1])
    return spans if _is_enough([end - begin for begin, end in spans]) and not is_excerpt else []


def _is_enough(widths: list[int]) -> bool:
    """A key comes in one piece, or wrapped at one width. A secret scanner's list of prefixes does neither."""
    is_wrapped = len(set(widths[:-1])) == 1 and widths[-1] <= widths[0]
    longest = max((width * (count if count > 2 else 1) for width, count in Counter(widths).items()), default=0)
    return (sum(widths) if is_wrapped else longest) >= MIN_MATERIAL_CHARS


def _is_random(run: bytes) -> bool:
    """A digest, which is in lower case, is not."""
    return (
        len(run) >= 12 and not run.islower() and len(re.findall(_CHANGE_OF_KIND, run)) >= MIN_RANDOM_CHANGES * len(run)
    )
