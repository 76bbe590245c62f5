"""Tell a database's URL, and hide its password. This lives in the lowest layer so that every error can use it."""

import re

URL = re.compile(r"(?P<scheme>[a-z][a-z0-9]+)(\+\w+)?://(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
IN_A_URL = re.compile(r"\w:/{1,2}[^\s:/]*:(?P<password>\S+)@")  # A URL taken for a path has lost one slash.
IN_A_PARAMETER = re.compile(
    r"[?&]\w*(password|passcode|token|secret|private_?key)=(?P<password>[^&\s]+)", re.IGNORECASE
)


def is_url(text: object) -> bool:
    return isinstance(text, str) and URL.fullmatch(text.strip()) is not None


def passwords(text: str) -> list[str]:
    return [found["password"] for pattern in (IN_A_URL, IN_A_PARAMETER) for found in pattern.finditer(text)]


def hide_passwords(text: str) -> str:
    for pattern in (IN_A_URL, IN_A_PARAMETER):
        text = pattern.sub(lambda found: found[0][: found.start("password") - found.start()] + _mask(found), text)
    return text


def _mask(found: re.Match[str]) -> str:
    return "***" + found.string[found.end("password") : found.end()]
