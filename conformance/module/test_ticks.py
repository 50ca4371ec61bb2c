"""A host can cancel only between steps, so long work must take them often.

Work is counted in wasmtime's fuel, about a unit an instruction, so no clock is involved. Each
input makes one loop of the module long.
"""

import gzip
import json
import os
from pathlib import Path

import msgpack
import pytest
import wasmtime

ROOT = Path(__file__).resolve().parents[2]
FOLDER = "s3://warehouse/db/events/metadata"
METADATA = f"{FOLDER}/v24.metadata.json"
SAMPLE = {
    f"{FOLDER}/{it.name}": it.read_bytes()
    for it in (ROOT / "testdata/tables/sample/metadata").iterdir()
}

# Some tens of milliseconds. The collector cannot tick, and takes most of that on these heaps.
LONGEST_STEP = 500_000_000
ALL_FUEL = 1 << 60


@pytest.fixture(scope="module")
def module():
    config = wasmtime.Config()
    config.consume_fuel = True
    config.cache = True
    engine = wasmtime.Engine(config)
    return engine, wasmtime.Module.from_file(engine, ROOT / "guest/module/iceplan.wasm")


def answer(kind, body, files):
    if kind == "read":
        return "ok", {"files": [read(files, **wanted) for wanted in body["files"]]}
    if kind == "list":
        return "ok", {"names": [path.rpartition("/")[2] for path in files]}
    if kind == "now":
        return "ok", {"time-ms": 0, "random": os.urandom(16)}
    return "declined", None  # So the module inflates, deflates and sorts by itself.


def read(files, path, offset, length):
    if path not in files:
        return {"error": {"code": "not-found", "message": path}}
    return {"data": files[path][offset : offset + length], "size": len(files[path])}


def fuel_of_steps(module, files, export, request):
    engine, compiled = module
    store, linker = wasmtime.Store(engine), wasmtime.Linker(engine)
    store.set_wasi(wasmtime.WasiConfig())
    store.set_fuel(ALL_FUEL)
    linker.define_wasi()
    exports = linker.instantiate(store, compiled).exports(store)
    exports["_initialize"](store)
    message, kind = {"source": {"location": FOLDER}, **request}, None
    while kind != "done":
        data = msgpack.packb(message)
        store.set_fuel(ALL_FUEL)
        exports["memory"].write(store, data, exports["input"](store, len(data)))
        address, size = divmod(exports[export](store, len(data)), 1 << 32)
        yield ALL_FUEL - store.get_fuel()
        step = exports["memory"].read(store, address, address + size)
        kind, body = msgpack.unpackb(step, strict_map_key=False)
        assert kind != "error", body
        export, message = "resume", answer(kind, body, files)


def repeated(avro, times):
    """Return an Avro file with its blocks over and over."""
    header, sync, blocks = avro.partition(avro[-16:])
    return header + sync + blocks * times


def long_manifests():
    manifests = [path for path in SAMPLE if path.endswith(".avro") and "/snap-" not in path]
    return SAMPLE | {path: repeated(SAMPLE[path], 100) for path in manifests}


def long_lists():
    return {
        path: repeated(data, 3000) if "/snap-" in path else data for path, data in SAMPLE.items()
    }


def edited(edit, pack=bytes):
    metadata = json.loads(SAMPLE[METADATA])
    edit(metadata)
    return SAMPLE | {METADATA: pack(json.dumps(metadata).encode())}


def add_history(metadata):
    first = metadata["snapshots"][0]
    for n in range(1, 30_000):
        metadata["snapshots"].append(first | {"snapshot-id": n, "parent-snapshot-id": n + 1})
        metadata["snapshot-log"].append({"snapshot-id": n, "timestamp-ms": n})


def add_schemas(metadata):
    fields = [
        {"id": 100 + n, "name": f"c{n}", "required": False, "type": "long"} for n in range(300)
    ]
    metadata["schemas"] += [
        {"type": "struct", "schema-id": 9 + n, "fields": fields} for n in range(800)
    ]


def crowded_folder():
    files = {path: data for path, data in SAMPLE.items() if "version-hint" not in path}
    return files | {f"{FOLDER}/{n:032x}-m0.avro": b"" for n in range(100_000)}


def where(text):
    return {"refinements": [{"op": "filter", "value": text}]}


def aggregates(text):
    return {"output": "aggregates", "aggregates": text}


def at_least(rows):
    return {"op": "min-rows-requested", "id": rows}


def sorted_files(*columns):
    select = {"op": "select", "names": ["file_path"]}
    return {"table": "files", "refinements": [select, {"op": "sort-by", "names": columns}]}


ROW_DELETES = {"scan": "incremental-changelog", "refinements": [{"op": "row-deletes"}]}

WORK = {
    "pruning entries": (long_manifests, "plan", where("id < 0")),
    "streaming tasks": (long_manifests, "plan", {"refinements": [{"op": "include-column-stats"}]}),
    "packing groups": (long_manifests, "plan", {"output": "groups"}),
    "explaining": (long_manifests, "plan", where("id = 5") | {"output": "explanation"}),
    "aggregating": (long_manifests, "plan", where("id > 5") | aggregates("count(id), max(amount)")),
    "seeking rows": (long_manifests, "plan", {"refinements": [at_least(1 << 60)]}),
    "a changelog with row deletes": (long_manifests, "plan", ROW_DELETES),
    "summing partitions": (long_manifests, "inspect", {"table": "partitions"}),
    "filtering files": (long_manifests, "inspect", where("record_count < 0") | {"table": "files"}),
    "sorting files": (long_manifests, "inspect", sorted_files("partition", "file_path:desc")),
    "checking health": (long_manifests, "health", {}),
    "verifying": (long_manifests, "verify", {"data-files": True}),
    "comparing": (long_manifests, "diff", {"from": "1970-01-01"}),
    "rewriting": (long_manifests, "rewrite", {"dry-run": True, "sort-by": ["region"]}),
    "a long manifest list": (long_lists, "plan", where("region = 'eu'")),
    "a long history": (lambda: edited(add_history), "inspect", {"table": "history"}),
    "gzipped metadata": (lambda: edited(add_history, gzip.compress), "open", {}),
    "many schemas": (lambda: edited(add_schemas), "plan", {}),
    "a crowded folder": (crowded_folder, "open", {}),
    "many aggregates": (SAMPLE.copy, "plan", aggregates(",".join(["min(ts)"] * 3000))),
    "a long IN list": (SAMPLE.copy, "plan", where(f"id IN {tuple(range(200_000))}")),
    "a long OR": (SAMPLE.copy, "plan", where(" OR ".join(f"amount = {n}" for n in range(20_000)))),
}


@pytest.mark.parametrize("name", WORK)
def test_long_work_ticks(module, name):
    make_files, export, request = WORK[name]
    steps = list(fuel_of_steps(module, make_files(), export, request))
    assert sum(steps) > 2 * LONGEST_STEP, "the work is too short to show anything"
    assert max(steps) < LONGEST_STEP
