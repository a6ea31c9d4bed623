"""What a project says that it is."""

import re
from collections.abc import Sequence

from vera.records import FileEntry
from vera.store.protocols import Snapshot

MAX_READ_BYTES = 8000
MIN_PROSE_WORDS = 4
MAX_DESCRIPTION_CHARS = 240

_README = re.compile(r"(?i)readme(\.\w+)?")
_CODE_OR_COMMENT = re.compile(r"(?ms)^```.*?^```|<!--.*?-->")
_HEADING = re.compile(r"(?m)^#.*$|^.*\n[=-]{3,}$")
_IMAGE_TAG_OR_LINK_TARGET = re.compile(r"!\[[^\]]*\](?:\([^)]*\))?|<[^>]*>|(?<=\])[(\[][^)\]]*[)\]]")
_MARKUP_SIGN = re.compile(r"[\[\]*`]|^>")


def description(snapshot: Snapshot, folder: str, files: Sequence[FileEntry]) -> str:
    """The first paragraph of prose before the second heading of a folder's README."""
    readme = next((file for file in files if _README.fullmatch(file.path, len(folder))), None)
    text = snapshot.text(readme)[:MAX_READ_BYTES].decode(errors="ignore") if readme else ""
    opening = "\n\n".join(_HEADING.split(_CODE_OR_COMMENT.sub("", text))[:2])
    for paragraph in re.split(r"\n\s*\n", opening):
        words = _MARKUP_SIGN.sub("", _IMAGE_TAG_OR_LINK_TARGET.sub("", paragraph)).split()
        prose = " ".join(words)
        if len(words) >= MIN_PROSE_WORDS and prose[0].isalpha() and "|" not in prose:
            is_short = len(prose) <= MAX_DESCRIPTION_CHARS
            return prose if is_short else prose[:MAX_DESCRIPTION_CHARS].rpartition(" ")[0] + " …"
    return ""
