"""The shared cases for rewrites of a branch, and of enough manifests."""

import pytest

import iceplan
from contract import cases
from iceplan import errors
from support import metadata_of


def heads_of(folder):
    return {name: ref["snapshot-id"] for name, ref in metadata_of(folder)["refs"].items()}


def paths_of(table, ref):
    return sorted(task.file.path for task in table.new_scan().use_ref(ref).plan_files())


@cases("branches")
def test_branches(case, folder, sample):
    expected, table = heads_of(folder), iceplan.open_table(folder)
    rewrite = table.rewrite_manifests()
    if "branch" in case:
        rewrite = rewrite.branch(case["branch"])
    if "min-manifests" in case:
        rewrite = rewrite.min_manifests(case["min-manifests"])
    if "error" in case:
        with pytest.raises(errors.IceplanError) as caught:
            rewrite.execute()
        assert caught.value.code == case["error"]
    elif moved := case.get("moves"):
        result = rewrite.execute()
        assert result.branch == moved
        assert result.snapshot.parent_snapshot_id == expected[moved]
        assert paths_of(table, moved) == paths_of(sample, moved)
        expected[moved] = result.snapshot.snapshot_id
    else:
        assert rewrite.execute().snapshot is None
    assert heads_of(folder) == expected
