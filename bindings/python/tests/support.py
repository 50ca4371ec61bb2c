"""Paths and helpers that several test modules share."""

import functools
import json
import shutil
from pathlib import Path

import msgpack
import wasmtime

import iceplan

ROOT = Path(__file__).resolve().parents[3]
WASM = ROOT / "guest/module/iceplan.wasm"
TABLES = ROOT / "testdata/tables"
SAMPLE = TABLES / "sample"
SAMPLE_FILES = 434


def copy_table(name: str, folder: Path) -> Path:
    return Path(shutil.copytree(TABLES / name, folder / name))


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def metadata_of(table: Path) -> dict:
    version = (table / "metadata/version-hint.text").read_text().strip()
    return json.loads((table / f"metadata/v{version}.metadata.json").read_text())


def tasks_by_path(table) -> dict:
    """Return what a rewrite must not change."""
    tasks = table.new_scan().include_column_stats().plan_files()
    return {task.file.path: (task.file, sorted(it.path for it in task.deletes)) for task in tasks}


class Hooked(iceplan.LocalStorage):
    """Local files that call `before(method, path)` and `after(method, path)` around their work."""

    def __init__(self, before=None, after=None):
        self.before = before or (lambda *_: None)
        self.after = after or (lambda *_: None)

    def _around(self, method, path, *arguments):
        self.before(method, path)
        result = getattr(super(), method)(path, *arguments)
        self.after(method, path)
        return result

    read_range = functools.partialmethod(_around, "read_range")
    create = functools.partialmethod(_around, "create")

    def open(self, table, **policy):
        return iceplan.Runtime(iceplan.Policy(**policy), storage={"file": self}).open_table(table)


def open_with(table, **policy):
    return iceplan.Runtime(iceplan.Policy(**policy)).open_table(table)


def scripted_module(*steps, version=1) -> bytes:
    """Return a module that sends `steps` whatever it is told, and traps when they run out."""
    messages = [msgpack.packb(step) for step in steps]
    data = "".join(
        f"\\{byte:02x}" for it in messages for byte in len(it).to_bytes(4, "little") + it
    )
    exports = "".join(f'(export "{name}")' for name in ("open", "plan", "rewrite", "resume"))
    text = f"""(module
        (memory (export "memory") 32)
        (data (i32.const 0) "{data}")
        (global $next (mut i32) (i32.const 0))
        (func (export "_initialize"))
        (func (export "abi_version") (result i32) (i32.const {version}))
        (func (export "input") (param i32) (result i32) (i32.const 65536))
        (func {exports} (param i32) (result i64) (local $size i32) (local $at i32)
            (local.set $size (i32.load (global.get $next)))
            (if (i32.eqz (local.get $size)) (then unreachable))
            (local.set $at (i32.add (global.get $next) (i32.const 4)))
            (global.set $next (i32.add (local.get $at) (local.get $size)))
            (i64.or (i64.shl (i64.extend_i32_u (local.get $at)) (i64.const 32))
                    (i64.extend_i32_u (local.get $size)))))"""
    return bytes(wasmtime.wat2wasm(text))
