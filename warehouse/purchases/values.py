"""The date, the amount and the condition that a setup reads from each row: a column, or an expression."""

from dataclasses import dataclass

from liftdb.dialect.expressions import Expression, as_typed, shell_word
from liftdb.inputs.features import is_number
from liftdb.inputs.sources import Source
from liftdb.sql import InputError, definition, ident, listing, literal
from liftdb.store.session import Session, users_sql

NEARLY_ALL = 0.9  # An expression is offered if it reads this share of the cells.
MOST_OFFERS = 2


@dataclass(frozen=True)
class Value:
    name: str  # A column's exact name, or the expression as the user wrote it.
    expression: str | None  # Its SQL, unless it is a column.
    columns: list[str]  # Those that it reads.
    type: str

    @classmethod
    def read(cls, session: Session, table: Source, given: str, option: str) -> "Value":
        if column := table.find(given):
            return cls(column, None, [column], table.columns[column])
        expression = Expression.parse(session, table, given, option)
        with users_sql(f"{option} can name only a row's own columns, without their table."):
            [kind] = session.columns(f"(select {expression.sql} from (from {table.sql}))").values()
        return cls(given.strip(), expression.sql, expression.columns, kind)

    @property
    def sql(self) -> str:
        return self.expression or ident(self.name)

    def written(self, session: Session) -> str:
        """Return it as a user would write it inside a longer expression."""
        return f"({self.name})" if self.expression else as_typed(session, self.name)


def condition(session: Session, table: Source, given: str) -> str:
    """Return the SQL of --where."""
    value = Value.read(session, table, given, "--where")
    if value.type != "BOOLEAN":
        raise InputError(f"--where takes a condition, such as \"status = 'paid'\", and {given!r} gives {value.type}.")
    return value.sql


def require_dates(session: Session, table: Source, given: str) -> None:
    value = Value.read(session, table, given, "--date")
    if not value.type.startswith(("DATE", "TIMESTAMP")):
        advice = _advice(session, table, value, "--date", "dates")
        raise InputError(f"{_subject(table, value)} holds {value.type}, not dates. {advice}")


def require_amounts(session: Session, table: Source, given: str) -> None:
    value = Value.read(session, table, given, "--amount")
    if is_number(value.type):
        return
    with users_sql():
        units = [unit for (unit,) in session.rows("purchases/values.units", rows=table.sql, value=value.sql)]
    advice = _advice(session, table, value, "--amount", "amounts")
    if len(units) > 1:
        one = shell_word(f"contains({value.written(session)}, {literal(units[0])})")
        advice = (
            f"Its amounts are in several currencies: {listing(units)}. Give --amount a column or an expression in one "
            f"currency, or leave it out. To score one currency's purchases alone, give --where {one}. "
            f"With that, {advice}"
        )
    raise InputError(f"{_subject(table, value)} holds {value.type}, not numbers. {advice}")


def _subject(table: Source, value: Value) -> str:
    return f"The expression {value.name!r}" if value.expression else f"Column {value.name!r} of {table.name}"


def _advice(session: Session, table: Source, value: Value, option: str, kind: str) -> str:
    """Return a cell, and the known ways of writing such values that read the column, each with what it makes of it."""
    ways = getattr(definition("purchases/values"), f"ways_to_{kind}")
    readings = [way.replace("CELL", value.sql) for way in ways]
    with users_sql():
        tried = session.rows("purchases/values.tried", rows=table.sql, value=value.sql, ways=readings, kind=kind)
    if not tried:
        return "It is empty."
    offers: dict[int, str] = {}  # Ways that give the same values have one digest.
    for way, (_, share, digest, cell, reading, stray) in zip(ways, tried, strict=True):
        if share >= NEARLY_ALL:
            offer = f"{option} {shell_word(way.replace('CELL', value.written(session)))} reads {cell!r} as {reading}"
            offers.setdefault(digest, offer + (f", but cannot read {stray!r}." if stray else "."))
    if offers:
        return " ".join(list(offers.values())[:MOST_OFFERS])
    *_, stray = max(tried, key=lambda row: row[1])
    return f"One cell is {stray!r}. Correct such cells and load it again, or give {option} an expression."
