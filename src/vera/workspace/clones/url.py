"""A git URL with an optional `#REV`. No error repeats it: a malformed one may hold a password anywhere."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from vera.errors import VeraError

PROTOCOLS = ("https", "ssh", "file")

_HOST = r"(?P<host>\w[\w.-]*|\[[\da-f:]+\])"
_FORMS = (
    rf"(?P<scheme>https)://(?:(?P<secret>[^/?]*)@)?{_HOST}(?P<rest>(?::\d+)?/[^?@]+)",
    rf"(?P<scheme>ssh)://(?:(?P<user>\w[^/:@]*)(?::(?P<secret>[^/]*))?@)?{_HOST}(?P<rest>(?::\d+)?/[^@]+)",
    r"(?P<scheme>file)://(?:localhost)?(?P<rest>/.+)",
    rf"(?P<user>\w[\w.-]*)@{_HOST}(?P<rest>:[^:@-][^@]*)",
)
_REVISION = r"(?!.*\.\.)[\w@][\w./+@-]*"


@dataclass(frozen=True)
class GitUrl:
    public: str  # without credentials
    revision: str  # empty for the default branch
    secret: str = field(repr=False)

    @property
    def label(self) -> str:
        return f"{self.public}#{self.revision}" if self.revision else self.public

    @property
    def login(self) -> tuple[str, str]:
        """The user and the password. ssh takes no password from a URL."""
        user, _, password = (re.sub("[\n\0]", "", unquote(part)) for part in self.secret.partition(":"))
        return (user, password) if self.public.startswith("https:") else ("", "")

    @property
    def name(self) -> str:
        path = self.public.removesuffix(".git").rstrip("/")
        return unquote(re.split("[/:]", path)[-1])

    @property
    def key(self) -> str:
        """Hosts serve one repository with or without `.git`; on a disk they are two folders."""
        return f"{self.public if self.public.startswith('file:') else self.public.removesuffix('.git')}#{self.revision}"

    def without_secrets(self, text: str) -> str:
        """Git's messages can hold the user's name, which is often a token."""
        text = re.sub(r"(?<=https://)[^/\s]*@", "", text)
        password = self.secret.partition(":")[2] or self.secret
        for spelling in filter(None, (password, unquote(password))):
            text = text.replace(spelling, "***")
        return text


def parse_url(given: str) -> GitUrl:
    address, _, revision = given.strip().partition("#")
    address = address.rstrip("/")
    if "://" in address and address.partition("://")[0].lower() not in PROTOCOLS:
        raise VeraError("Vera clones only over https, ssh and file.", "Use the repository's https or ssh URL.")
    match = next(filter(None, (re.fullmatch(form, address, re.IGNORECASE) for form in _FORMS)), None)
    if match is None or not given.isprintable():
        forms = "https://host/owner/name, git@host:owner/name or file:///path"
        raise VeraError("That is not a git URL.", f"Write {forms}, and percent-encode any / # ? or @ in a password.")
    if revision and not re.fullmatch(_REVISION, revision):
        raise VeraError("What follows # in the URL is not a revision.", "Name one branch, tag or commit there.")
    parts = match.groupdict("")
    scheme, user, secret = (parts.get(name, "") for name in ("scheme", "user", "secret"))
    start = (scheme and f"{scheme.lower()}://") + (user and f"{user}@")
    end = parts.get("host", "").lower() + parts["rest"]
    return GitUrl(start + end, revision, secret)
