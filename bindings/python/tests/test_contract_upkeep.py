"""The shared cases for health, verify and diff."""

import datetime

import pytest

from contract import cases
from iceplan import errors


@cases("upkeep")
def test_upkeep(case, sample):
    options = {name.replace("-", "_"): value for name, value in case.get("options", {}).items()}
    if "from" in options:
        options["from_"] = options.pop("from")
    inspection = getattr(sample, case["do"])(**options)
    if "ref" in case:
        inspection = inspection.use_ref(case["ref"])
    if "filter" in case:
        inspection = inspection.filter(case["filter"])
    if "error" in case:
        with pytest.raises(errors.IceplanError) as caught:
            list(inspection.rows())
        assert caught.value.code == case["error"]
        return
    for row, expected in zip(inspection.rows(), case["rows"], strict=True):
        assert {name: str(row[name]) for name in expected} == expected


def test_the_ends_of_a_diff_may_be_an_id_and_a_datetime(sample):
    first, _, third, *_ = sample.snapshots()
    epoch = datetime.datetime.fromtimestamp(0, datetime.timezone(datetime.timedelta(hours=2)))
    time = epoch + datetime.timedelta(milliseconds=third.timestamp_ms)
    ends = [row["snapshot_id"] for row in sample.diff(first.snapshot_id, time).limit(2).rows()]
    assert ends == [first.snapshot_id, third.snapshot_id]
