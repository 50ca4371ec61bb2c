"""Watching calls."""

import contextlib
import contextvars
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """How far a phase such as `reading manifests` has come. `total` is 0 when unknown."""

    phase: str
    done: int
    total: int


@dataclass(frozen=True)
class Usage:
    """What one call used. The `max_` fields of `Policy` bound the counters of the same names."""

    operation: str
    """`open`, `describe`, `plan`, `inspect` or `rewrite`."""
    duration: float
    """In seconds."""
    instances: int = 0
    memory: int = 0
    """The sum of the instances' sizes."""
    files_read: int = 0
    bytes_read: int = 0
    bytes_inflated: int = 0
    """Avro blocks that zlib inflated for the module."""
    bytes_spilled: int = 0
    bytes_written: int = 0
    results: int = 0
    """Tasks, rows, skips, snapshots or manifests."""


@dataclass(frozen=True)
class Observer:
    progress: Callable[[Progress], object] | None = None
    warning: Callable[[str], object] | None = None
    usage: Callable[[Usage], object] | None = None

    def warn(self, message: str) -> None:
        if self.warning:
            self.warning(message)
        else:
            logging.getLogger("iceplan").warning("%s", message)


current = contextvars.ContextVar[Observer | None]("iceplan.observer", default=None)


@contextlib.contextmanager
def observe(
    *,
    progress: Callable[[Progress], object] | None = None,
    warning: Callable[[str], object] | None = None,
    usage: Callable[[Usage], object] | None = None,
) -> Iterator[None]:
    """Watch the calls that start in a `with` block. A stream starts at its first result.

    The functions run on the caller's thread. Without `warning`, warnings go to the `iceplan`
    logger. `usage` is told of each call once it has ended in any way.
    """
    token = current.set(Observer(progress, warning, usage))
    try:
        yield
    finally:
        current.reset(token)
