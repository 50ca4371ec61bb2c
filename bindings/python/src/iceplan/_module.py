"""Compiles iceplan.wasm once a process, and keeps the machine code on disk."""

import contextlib
import functools
import hashlib
import importlib.metadata
import logging
import os
import platform
import sys
import threading
from pathlib import Path
from typing import NamedTuple

import wasmtime

from iceplan._local import LocalStorage
from iceplan.errors import InvalidArgumentError

_CACHED_MODULES = 4

_log = logging.getLogger("iceplan")
_lock = threading.Lock()
_compiled: dict[bytes | None, "Compiled"] = {}


class Compiled(NamedTuple):
    engine: wasmtime.Engine
    module: wasmtime.Module
    digest: str


@functools.cache
def _engine() -> wasmtime.Engine:
    return wasmtime.Engine()


def load(wasm: bytes | None, cache_dir: Path | None) -> Compiled:
    """Return `wasm`, or else the bundled module, compiled."""
    with _lock:
        if wasm not in _compiled:
            _compiled[wasm] = _load(wasm or _bundled().read_bytes(), cache_dir)
        return _compiled[wasm]


def default_cache_dir() -> Path | None:
    chosen = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    base = Path(os.path.expanduser(chosen or usual))
    return base / "iceplan" / "python" if base.is_absolute() else None


def _load(wasm: bytes, cache_dir: Path | None) -> Compiled:
    digest = hashlib.sha256(wasm).hexdigest()[:32]
    if not (cache_dir and _is_private(cache_dir)):
        return Compiled(_engine(), _compile(wasm), digest)
    name = f"{digest}-{importlib.metadata.version('wasmtime')}-{platform.machine()}.cwasm"
    return Compiled(_engine(), _through_cache(wasm, cache_dir / name), digest)


def _bundled() -> Path:
    here = Path(__file__).resolve()
    packaged = here.with_name("iceplan.wasm")
    # Only a built package holds a copy. A checkout has the original.
    return packaged if packaged.exists() else here.parents[4] / "guest/module/iceplan.wasm"


def _is_private(folder: Path) -> bool:
    """Whether only this user can write to `folder`, whose files run as native code."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError as error:
        _log.info("not caching the compiled module: %s", error)
        return False
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        _log.warning("not caching the compiled module: other users can write to %s", folder)
        return False
    return True


def _through_cache(wasm: bytes, file: Path) -> wasmtime.Module:
    # It may be missing, cut short, or made for another processor.
    with contextlib.suppress(wasmtime.WasmtimeError):
        return wasmtime.Module.deserialize_file(_engine(), str(file))
    module = _compile(wasm)
    try:
        LocalStorage().replace(str(file), bytes(module.serialize()))
        for old in sorted(file.parent.glob("*.cwasm"), key=os.path.getmtime)[:-_CACHED_MODULES]:
            old.unlink()
    except OSError as error:
        _log.info("not caching the compiled module: %s", error)
    return module


def _compile(wasm: bytes) -> wasmtime.Module:
    try:
        return wasmtime.Module(_engine(), wasm)
    except wasmtime.WasmtimeError as error:
        raise InvalidArgumentError(f"the module does not compile: {error}") from error
