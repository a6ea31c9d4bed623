"""The login in a URL that a user typed, rightly or wrongly, where a message is about to repeat it."""

import re

_LOGIN = (
    # After a scheme with any number of slashes, a name alone may be a token, though not for ssh.
    r"(?i)(?:(?:\b(?!file:)[a-z][a-z+]+:|https?;?)[/\\]+|https?:)(?!git@)"
    r"(?P<after_scheme>[^\s/\\#]+|[^\s/\\:@]+:(?!\d+/)[^\s'\"]+)@(?=[\w\[])"
    r"|(?<![\w:.-])(?!dep:)(?P<bare>[\w.%-]+:[^\s/@]+|[\w-]{20,})@(?=[\w.-]+\.[a-z]{2,}[/:])"
    r"|[?&]\w*(?:token|password|secret|key)=(?P<parameter>[^\s&#'\"]+)"
)


def without_logins(text: str) -> str:
    def hidden(found: re.Match[str]) -> str:
        start, end = found.span(found.lastindex or 0)
        return f"{text[found.start() : start]}***{text[end : found.end()]}"

    return re.sub(_LOGIN, hidden, text) if "@" in text or "=" in text else text
