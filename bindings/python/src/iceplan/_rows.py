"""A caller's rows, as the module takes them."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

from iceplan.filters import _literal


def rows_json(rows: Iterable[Mapping[str, object]]) -> str:
    """Return a JSON array, with values in Iceberg's single-value form."""
    return json.dumps([_single_value(row) for row in rows])


def _single_value(value: Any) -> object:
    match value:
        case None:
            return None
        case Mapping():
            return {str(name): _single_value(member) for name, member in value.items()}
        case list() | tuple():
            return [_single_value(item) for item in value]
        case float() if math.isnan(value):
            return "NaN"
        case bytes():
            return value.hex()
    return _literal(value)
