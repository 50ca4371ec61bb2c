"""The messages of docs/abi.md, to and from Python values."""

import dataclasses
import functools
import types
import typing
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import msgpack

from iceplan.errors import IceplanError, InternalError, InvalidArgumentError

T = TypeVar("T")

Body = Mapping[str, Any]
Needs = Mapping[str, Callable[[Any], object]]
"""Handlers by step kind. Each takes a step's body and returns its answer's, or DECLINE."""

DECLINE = object()

# A table's strings need not be UTF-8, and must come back byte for byte.
_STRAY_BYTES = "surrogateescape"
_ERRORS = {kind.code: kind for kind in IceplanError.__subclasses__()}


def pack(message: object) -> bytes:
    try:
        packed: bytes = msgpack.packb(message, unicode_errors=_STRAY_BYTES)
    except (OverflowError, TypeError, UnicodeError) as error:
        raise InvalidArgumentError(f"an argument cannot be sent to the module: {error}") from error
    return packed


class Step:
    """One reply of the guest. It stays packed until it is used, so that it queues cheaply."""

    __slots__ = ("data", "kind")

    def __init__(self, data: bytes) -> None:
        self.data = data
        head = msgpack.Unpacker(max_buffer_size=256)
        head.feed(data[:256])
        try:
            head.read_array_header()
            self.kind: str = head.unpack()
        except (ValueError, msgpack.UnpackException) as error:
            raise InternalError(f"the module sent a malformed step: {error}") from error

    def body(self, *, lists: bool = False) -> Any:
        """Unpack the body, with arrays as tuples unless `lists`."""
        # unpackb refuses any declared length that the message could not hold.
        try:
            return msgpack.unpackb(
                self.data, use_list=lists, strict_map_key=False, unicode_errors=_STRAY_BYTES
            )[1]
        except (ValueError, msgpack.UnpackException) as error:
            raise InternalError(f"the module sent a malformed {self.kind}: {error}") from error


def encode_error(error: IceplanError) -> Body:
    return {"code": error.code, "message": str(error), "details": error.details}


def decode_error(body: Body) -> IceplanError:
    error = _ERRORS.get(body["code"], IceplanError)(body.get("message", ""), body.get("details"))
    error.code = body["code"]
    return error


def decode(kind: type[T], body: Body | None) -> T:
    """Build a dataclass from a map whose keys are its field names with dashes."""
    body = body or {}
    readers = _readers(typing.cast(Hashable, kind))
    return kind(**{name: read(body.get(key)) for name, key, read in readers})


def encode(value: Any) -> Any:
    """Undo `decode`."""
    if dataclasses.is_dataclass(value):
        return {name.replace("_", "-"): encode(item) for name, item in vars(value).items()}
    return [encode(item) for item in value] if isinstance(value, tuple | list) else value


@functools.cache
def _readers(kind: Any) -> list[tuple[str, str, Callable[[Any], Any]]]:
    hints = typing.get_type_hints(kind)
    return [(name, name.replace("_", "-"), _reader(hint)) for name, hint in hints.items()]


def _reader(hint: Any) -> Callable[[Any], Any]:
    """Return what reads a value of a type. Nil is the type's zero, unless it is optional."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is types.UnionType:
        present = _reader(arguments[0]) if len(arguments) == 2 else lambda value: value
        return lambda value: None if value is None else present(value)
    if origin is tuple:
        item = _reader(arguments[0])
        return lambda values: tuple(map(item, values or ()))
    if origin is not None:
        return lambda mapping: mapping or {}
    if dataclasses.is_dataclass(hint):
        return functools.partial(decode, typing.cast("type[Any]", hint))
    return lambda value: hint() if value is None else value
