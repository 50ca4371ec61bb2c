"""Translates PyIceberg's filters into iceplan's."""

import uuid
from collections.abc import Callable, Iterator
from typing import Any

from pyiceberg import expressions as theirs
from pyiceberg import types
from pyiceberg.conversions import to_json
from pyiceberg.expressions.visitors import BooleanExpressionVisitor

from iceplan import filters as ours
from iceplan._metadata import Field, Schema
from iceplan.filters import Expression

_BUILDERS: dict[type, Callable[..., Expression]] = {
    theirs.BoundIsNull: ours.is_null,
    theirs.BoundNotNull: ours.not_null,
    theirs.BoundIsNaN: ours.is_nan,
    theirs.BoundNotNaN: ours.not_nan,
    theirs.BoundEqualTo: ours.equal,
    theirs.BoundNotEqualTo: ours.not_equal,
    theirs.BoundLessThan: ours.less_than,
    theirs.BoundLessThanOrEqual: ours.less_than_or_equal,
    theirs.BoundGreaterThan: ours.greater_than,
    theirs.BoundGreaterThanOrEqual: ours.greater_than_or_equal,
    theirs.BoundStartsWith: ours.starts_with,
    theirs.BoundNotStartsWith: ours.not_starts_with,
    theirs.BoundIn: ours.in_,
    theirs.BoundNotIn: ours.not_in,
}


class Translator(BooleanExpressionVisitor[Expression]):
    """Visits a bound filter that has no NOT. A predicate that might mean less becomes true.

    PyIceberg binds to the current schema even for an old snapshot, and iceplan to the snapshot's,
    so columns are matched by id.
    """

    def __init__(self, schema: Schema) -> None:
        self._columns = {field.id: (name, field.type) for name, field in _walk(schema.fields)}
        self.exact = True
        """Whether every predicate was kept."""

    def visit_true(self) -> Expression:
        return ours.ALWAYS_TRUE

    def visit_false(self) -> Expression:
        return ours.ALWAYS_FALSE

    def visit_and(self, left_result: Expression, right_result: Expression) -> Expression:
        return left_result & right_result

    def visit_or(self, left_result: Expression, right_result: Expression) -> Expression:
        return left_result | right_result

    def visit_not(self, child_result: Expression) -> Expression:
        return self._drop()

    def visit_unbound_predicate(self, predicate: theirs.UnboundPredicate) -> Expression:
        return self._drop()

    def visit_bound_predicate(self, predicate: theirs.BoundPredicate) -> Expression:
        field = predicate.term.ref().field
        name, type_name = self._columns.get(field.field_id, ("", ""))
        build = _BUILDERS.get(type(predicate))
        if not build or type_name != str(field.field_type):
            return self._drop()
        try:
            if isinstance(predicate, theirs.BoundSetPredicate):
                return build(
                    name, [_value(field.field_type, it.value) for it in predicate.literals]
                )
            if isinstance(predicate, theirs.BoundLiteralPredicate):
                return build(name, _value(field.field_type, predicate.literal.value))
        except (TypeError, ValueError, OverflowError):
            return self._drop()
        return build(name)

    def _drop(self) -> Expression:
        self.exact = False
        return ours.ALWAYS_TRUE


def _walk(fields: tuple[Field, ...], prefix: str = "") -> Iterator[tuple[str, Field]]:
    for field in fields:
        yield prefix + field.name, field
        if field.type == "struct":
            yield from _walk(field.fields, f"{prefix}{field.name}.")


def _value(kind: Any, value: Any) -> Any:
    if isinstance(value, float) and not abs(value) > 0:
        raise ValueError("Arrow, unlike Iceberg, takes -0.0 for 0.0 and does not order NaN")
    if isinstance(kind, types.UUIDType) and isinstance(value, bytes):
        return uuid.UUID(bytes=value)
    if isinstance(kind, types.DecimalType):
        return value
    return to_json(kind, value)
