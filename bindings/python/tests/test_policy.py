"""The allow-list and the limits."""

import json
import os
import threading

import pytest

import iceplan
from iceplan import errors
from iceplan._paths import AllowList, named_place
from support import SAMPLE, SAMPLE_FILES, Hooked, metadata_of, open_with


def plan(table):
    return list(table.new_scan().plan_files())


def manifest_list(folder):
    return (
        folder
        / "metadata"
        / iceplan.open_table(folder).current_snapshot.manifest_list.split("/")[-1]
    )


def point_at(folder, path):
    """Make the table name `path` as its manifest list, and claim to be no copy."""
    metadata = metadata_of(folder) | {"location": str(folder)}
    for snapshot in metadata["snapshots"]:
        snapshot["manifest-list"] = str(path)
    next(folder.glob("metadata/*.json")).write_text(json.dumps(metadata))


@pytest.mark.parametrize(
    ("allowed", "path", "holds"),
    [
        ("s3://b/t", "s3://b/t/metadata/a.avro", True),
        ("s3://b/t/", "S3A://b/t/a.avro", True),
        ("s3://b/t", "s3://b/t2/a.avro", False),
        ("s3://b", "s3://b2/a.avro", False),
        ("s3://b/t", "gs://b/t/a.avro", False),
        ("s3://b/t", "s3://b/t/../u/a.avro", False),
        ("https://h/t", "https://h/t/%2e%2E/u", False),
        ("https://h/t", "https://h/t/..;x/u", False),
        ("https://h/t", "https://h/t/%252e%25252E%252fu", False),
        ("https://h/t", "https://h/t/%25%32%65./u", False),
        ("https://h/t", "https://h/t/.\t./u", False),
        ("https://h/t", "https://h/t/a%5c.. ", False),
        ("https://h/t", "https://h/t/a..b;c/..d/100%25", True),
        ("https://h", "https://h@other/t", False),
        ("http://[::1]:80/t", "http://[::1]:80/t/a.avro", True),
        ("s3://b/t", "s3://b/t/a::file:///x", False),
        ("/w/t", "file:///w/t/a..b", True),
        ("file:/w/t", "/w/t/a", True),
        ("/w/t", "/w/t/../u/a", False),
        ("/w/t", "/w/t2/a", False),
        ("/w/t", "file://host/w/t/a", False),
        ("/w/t", "/w/t/a\0", False),
        ("/", "/w/t/a", True),
    ],
)
def test_allow_list(allowed, path, holds):
    try:
        found = bool(AllowList("readable", [allowed]).check(path))
    except errors.DeniedError:
        found = False
    assert found == holds


def test_a_bucket_named_like_a_metadata_file_allows_no_other():
    assert named_place("s3://b/v1.metadata.json") == "s3://b"
    with pytest.raises(errors.DeniedError):
        AllowList("readable", [named_place("s3://b.json")]).check("s3://other/a.avro")


def test_the_table_does_not_choose_what_is_read(folder, tmp_path):
    outside = manifest_list(folder).rename(tmp_path / "list.avro")
    point_at(folder, outside)
    with pytest.raises(errors.DeniedError, match=r"list\.avro.*Policy\.readable") as caught:
        list(iceplan.open_table(folder).manifests())
    assert caught.value.details["path"] == str(outside)
    assert list(open_with(folder, readable=[iceplan.NAMED_PLACES, outside]).manifests())


def test_a_link_does_not_lead_outside(folder, tmp_path):
    file = manifest_list(folder)
    file.symlink_to(file.rename(tmp_path / "list.avro"))
    with pytest.raises(errors.DeniedError):
        plan(iceplan.open_table(folder))


def test_a_pipe_is_not_opened(folder):
    file = manifest_list(folder)
    file.unlink()
    os.mkfifo(file)
    with pytest.raises(errors.StorageError, match="not a regular file"):
        plan(iceplan.open_table(folder))


def test_a_path_map_allows_its_target(folder, tmp_path):
    (tmp_path / "lists").mkdir()
    manifest_list(folder).rename(tmp_path / "lists/list.avro")
    point_at(folder, "gs://old/list.avro")
    assert list(open_with(folder, path_map={"gs://old/": f"{tmp_path}/lists/"}).manifests())


@pytest.mark.parametrize("readable", [[], ["/no/such/warehouse"]])
def test_a_complete_list_ignores_the_named_place(readable):
    with pytest.raises(errors.DeniedError):
        open_with(SAMPLE, readable=readable)


@pytest.mark.parametrize(
    "mistake", [{"readable": "/a/b"}, {"writable": [""]}, {"workers": 0}, {"memory": 4 << 30}]
)
def test_a_wrong_policy_is_refused(mistake):
    with pytest.raises(errors.InvalidArgumentError, match=next(iter(mistake))):
        iceplan.Policy(**mistake)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("metadata_size", 1000),
        ("block_size", 4000),
        ("nesting", 2),
        ("max_files_read", 10),
        ("max_bytes_read", 60_000),
        ("max_bytes_inflated", 10_000),
        ("max_results", SAMPLE_FILES - 1),
    ],
)
def test_a_refusal_names_the_limit(setting, value):
    with pytest.raises(errors.LimitError) as caught:
        plan(open_with(SAMPLE, **{setting: value}))
    assert caught.value.details["limit"] == setting.replace("_", "-")


def test_a_limit_may_be_reached(sample):
    assert len(plan(sample.with_policy(iceplan.Policy(max_results=SAMPLE_FILES)))) == SAMPLE_FILES


def test_the_memory_cap_ends_only_that_call(sample):
    small = sample.with_policy(iceplan.Policy(memory=32 << 20))
    with pytest.raises(errors.OutOfMemoryError, match=r"Policy\.memory"):
        small.new_scan().filter(" " * (40 << 20) + "id > 1").resolve()
    assert len(plan(small)) == SAMPLE_FILES


def test_a_cap_too_small_to_start():
    with pytest.raises(errors.OutOfMemoryError):
        open_with(SAMPLE, memory=1 << 16)


def test_the_deadline_does_not_wait_for_a_store():
    release = threading.Event()
    store = Hooked(before=lambda _, path: path.endswith(".avro") and release.wait())
    table = store.open(SAMPLE).with_policy(iceplan.Policy(timeout=0.2))
    try:
        with pytest.raises(errors.TimedOutError):
            plan(table)
    finally:
        release.set()
