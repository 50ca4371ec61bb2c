"""Object stores and other filesystems, through fsspec."""

import functools
import os
from collections.abc import Sequence
from typing import Any

from iceplan._storage import Storage
from iceplan.errors import UnsupportedError


class FsspecStorage(Storage):
    """Any fsspec filesystem, such as `s3fs.S3FileSystem(...)`.

    Set `atomic_create` only if `pipe_file(..., mode="create")` is a conditional write on this
    store. Many filesystems look first and then write, and two commits could both seem to win.
    """

    def __init__(self, filesystem: Any, *, atomic_create: bool = False) -> None:
        self._filesystem = filesystem
        self.atomic_create = atomic_create

    def read_range(self, path: str, offset: int, length: int) -> tuple[bytes, int]:
        """Read part of a file."""
        # A cached listing would hide other writers' commits.
        self._filesystem.invalidate_cache(path)
        info = self._filesystem.info(path)
        if info["type"] == "directory":
            raise IsADirectoryError("it is a folder")
        size = info["size"]
        end = min(offset + length, size)
        return self._filesystem.cat_file(path, start=offset, end=end) if offset < end else b"", size

    def list(self, folder: str) -> Sequence[str]:
        """List a folder's files."""
        self._filesystem.invalidate_cache(folder)
        entries = self._filesystem.ls(folder, detail=True)
        return [it["name"].rpartition("/")[2] for it in entries if it["type"] != "directory"]

    def create(self, path: str, data: bytes) -> None:
        """Write a new file."""
        self._filesystem.pipe_file(path, data, mode="create")

    def replace(self, path: str, data: bytes) -> None:
        """Write a file, new or not."""
        self._filesystem.pipe_file(path, data)

    def delete(self, path: str) -> None:
        """Remove a file."""
        self._filesystem.rm_file(path)


def default_storage(scheme: str) -> Storage:
    """Return fsspec's filesystem for a scheme, with the settings that it finds by itself."""
    return _default_storage(scheme, os.getpid())


# fsspec would make a client for each thread. A forked process needs its own.
@functools.cache
def _default_storage(scheme: str, _process: int) -> Storage:
    try:
        import fsspec

        return FsspecStorage(fsspec.filesystem(scheme))
    except (ImportError, ValueError) as error:
        raise UnsupportedError(
            f"no storage serves {scheme}:// URLs ({error}): install fsspec and its package for "
            "that store, or pass Runtime(storage=...)"
        ) from error
