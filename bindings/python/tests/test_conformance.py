"""Runs the cases that every host shares. testdata/README.md describes them."""

import functools
import json
import math

import pytest

import iceplan
from support import ROOT, TABLES

CASES = [
    pytest.param(file.stem, case, id=f"{file.stem}: {case['name']}")
    for folder in ("cases", "row-deletes")
    for file in sorted((ROOT / "testdata" / folder).glob("*.jsonl"))
    for case in map(json.loads, file.read_bytes().splitlines())
]
SCANS = {
    "table": iceplan.Table.new_scan,
    "batch": iceplan.Table.new_batch_scan,
    "incremental-append": iceplan.Table.new_incremental_append_scan,
    "incremental-changelog": iceplan.Table.new_incremental_changelog_scan,
    "position-deletes": iceplan.Table.new_position_deletes_scan,
}
STATS = (
    "column-sizes",
    "value-counts",
    "null-counts",
    "nan-counts",
    "lower-bounds",
    "upper-bounds",
)


@functools.cache
def open_table(name, workers, index_size=0):
    # With one manifest a shard, every scan of several manifests forks.
    runtime = iceplan.Runtime(iceplan.Policy(workers=workers), shard_size=1, index_size=index_size)
    return runtime.open_table(TABLES / name)


def test_cases_are_found():
    assert len(CASES) > 100


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(("name", "case"), CASES)
def test_case(name, case, workers):
    check(open_table(name, workers), case)


@pytest.mark.parametrize(("name", "case"), [it for it in CASES if "inspect" not in it.values[1]])
def test_case_while_building_the_index_and_from_it(name, case):
    table = open_table(name, 3, 16 << 20)
    table._version.origin.index.clear()
    check(table, case)
    check(table, case)


def check(table, case):
    try:
        actual = portable(answer(table, case))
    except iceplan.IceplanError as error:
        actual = {"error": error.code, "message": str(error)}
    expected = portable(case["expect"])
    assert actual.get("error") == expected.get("error"), actual.get("message")
    for key, value in expected.items():
        found = actual[key]
        if case.get("any-order") and key in ("rows", "groups"):
            found, value = sorted(found, key=identity), sorted(value, key=identity)
        assert only(found, value) == value, key


def answer(table, case):
    builder = table.inspect(case["inspect"]) if "inspect" in case else SCANS[case["scan"]](table)
    builder = functools.reduce(refine, case["refinements"], builder)
    if "inspect" in case:
        rows = [list(row.values()) for row in builder.rows()]
        return {"columns": [column.name for column in builder.columns()], "rows": rows}
    reports = []
    scan = builder.metrics_reporter(reports.append)
    if case["output"] == "groups":
        result = {"groups": [describe_group(group) for group in scan.plan_tasks()]}
    else:
        result = {"tasks": [describe_task(task) for task in scan.plan_files()]}
    resolved = scan.resolve()
    return result | {
        "snapshot-id": resolved.snapshot and str(resolved.snapshot.snapshot_id),
        "field-ids": sorted(field_ids(resolved.schema.fields)),
        "metrics": dict(reports[0].metrics) if reports else None,
    }


def refine(builder, refinement):
    op = refinement["op"]
    method = getattr(builder, op.replace("-", "_"))
    if op == "project":
        return method(iceplan.Schema(fields_of(refinement["schema"])))
    if op == "case-sensitive":
        return method(refinement.get("flag", False))
    ids = [int(refinement[key]) for key in ("id", "to-id") if key in refinement]
    texts = [refinement[key] for key in ("name", "value") if key in refinement]
    return method(*ids, *texts, *refinement.get("names") or ())


def fields_of(parent):
    return tuple(
        iceplan.Field(it["id"], it["name"], it["required"], it["type"], fields=fields_of(it))
        for it in parent.get("fields") or ()
    )


def field_ids(fields):
    return [it for field in fields for it in (field.id, *field_ids(field.fields))]


def describe_group(group):
    return {
        "key": group.grouping_key,
        "size": group.size_bytes,
        "rows": group.estimated_rows_count,
        "files": group.files_count,
        "tasks": [describe_task(task) for task in group.tasks],
    }


def describe_task(task):
    deletes = sorted(getattr(task, "deletes", ()), key=lambda file: file.path)
    described = {
        "file": describe_file(task.file),
        "start": task.start,
        "length": task.length,
        "size": task.size_bytes,
        "rows": task.estimated_rows_count,
        "residual": json.loads(task.residual.json),
        "deletes": [describe_file(file) for file in deletes],
    }
    if isinstance(task, iceplan.ChangelogScanTask):
        added = sorted(task.added_deletes, key=lambda file: file.path)
        described["added-deletes"] = [describe_file(file) for file in added]
        described["change"] = {
            "operation": task.operation,
            "ordinal": task.change_ordinal,
            "snapshot-id": str(task.commit_snapshot_id),
        }
    return described


def describe_file(file):
    stats = file.stats or [None] * len(STATS)
    return {name.replace("_", "-"): value for name, value in file._asdict().items()} | {
        "size": file.file_size_in_bytes,
        "equality-ids": file.equality_field_ids,
        "content-size": file.content_size_in_bytes,
        "stats": {name: by_id or {} for name, by_id in zip(STATS, stats, strict=True)},
    }


def portable(value):
    """Write a value as the cases do."""
    match value:
        case dict():
            return {str(key): portable(item) for key, item in value.items()}
        case list() | tuple():
            return [portable(item) for item in value]
        case bytes():
            return value.hex().upper()
        case float() if not math.isfinite(value):
            return json.dumps(value)
        case int() if abs(value) > 2**53:
            return str(value)
    return value


def only(actual, expected):
    """Drop the keys of tasks and files that `expected` leaves out."""
    if isinstance(actual, list) and isinstance(expected, list) and expected:
        shapes = expected + expected[-1:] * (len(actual) - len(expected))
        return [only(item, shape) for item, shape in zip(actual, shapes, strict=False)]
    if isinstance(actual, dict) and isinstance(expected, dict):
        partial = {"file", "path", "result-data-files"} & actual.keys()
        keys = expected.keys() if partial else actual.keys()
        return {key: only(actual.get(key), expected.get(key)) for key in keys}
    return actual


def identity(item):
    """Return what orders a row or a group, whichever keys it leaves out."""
    if isinstance(item, dict):
        item = [(task["file"]["path"], task["start"]) for task in item["tasks"]]
    return json.dumps(item, sort_keys=True)
