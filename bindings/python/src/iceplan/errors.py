"""The errors that iceplan raises: one class for each code of the ABI."""

from collections.abc import Mapping


class IceplanError(Exception):
    """The base of every error. Match on the class or on `code`, never on the message."""

    code = "internal"
    """The kind of failure, as the other hosts name it."""

    def __init__(self, message: str, details: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.details = dict(details or {})
        """May hold `path`, `limit` and `position`."""


class InvalidArgumentError(IceplanError):
    """An unknown snapshot, ref, column or option, or calls that do not combine."""

    code = "invalid-argument"


class InvalidFilterError(IceplanError):
    """A filter that does not parse, or does not fit the schema."""

    code = "invalid-filter"


class NotFoundError(IceplanError):
    """A missing file, folder or table."""

    code = "not-found"


class AlreadyExistsError(IceplanError):
    """A file to create that exists."""

    code = "already-exists"


class CorruptError(IceplanError):
    """A metadata file that is damaged, or contradicts another."""

    code = "corrupt"


class UnsupportedError(IceplanError):
    """Valid Iceberg, or a store, that iceplan cannot handle."""

    code = "unsupported"


class DeniedError(IceplanError):
    """A path that the policy does not allow."""

    code = "denied"


class UnauthorizedError(IceplanError):
    """A store or a catalog that refuses the credentials."""

    code = "unauthorized"


class StorageError(IceplanError):
    """Any other failure of a store or a catalog."""

    code = "storage"


class LimitError(IceplanError):
    """A limit of the policy that was passed."""

    code = "limit"


class OutOfMemoryError(IceplanError):
    """Work that does not fit in `Policy.memory`."""

    code = "out-of-memory"


class CanceledError(IceplanError):
    """A call that was stopped. Ctrl-C raises `KeyboardInterrupt` as usual."""

    code = "canceled"


class TimedOutError(IceplanError):
    """A call that passed `Policy.timeout`."""

    code = "timeout"


class ConflictError(IceplanError):
    """Other commits kept winning. The table is unchanged."""

    code = "conflict"


class CommitUnknownError(IceplanError):
    """A commit that may have been applied. Nothing was deleted."""

    code = "commit-unknown"


class InternalError(IceplanError):
    """A fault in iceplan."""

    code = "internal"
