"""What scans and inspections share: immutable lists of refinements."""

import copy
import datetime
from typing import Self

from iceplan._version import Version
from iceplan._wire import Body
from iceplan.errors import InvalidArgumentError
from iceplan.filters import Expression

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


class Builder:
    """Records calls. The guest checks them, so a mistake is reported by the method that runs."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._refinements: tuple[Body, ...] = ()
        self._settings: Body = {}

    def _refine(self, op: str, **arguments: object) -> Self:
        refined = copy.copy(self)
        refined._refinements += ({"op": op, **_dashed(arguments)},)
        return refined

    def _set(self, **settings: object) -> Self:
        changed = copy.copy(self)
        changed._settings = {**self._settings, **_dashed(settings)}
        return changed

    def _request(self) -> Body:
        return {"source": self._version.source, "refinements": self._refinements, **self._settings}


class SnapshotChoice(Builder):
    """Chooses one snapshot. The default is the current one, and the choices do not combine."""

    def use_snapshot(self, snapshot_id: int) -> Self:
        """Read a snapshot, under the schema that it was written with."""
        return self._refine("use-snapshot", id=snapshot_id)

    def use_ref(self, name: str) -> Self:
        """Read a branch under the current schema, or a tag under its snapshot's."""
        return self._refine("use-ref", name=name)

    def as_of_time(self, time: datetime.datetime | int | str) -> Self:
        """Read the snapshot that was current at a time.

        It is an aware datetime, milliseconds since 1970, or the text of a date or a timestamp,
        which is UTC unless it has an offset.
        """
        if isinstance(time, str):
            return self._refine("as-of-time", value=time)
        if isinstance(time, datetime.datetime):
            time = (_aware(time) - _EPOCH) // datetime.timedelta(milliseconds=1)
        return self._refine("as-of-time", id=time)


def filter_value(expression: Expression | str) -> str:
    # Text goes as it is, so that an error's position counts from its start.
    return expression if isinstance(expression, str) else expression.json


def end_of_diff(end: int | datetime.datetime | str | None) -> str:
    if isinstance(end, datetime.datetime):
        return _aware(end).isoformat()
    return "" if end is None else str(end)


def _aware(time: datetime.datetime) -> datetime.datetime:
    if time.utcoffset() is None:
        raise InvalidArgumentError(f"{time} has no time zone: give it one")
    return time


def _dashed(arguments: Body) -> Body:
    return {name.replace("_", "-"): value for name, value in arguments.items()}
