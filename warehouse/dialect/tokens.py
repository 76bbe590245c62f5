"""Split SQL into tokens with DuckDB's own tokenizer, so that strings and comments are never mistaken for code."""

from dataclasses import dataclass
from itertools import pairwise

import duckdb


@dataclass(frozen=True)
class Token:
    text: str
    start: int  # In characters.
    depth: int  # Brackets open around it. A bracket is outside itself.

    @property
    def word(self) -> str:
        return self.text.lower()

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokenize(sql: str) -> list[Token]:
    """Return every token but the comments."""
    sql = sql.replace("\u00a0", " ")  # Pasted from a document. The parser takes it for a space; the tokenizer does not.
    encoded = sql.encode()  # DuckDB counts in bytes.
    found = [(0, duckdb.token_type.comment), *duckdb.tokenize(sql), (len(encoded), None)]
    tokens, start, depth = [], 0, 0
    for (first, kind), (after, _) in pairwise(found):
        piece = encoded[first:after].decode()
        if kind != duckdb.token_type.comment and (text := piece.strip()):
            depth -= text in (")", "]", "}")
            tokens.append(Token(text, start + piece.index(text), depth))
            depth += text in ("(", "[", "{")
        start += len(piece)
    return tokens


def split(tokens: list[Token], separator: str) -> list[list[Token]]:
    """Cut at each separator that is outside the tokens' own brackets."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator and (token.depth == tokens[0].depth or separator == ";"):
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def span(sql: str, tokens: list[Token]) -> str:
    """Return the text from the first token to the last."""
    return sql[tokens[0].start : tokens[-1].end] if tokens else ""
