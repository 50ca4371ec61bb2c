"""The smallest useful host of iceplan.wasm, to start a host for another runtime from.

    python host.py MODULE TABLE [FILTER]

It plans a local table, and prints each data file with the number of its delete files and its
residual. It serves `read` and `list` and declines every other step, so the module inflates
manifests and runs its shards by itself. docs/abi.md describes each message.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import msgpack
import wasmtime

ABI_VERSION = 1
MEMORY = 512 << 20


class HostError(Exception):
    """An error with one of the ABI's codes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.body = {"code": code, "message": message}


class Guest:
    """An instance of the module. Another runtime changes this class, and little else."""

    def __init__(self, wasm: Path) -> None:
        config = wasmtime.Config()
        config.cache = True
        engine = wasmtime.Engine(config)
        self.store = wasmtime.Store(engine)
        self.store.set_limits(memory_size=MEMORY)
        # WASI serves only the Go runtime, so it gets no folders, arguments or environment.
        wasi = wasmtime.WasiConfig()
        wasi.inherit_stderr()
        self.store.set_wasi(wasi)
        linker = wasmtime.Linker(engine)
        linker.define_wasi()
        instance = linker.instantiate(self.store, wasmtime.Module.from_file(engine, wasm))
        self.exports = cast(Any, instance.exports(self.store))
        self.exports["_initialize"](self.store)
        if self.exports["abi_version"](self.store) != ABI_VERSION:
            raise HostError("unsupported", f"{wasm} does not have ABI version {ABI_VERSION}")

    def call(self, export: str, message: object) -> tuple[str, Any]:
        """Send one message, and return the kind and the body of the next step."""
        memory = self.exports["memory"]
        data = msgpack.packb(message, unicode_errors="surrogateescape")
        # Wasm integers arrive signed, and addresses are unsigned.
        address = self.exports["input"](self.store, len(data)) & 0xFFFFFFFF
        memory.write(self.store, data, address)
        result = self.exports[export](self.store, len(data))
        address, size = (result >> 32) & 0xFFFFFFFF, result & 0xFFFFFFFF
        reply = memory.read(self.store, address, address + size)
        step = msgpack.unpackb(reply, strict_map_key=False, unicode_errors="surrogateescape")
        return step[0], step[1]


class Files:
    """Local files below the place that the user named. The table does not choose what is read."""

    def __init__(self, table: Path) -> None:
        self.allowed = table.parent if table.suffix in (".json", ".gz") else table

    def check(self, path: str) -> Path:
        resolved = Path(path.removeprefix("file:")).resolve()
        if not resolved.is_relative_to(self.allowed):
            raise HostError("denied", f"{path} is outside {self.allowed}")
        return resolved

    def read(self, path: str, offset: int, length: int) -> dict[str, Any]:
        resolved = self.check(path)
        try:
            with resolved.open("rb") as file:
                size = file.seek(0, os.SEEK_END)
                file.seek(offset)
                return {"data": file.read(max(0, min(length, size - offset))), "size": size}
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return {"error": HostError("not-found", f"{path} does not exist").body}
        except OSError as error:
            return {"error": HostError("storage", f"cannot read {path}: {error}").body}

    def names(self, path: str) -> list[str]:
        folder = self.check(path)
        return [it.name for it in folder.iterdir() if it.is_file()] if folder.is_dir() else []


def run(guest: Guest, files: Files, operation: str, request: Any) -> Iterator[tuple[str, Any]]:
    """Drive an operation. Yield the steps that are not needs, and last its `done`."""
    kind, body = guest.call(operation, {**request, "limits": {"memory": MEMORY}})
    while kind not in ("done", "error"):
        answer: tuple[str, Any] = ("declined", None)
        if kind == "read":
            # A key that is left out has its zero value.
            ranges = [(f["path"], f.get("offset", 0), f.get("length", 0)) for f in body["files"]]
            answer = "ok", {"files": [files.read(*wanted) for wanted in ranges]}
        elif kind == "list":
            answer = "ok", {"names": files.names(body["path"])}
        else:
            yield kind, body
        kind, body = guest.call("resume", answer)
    if kind == "error":
        raise HostError(body["code"], body["message"])
    yield kind, body


def plan(guest: Guest, table: Path, text: str) -> Iterator[tuple[str, list[str], str]]:
    """Yield each task's data file, delete files and residual filter."""
    files = Files(table)
    *_, (_, opened) = run(guest, files, "open", {"source": {"location": str(table)}})
    request = {
        "source": opened["source"],
        "scan": "table",
        "output": "files",
        "refinements": [{"op": "filter", "value": text}],
    }
    # Each delete file and residual is sent once, and tasks refer to it by index.
    deletes: list[str] = []
    residuals: list[str] = []
    for kind, body in run(guest, files, "plan", request):
        if kind == "delete-files":
            deletes += [file[1] for file in body]
        elif kind == "tasks":
            residuals[body[0] :] = [residual[1] for residual in body[1] or ()]
            for task in body[2]:
                yield task[0][1], [deletes[index] for index in task[4] or ()], residuals[task[3]]


def main(wasm: str, table: str, text: str = "true") -> None:
    # A plan is whole only once it is done, so nothing is printed before then.
    tasks = list(plan(Guest(Path(wasm)), Path(table).resolve(), text))
    for path, deletes, residual in tasks:
        print(path, len(deletes), residual, sep="\t")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit("usage: python host.py MODULE TABLE [FILTER]")
    try:
        main(*sys.argv[1:])
    except HostError as error:
        sys.exit(str(error))
