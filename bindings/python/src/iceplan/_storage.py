"""The interface to a store of files."""

import abc
import contextlib
from collections.abc import Iterator, Sequence

from iceplan import errors

_KINDS: list[tuple[type[Exception], type[errors.IceplanError]]] = [
    (FileNotFoundError, errors.NotFoundError),
    (IsADirectoryError, errors.NotFoundError),
    (NotADirectoryError, errors.NotFoundError),
    (FileExistsError, errors.AlreadyExistsError),
    (PermissionError, errors.UnauthorizedError),
    (NotImplementedError, errors.UnsupportedError),
]


class Storage(abc.ABC):
    """Serves the files of one or more URL schemes. Only `read_range` is needed to plan.

    Paths are whole URLs, exactly as the user or the table wrote them, and have passed the policy.
    Methods are called from several threads. They raise `FileNotFoundError` only when a file is
    known to be missing, and `PermissionError` when credentials are refused.
    """

    atomic_create = False
    """Whether, of racing calls of `create`, one wins and no reader sees a part of its data.

    Without that promise, a table in this store can be rewritten only through a catalog.
    """

    @abc.abstractmethod
    def read_range(self, path: str, offset: int, length: int) -> tuple[bytes, int]:
        """Return `length` bytes from `offset`, fewer only at the end, and the file's size.

        A length of 0 asks for the size alone. The length may be far beyond the file's.
        """

    def list(self, folder: str) -> Sequence[str]:
        """Return the base names of a folder's files, to find a table without a version hint."""
        raise NotImplementedError("the store cannot list")

    def create(self, path: str, data: bytes) -> None:
        """Make a file durably, or raise `FileExistsError`."""
        raise NotImplementedError("the store cannot create files")

    def replace(self, path: str, data: bytes) -> None:
        """Make a file, or swap its content atomically. It is used for the version hint alone."""
        raise NotImplementedError("the store cannot replace files")

    def delete(self, path: str) -> None:
        """Remove a file. A missing one may raise `FileNotFoundError`."""
        raise NotImplementedError("the store cannot delete files")


class RedirectError(Exception):
    """How `Storage.read_range` says that a file is elsewhere, so that the policy is asked."""

    def __init__(self, location: str) -> None:
        super().__init__(location)
        self.location = location
        """Where the file is now: an absolute URL."""


def translate(error: Exception, action: str, path: str) -> errors.IceplanError:
    """Turn a store's or a catalog's exception into an error that has a code and names the path."""
    if isinstance(error, errors.IceplanError):
        return error
    kind = next((ours for its, ours in _KINDS if isinstance(error, its)), errors.StorageError)
    cause = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
    translated = kind(f"cannot {action} {path}: {cause}", {"path": path})
    translated.__cause__ = error
    return translated


@contextlib.contextmanager
def translating(action: str, path: str) -> Iterator[None]:
    try:
        yield
    except errors.IceplanError:
        raise
    except Exception as error:
        raise translate(error, action, path) from error
