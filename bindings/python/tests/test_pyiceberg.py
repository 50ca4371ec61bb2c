"""Rows read through the bridge must equal PyIceberg's own."""

import datetime
import decimal
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg import exceptions, manifest, transforms, types
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.expressions import EqualTo, GreaterThan
from pyiceberg.table import StaticTable
from pyiceberg.table.snapshots import Operation, Snapshot, Summary
from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate

import iceplan.pyiceberg as bridge
from iceplan import Policy, Runtime, errors
from support import SAMPLE, contents, metadata_of

START = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
FILTERS = [
    "true",
    "false",
    "id >= 20 AND id < 31",
    "region = 'eu'",
    "region IS NULL OR NOT (id < 55)",
    "region NOT IN ('eu', 'us')",
    "region LIKE 'e%' AND region NOT LIKE 'u%'",
    "ts >= '2024-01-02T12:00:00+00:00'",
    "price > 10.25",
    "score >= 0.0",
    "score IS NAN",
    "place.floor <= 2",
    EqualTo("code", b"\x00\x07"),
    GreaterThan("born", "2024-01-02"),
]


def batch(numbers):
    return pa.Table.from_pylist(
        [
            {
                "id": n,
                "ts": START + datetime.timedelta(hours=n),
                "born": (START + datetime.timedelta(hours=n)).date(),
                "region": ["eu", "us", None, "apac"][n % 4],
                "price": decimal.Decimal(f"{n // 2 + 10}.25"),
                "score": [-0.0, float("nan"), n / 10][n % 3],
                "code": bytes([0, n]),
                "place": {"floor": n // 10},
            }
            for n in numbers
        ]
    )


@pytest.fixture
def catalog(tmp_path):
    catalog = SqlCatalog("test", uri=f"sqlite:///{tmp_path}/db", warehouse=f"file://{tmp_path}/w")
    catalog.create_namespace("db")
    yield catalog
    catalog.close()


@pytest.fixture
def table(catalog):
    table = catalog.create_table("db.events", batch(range(4)).schema)
    with table.update_spec() as spec:
        spec.add_field("ts", transforms.DayTransform()).add_identity("region")
    for first in range(3):
        table.append(batch(range(first, 60, 3)))
    return table


def rows(scan):
    return sorted(map(repr, scan.to_arrow().to_pylist()))


def delete_first_row(table, tmp_path):
    """Commit a position delete, which PyIceberg reads but has no API to write."""
    victim = next(iter(table.scan("region = 'eu'").plan_files())).file
    path = tmp_path / "deletes.parquet"
    pq.write_table(pa.table({"file_path": [victim.file_path], "pos": [0]}), path)
    file = manifest.DataFile.from_args(
        content=manifest.DataFileContent.POSITION_DELETES,
        file_path=str(path),
        file_format=manifest.FileFormat.PARQUET,
        partition=victim.partition,
        record_count=1,
        file_size_in_bytes=path.stat().st_size,
    )

    class DeleteWriter(manifest.ManifestWriterV2):
        def content(self):
            return manifest.ManifestContent.DELETES

        @property
        def _meta(self):
            return {**super()._meta, "content": "deletes"}

    parent, sequence = table.current_snapshot(), table.last_sequence_number + 1
    output, listing = (table.io.new_output(f"{table.location()}/metadata/{it}") for it in "ml")
    with DeleteWriter(table.spec(), table.schema(), output, 1, "deflate") as writer:
        writer.add(manifest.ManifestEntry.from_args(status=1, data_file=file))
    with manifest.write_manifest_list(2, listing, 1, parent.snapshot_id, sequence, "null") as out:
        out.add_manifests([writer.to_manifest_file(), *parent.manifests(table.io)])
    snapshot = Snapshot(
        snapshot_id=1,
        parent_snapshot_id=parent.snapshot_id,
        sequence_number=sequence,
        manifest_list=listing.location,
        summary=Summary(Operation.DELETE),
        schema_id=parent.schema_id,
    )
    main = SetSnapshotRefUpdate(ref_name="main", type="branch", snapshot_id=1)
    table.catalog.commit_table(table, (), (AddSnapshotUpdate(snapshot=snapshot), main))
    table.refresh()


def test_rows_before_and_after_a_rewrite(table, catalog, tmp_path):
    delete_first_row(table, tmp_path)
    expected = [rows(table.scan(it)) for it in FILTERS]
    assert len(expected[0]) == 59
    assert [rows(bridge.scan(table, it)) for it in FILTERS] == expected

    result = bridge.wrap(table).rewrite_manifests().execute()
    assert result.after.manifests < result.before.manifests
    for reader in (table, catalog.load_table("db.events")):
        assert reader.current_snapshot().snapshot_id == result.snapshot.snapshot_id
    assert [rows(table.scan(it)) for it in FILTERS] == expected
    assert [rows(bridge.scan(table, it)) for it in FILTERS] == expected

    table.append(batch(range(60, 64)))
    assert bridge.scan(table).count() == 63


def test_a_branch_is_rewritten(table, catalog):
    main = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_branch(main, "side").commit()
    table.append(batch(range(60, 64)), branch="side")
    # PyIceberg's own appends drop a branch's retention settings, so they are set afterwards.
    head = table.refs()["side"].snapshot_id
    table.manage_snapshots().create_branch(head, "side", min_snapshots_to_keep=3).commit()
    expected, log = rows(table.scan().use_ref("side")), table.history()

    result = bridge.wrap(table).rewrite_manifests().branch("side").execute()
    table = catalog.load_table("db.events")
    side = table.refs()["side"]
    assert (side.snapshot_id, side.min_snapshots_to_keep) == (result.snapshot.snapshot_id, 3)
    assert (table.current_snapshot().snapshot_id, table.history()) == (main, log)
    assert rows(table.scan().use_ref("side")) == expected

    table.append(batch(range(64, 68)), branch="side")
    assert len(rows(table.scan().use_ref("side"))) == 68


def test_it_prunes_as_well_as_pyiceberg(table):
    for row_filter in FILTERS:
        if row_filter != "score >= 0.0":
            ours, theirs = (
                {task.file.file_path for task in scan.plan_files()}
                for scan in (bridge.scan(table, row_filter), table.scan(row_filter))
            )
            assert ours <= theirs, row_filter


@pytest.mark.parametrize("row_filter", ["region != 'eu'", "region < 'f'", "region IS NULL"])
def test_a_null_partition_is_counted_as_it_is_read(table, row_filter):
    scan = bridge.scan(table, row_filter)
    assert scan.count() == len(rows(scan))


def test_refining_keeps_iceplan_as_the_planner(table):
    def refine(scan):
        return scan.filter("REGION = 'eu' AND id > 7").with_case_sensitive(False).select("id")

    scan = refine(bridge.scan(table))
    assert rows(scan) == rows(refine(table.scan()))
    assert scan.count() == len(range(8, 60, 4))
    with pytest.raises(errors.LimitError):
        refine(bridge.scan(table, runtime=Runtime(Policy(max_results=1)))).to_arrow()


def test_an_old_snapshot_is_filtered_by_todays_names(table):
    old = table.current_snapshot().snapshot_id
    with table.update_schema() as update:
        update.rename_column("id", "number").add_column("extra", types.LongType())
    with table.update_schema() as update:
        update.rename_column("price", "id")
    for row_filter in ("id < 12.00", "number > 50", "extra IS NULL AND number < 3"):
        ours, theirs = (
            {task.file.file_path for task in scan.plan_files()}
            for scan in (
                bridge.scan(table, row_filter, snapshot_id=old),
                table.scan(row_filter, snapshot_id=old),
            )
        )
        assert ours == theirs != set()


def test_values_of_every_type_cross_both_ways(catalog):
    values = {
        "day": datetime.date(1969, 12, 31),
        "clock": datetime.time(1, 2, 3, 4),
        "zoned": START,
        "local": START.replace(tzinfo=None, microsecond=7),
        "price": decimal.Decimal("-12.50"),
        "code": b"\x00\xff",
        "flag": True,
        "big": 2**60 + 1,
    }
    data = pa.Table.from_pylist([values])
    values["key"] = uuid.UUID(int=2**127 + 1)
    data = data.append_column("key", pa.array([values["key"].bytes], pa.uuid()))
    table = catalog.create_table("db.kinds", data.schema)
    with table.update_spec() as spec:
        # PyIceberg cannot write a partition of UUIDs.
        for name in data.column_names[:-1]:
            spec.add_identity(name)
    table.append(data)
    [ours], [theirs] = bridge.scan(table).plan_files(), table.scan().plan_files()
    assert ours.file.partition == theirs.file.partition
    for name, value in values.items():
        assert len(bridge.scan(table, EqualTo(name, value)).plan_files()) == 1, name
    for name in data.column_names[:-1]:
        assert bridge.scan(table, ~EqualTo(name, values[name])).plan_files() == [], name
    assert bridge.scan(table, EqualTo("key", uuid.UUID(int=2**127))).plan_files() == []


def test_a_v1_table_is_rewritten(catalog):
    table = catalog.create_table("db.old", batch(range(4)).schema, properties={"format-version": 1})
    for first in range(2):
        table.append(batch(range(first, 8, 2)))
    expected = rows(table.scan())
    assert bridge.wrap(table).rewrite_manifests().execute().after.manifests == 1
    assert rows(catalog.load_table("db.old").scan()) == rows(bridge.scan(table)) == expected


def test_equality_deletes_are_refused():
    table = StaticTable.from_metadata(str(SAMPLE))
    runtime = Runtime(Policy(path_map={metadata_of(SAMPLE)["location"]: str(SAMPLE)}))
    with pytest.raises(errors.UnsupportedError, match="equality deletes"):
        bridge.scan(table, runtime=runtime).plan_files()


def intercept(monkeypatch, catalog, first):
    """Have `first(commit)` handle the catalog's next commit."""
    commit = catalog.commit_table

    def commit_table(*arguments):
        monkeypatch.undo()
        return first(lambda: commit(*arguments))

    monkeypatch.setattr(catalog, "commit_table", commit_table)


@pytest.mark.parametrize(("branch", "count"), [("main", 64), ("side", 60)])
def test_a_concurrent_append_is_kept(table, catalog, monkeypatch, branch, count):
    table.manage_snapshots().create_branch(table.current_snapshot().snapshot_id, "side").commit()

    def race(commit):
        catalog.load_table("db.events").append(batch(range(60, 64)), branch=branch)
        return commit()

    intercept(monkeypatch, catalog, race)
    assert bridge.wrap(table).rewrite_manifests().execute().attempts == 2
    assert len(rows(table.scan())) == count
    assert len(rows(table.scan().use_ref(branch))) == 64


@pytest.mark.parametrize("failure", [exceptions.CommitFailedException, ConnectionResetError])
def test_a_commit_that_seems_to_fail_keeps_its_files(table, catalog, monkeypatch, failure):
    def fail_afterwards(commit):
        commit()
        raise failure

    intercept(monkeypatch, catalog, fail_afterwards)
    assert bridge.wrap(table).rewrite_manifests().execute().snapshot
    assert len(rows(catalog.load_table("db.events").scan())) == 60


def test_a_refused_commit_leaves_nothing(table, catalog, monkeypatch, tmp_path):
    def forbid(_):
        raise exceptions.ForbiddenError("no")

    before = contents(tmp_path / "w")
    intercept(monkeypatch, catalog, forbid)
    with pytest.raises(errors.UnauthorizedError):
        bridge.wrap(table).rewrite_manifests().execute()
    assert contents(tmp_path / "w") == before
