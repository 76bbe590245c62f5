"""Rewrite `select top N` as `limit`, and leave everything else as it was typed."""

import re

from liftdb.dialect.tokens import Token, span, split, tokenize
from liftdb.sql import InputError, render

SET_OPERATORS = {"union", "except", "intersect"}
CLAUSES = {"from", "where", "group", "having", "window", "qualify", "order"}
DIRECTIONS = {"asc", "desc", "nulls", "first", "last"}


def rewrite_top(sql: str) -> str:
    """Return one statement with every `top` rewritten, from the last to the first, so inner ones go first."""
    while "top" in sql.lower():
        tokens = tokenize(sql)
        tops = [index for index in range(1, len(tokens)) if _is_top(tokens, index)]
        if not tops:
            break
        sql = _rewrite(sql, tokens, tops[-1])
    return sql


def _is_top(tokens: list[Token], index: int) -> bool:
    before = [token.word for token in tokens[max(index - 2, 0) : index]]
    if tokens[index].word != "top" or not (
        before[-1] == "select" or before in (["select", "distinct"], ["select", "all"])
    ):
        return False
    following = [token.word for token in tokens[index + 1 : _after_amount(tokens, index) + 1]] or [""]
    if following[0] == "(":  # A call of the user's own function named top is followed by no select list.
        return following[-1] not in {",", ")", "from", "as", "over"}
    return re.fullmatch(r"'?[\d_.]*\d'?", following[0]) is not None


def _after_amount(tokens: list[Token], top: int) -> int:
    """Return the index that follows the number, or the bracketed expression, after `top`."""
    if top + 1 < len(tokens) and tokens[top + 1].text == "(":
        closing = (i for i in range(top + 2, len(tokens)) if tokens[i].depth == tokens[top].depth)
        return next(closing, len(tokens)) + 1
    return top + 2


def _rewrite(sql: str, tokens: list[Token], top: int) -> str:
    select = top - 1 if tokens[top - 1].word == "select" else top - 2
    start = _after_amount(tokens, top)
    amount = span(sql, tokens[top + 1 : start])
    percent = _words(tokens, start, "percent")
    ties = _words(tokens, start + percent, "with", "ties")
    start += percent + 2 * ties
    end, in_set_operation = _extent(tokens, select)
    body = tokens[start:end]
    if not body:
        raise InputError(f"`top {amount}` needs columns after it, as in `select top {amount} * from ...`.")
    if _find(body, {"limit", "offset"}) < len(body):
        raise InputError("A select cannot have both `top` and `limit` or `offset`. Keep one.")
    clauses, order = _find(body, CLAUSES), _find(body, {"order"})
    if ties and (order == len(body) or _words(body, order + 2, "all")):
        raise InputError("`top ... with ties` needs an `order by` that names its columns, to say what a tie is.")
    is_plain = amount.isdecimal() and (not percent or int(amount) <= 100)  # Any other is checked when it is known.
    query = render(
        "scripts/top",
        select=span(sql, tokens[select:top]),
        columns=span(sql, body[:clauses]),
        clauses=span(sql, body[clauses:order]),
        order=span(sql, body[order:]),
        amount=amount,
        is_plain=is_plain,
        percent=percent,
        keys=[_sort_key(sql, key, body[:clauses]) for key in split(body[order + 2 :], ",")] if ties else [],
    )
    return sql[: tokens[select].start] + (f"({query})" if in_set_operation else query) + sql[tokens[end - 1].end :]


def _extent(tokens: list[Token], select: int) -> tuple[int, bool]:
    """Return the index that follows this select, and whether it is a branch of a union or the like."""
    depth = tokens[select].depth
    first = next((i + 1 for i in range(select, -1, -1) if tokens[i].depth < depth), 0)
    earlier = [token.word for token in tokens[first:select] if token.depth == depth]
    end = next((i for i in range(select, len(tokens)) if tokens[i].depth < depth), len(tokens))
    for index in range(select, end):
        if tokens[index].depth == depth and (
            _words(tokens, index, "on", "conflict") or _words(tokens, index, "returning")
        ):
            end = min(end, index)
    branch_end = select + _find(tokens[select:end], SET_OPERATORS)
    if branch_end < end:
        return branch_end, True
    if not SET_OPERATORS.intersection(earlier):
        return end, False
    # As in T-SQL, a final `order by` sorts the whole union, unless an earlier branch shows that each has its own.
    return (end if "order" in earlier else select + _find(tokens[select:end], {"order", "limit"})), True


def _sort_key(sql: str, key: list[Token], columns: list[Token]) -> dict[str, str | None]:
    """Split an `order by` item. It is `selected` if it names or numbers a column of the result."""
    length = 1 + _find(key[1:], DIRECTIONS) if len(key) > 1 else 1
    expression = span(sql, key[:length])
    named = [column for column in split(columns, ",") if len(column) == 1 or _ends_in_a_name(column)]
    names = {column[-1].word.strip('"') for column in named}
    selected = expression if expression.lower().strip('"') in names else None
    return {
        "expression": expression,
        "selected": f"#{expression}" if expression.isdigit() else selected,
        "direction": span(sql, key[length:]),
    }


def _ends_in_a_name(column: list[Token]) -> bool:
    """Tell `t.x`, `f(y) x` and `y as x` from `2 * x`."""
    if column[-2].text == ".":
        return len(column) == 3
    return column[-2].word not in {"and", "or", "not", "like"} and bool(re.search(r"""[\w)\]'"]$""", column[-2].text))


def _find(tokens: list[Token], words: set[str]) -> int:
    """Return the index of the first of the words used as a keyword at the first token's depth, or the length."""
    for index, token in enumerate(tokens):
        is_name = index > 0 and tokens[index - 1].word in {".", "as", "distinct", "within"}
        is_call = token.word in DIRECTIONS and _words(tokens, index + 1, "(")
        if token.word in words and token.depth == tokens[0].depth and not is_name and not is_call:
            return index
    return len(tokens)


def _words(tokens: list[Token], index: int, *words: str) -> bool:
    return tuple(token.word for token in tokens[index : index + len(words)]) == words
