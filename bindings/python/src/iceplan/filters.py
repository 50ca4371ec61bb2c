"""Row filters, from text, from the REST catalog's JSON or from builders.

They combine with `&`, `|` and `~`. Put values that others supply in builders, not in text.
"""

import datetime
import decimal
import json
import math
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeAlias

from iceplan.errors import InvalidFilterError

Literal: TypeAlias = (
    bool | int | float | str | bytes | decimal.Decimal | uuid.UUID | datetime.date | datetime.time
)
"""A value to test against. A string may also spell a date, a time, a decimal or a UUID."""


@dataclass(frozen=True, slots=True)
class Expression:
    """A row filter. `str()` gives its text if it came from text or from a plan, else its JSON."""

    json: str
    """For a filter from a plan, this is the REST catalog's form."""
    text: str = field(default="", compare=False)
    sql: str = field(default="", compare=False)
    """A condition for a WHERE clause, if the filter came from a plan with `include_sql`."""

    @property
    def is_always_true(self) -> bool:
        """Whether this is the constant true. A task with such a residual needs no filtering."""
        return self.json == "true"

    def __str__(self) -> str:
        return self.text or self.json

    def __and__(self, other: "Expression | str") -> "Expression":
        return and_(self, other)

    def __or__(self, other: "Expression | str") -> "Expression":
        return or_(self, other)

    def __invert__(self) -> "Expression":
        return not_(self)

    def __bool__(self) -> NoReturn:
        # `a and b` would silently drop a filter, and `a or b` would lose rows.
        raise TypeError("combine filters with &, | and ~, not with and, or and not")


@dataclass(frozen=True, slots=True)
class Transform:
    """A partition transform of a column, such as `day("ts")`."""

    name: str
    column: str


Term: TypeAlias = str | Transform
"""What a predicate tests: a column's name, with dots for nested fields, or a transform of one."""

ALWAYS_TRUE = Expression("true")
"""Matches every row."""
ALWAYS_FALSE = Expression("false")
"""Matches no row."""


def where(text: str) -> Expression:
    """Take SQL-like text, such as `ts >= '2024-01-15' AND region IN ('eu', 'us')`."""
    return Expression(_dump({"type": "sql", "text": text}), text)


def filter_json(expression: str | bool | Mapping[str, Any]) -> Expression:
    """Take the REST catalog's JSON form, as text or parsed."""
    if not isinstance(expression, str):
        return Expression(_dump(expression))
    try:
        json.loads(expression)
    except ValueError as error:
        raise InvalidFilterError(f"the filter is not JSON: {error}") from error
    return Expression(expression.strip())


def and_(*filters: Expression | str) -> Expression:
    """Match the rows that all filters match."""
    return _join("and", filters) if filters else ALWAYS_TRUE


def or_(*filters: Expression | str) -> Expression:
    """Match the rows that any filter matches."""
    return _join("or", filters) if filters else ALWAYS_FALSE


def not_(expression: Expression | str) -> Expression:
    """Match the rows that a filter does not."""
    return Expression(f'{{"type":"not","child":{_built(expression).json}}}')


def equal(term: Term, value: Literal) -> Expression:
    """Match `term = value`."""
    return _predicate("eq", term, value=_literal(value))


def not_equal(term: Term, value: Literal) -> Expression:
    """Match `term != value`."""
    return _predicate("not-eq", term, value=_literal(value))


def less_than(term: Term, value: Literal) -> Expression:
    """Match `term < value`."""
    return _predicate("lt", term, value=_literal(value))


def less_than_or_equal(term: Term, value: Literal) -> Expression:
    """Match `term <= value`."""
    return _predicate("lt-eq", term, value=_literal(value))


def greater_than(term: Term, value: Literal) -> Expression:
    """Match `term > value`."""
    return _predicate("gt", term, value=_literal(value))


def greater_than_or_equal(term: Term, value: Literal) -> Expression:
    """Match `term >= value`."""
    return _predicate("gt-eq", term, value=_literal(value))


def in_(term: Term, values: Iterable[Literal]) -> Expression:
    """Match any of the values."""
    return _predicate("in", term, values=_literals(values))


def not_in(term: Term, values: Iterable[Literal]) -> Expression:
    """Match none of the values."""
    return _predicate("not-in", term, values=_literals(values))


def starts_with(term: Term, prefix: str) -> Expression:
    """Match strings that have a prefix."""
    return _predicate("starts-with", term, value=prefix)


def not_starts_with(term: Term, prefix: str) -> Expression:
    """Match strings that lack a prefix."""
    return _predicate("not-starts-with", term, value=prefix)


def is_null(term: Term) -> Expression:
    """Match nulls."""
    return _predicate("is-null", term)


def not_null(term: Term) -> Expression:
    """Match every value but null."""
    return _predicate("not-null", term)


def is_nan(term: Term) -> Expression:
    """Match NaN."""
    return _predicate("is-nan", term)


def not_nan(term: Term) -> Expression:
    """Match every value but NaN."""
    return _predicate("not-nan", term)


def bucket(column: str, n: int) -> Transform:
    """Take a column's hash bucket, from 0 to n-1."""
    return Transform(f"bucket[{n}]", column)


def truncate(column: str, width: int) -> Transform:
    """Cut a column to a width."""
    return Transform(f"truncate[{width}]", column)


def year(column: str) -> Transform:
    """Take the years since 1970 of a date or a timestamp."""
    return Transform("year", column)


def month(column: str) -> Transform:
    """Take the months since 1970 of a date or a timestamp."""
    return Transform("month", column)


def day(column: str) -> Transform:
    """Take the date of a date or a timestamp."""
    return Transform("day", column)


def hour(column: str) -> Transform:
    """Take the hours since 1970 of a timestamp."""
    return Transform("hour", column)


def _dump(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _built(expression: Expression | str) -> Expression:
    return where(expression) if isinstance(expression, str) else expression


def _join(operator: str, filters: tuple[Expression | str, ...]) -> Expression:
    if len(filters) == 1:
        return _built(filters[0])
    # Splicing keeps `a | b | c | ...` flat, so that it does not count as nesting.
    head, tail = '{"children":[', f'],"type":"{operator}"}}'
    children = (
        it.json[len(head) : -len(tail)]
        if isinstance(it, _Joined) and it.json.endswith(tail)
        else it.json
        for it in map(_built, filters)
    )
    return _Joined(head + ",".join(children) + tail)


class _Joined(Expression):
    """A filter whose JSON `_join` wrote."""

    __slots__ = ()


def _predicate(operator: str, term: Term, **operands: object) -> Expression:
    subject: object = term
    if isinstance(term, Transform):
        subject = {"type": "transform", "transform": term.name, "term": term.column}
    return Expression(_dump({"type": operator, "term": subject, **operands}))


def _literals(values: Iterable[Literal]) -> list[object]:
    if isinstance(values, str | bytes):
        raise InvalidFilterError(f"expected a collection of values, not {values!r}")
    return [_literal(value) for value in values]


def _literal(value: Literal) -> object:
    match value:
        case float() if math.isnan(value):
            raise InvalidFilterError("cannot compare with NaN: use is_nan or not_nan")
        case float() if math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        case bool() | int() | float() | str():
            return value
        case bytes():
            return {"type": "literal", "data-type": "binary", "value": value.hex().upper()}
        case decimal.Decimal():
            return f"{value:f}"
        case uuid.UUID():
            return str(value)
        case datetime.date() | datetime.time():
            return value.isoformat()
    raise InvalidFilterError(f"cannot compare with {value!r}, a {type(value).__name__}")
