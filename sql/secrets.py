"""Tell a database's URL, and hide its password. This lives in the lowest layer so that every error can use it."""

import re

URL = re.compile(r"(?P<scheme>[a-z][a-z0-9]+)(\+\w+)?://(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
PORT_AND_PARAMETERS = r"\d+(?:[/,][^\s@?]*)?\?\w+="  # In HOST:5432/db?user=me@example.org, nothing is a password.
AFTER_THE_LOGIN = r"[^\s@?]*\?\w+=|[^\s@]*(?:\s|$)"  # The host, up to the parameters or the end.
IN_A_URL = re.compile(  # A URL taken for a path has lost one slash.
    rf"\w:/{{1,2}}[^\s:/\[]*:(?!{PORT_AND_PARAMETERS})(?P<password>\S+?)@(?={AFTER_THE_LOGIN})"
)
IN_A_PARAMETER = re.compile(
    r"[?&]\w*(password|passcode|token|secret|private_?key)=(?P<password>[^&\s]+)", re.IGNORECASE
)
QUOTED = r"""\\?'+(?:\\.|[^'\\])*'*|"[^"]*"|\{[^}]*\}"""
IN_KEYWORDS = re.compile(  # As in "host=db password='a b'" or "Server=db;Pwd=ab".
    rf"(?<![?&\w])\w*(password|pwd)\s*=\s*(?P<password>(?:{QUOTED})\S*|(?:\\.|\S)+)", re.IGNORECASE
)
PATTERNS = (IN_A_URL, IN_A_PARAMETER, IN_KEYWORDS)


def is_url(text: object) -> bool:
    return isinstance(text, str) and URL.fullmatch(text.strip()) is not None


def passwords(text: str) -> list[str]:
    return [found["password"] for pattern in PATTERNS for found in pattern.finditer(text)]


def hide_passwords(text: str) -> str:
    for pattern in PATTERNS:
        text = pattern.sub(lambda found: found[0][: found.start("password") - found.start()] + _mask(found), text)
    return text


def _mask(found: re.Match[str]) -> str:
    return "***" + found.string[found.end("password") : found.end()]
