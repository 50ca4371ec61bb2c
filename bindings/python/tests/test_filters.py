"""Builders must mean what the same filter means as text."""

import datetime
import decimal
import functools
import json
import math
import operator
import uuid

import pytest

from iceplan import errors
from iceplan import filters as x

NOON = datetime.datetime(2024, 1, 15, 12, tzinfo=datetime.UTC)


@pytest.mark.parametrize(
    ("built", "text"),
    [
        (x.equal("id", 2**62 + 1), f"id = {2**62 + 1}"),
        (x.not_equal("region", "o'k"), "region != 'o''k'"),
        (x.less_than("ts", NOON), "ts < '2024-01-15 12:00:00'"),
        (x.less_than_or_equal("id", 1), "id <= 1"),
        (x.greater_than("amount", decimal.Decimal("1.50")), "amount > 1.50"),
        (x.greater_than_or_equal("id", 1), "id >= 1"),
        (x.in_("id", range(3)), "id IN (0, 1, 2)"),
        (x.not_in("region", ["eu", "us"]), "region NOT IN ('eu', 'us')"),
        (x.starts_with("name", "a"), "name LIKE 'a%'"),
        (x.not_starts_with("name", "a"), "name NOT LIKE 'a%'"),
        (x.is_null("device") | x.not_null("name"), "device IS NULL OR name IS NOT NULL"),
        (x.equal(x.day("ts"), NOON.date()), "day(ts) = '2024-01-15'"),
        (~(x.where("id > 1") & x.where("id < 9")), "NOT (id > 1 AND id < 9)"),
        (
            (x.where("id = 1") | x.where("id = 2")) & x.where("name = 'a'"),
            "(id = 1 OR id = 2) AND name = 'a'",
        ),
        (x.and_("id > 1", x.not_("id = 5")) | "id < 0", "id > 1 AND NOT id = 5 OR id < 0"),
        (x.filter_json({"type": "lt", "term": "id", "value": 5}), "id < 5"),
        (x.and_(), "true"),
        (x.or_(), "false"),
    ],
)
def test_builder_equals_text(sample, built, text):
    scan = sample.new_scan()
    assert scan.filter(built).resolve().filter == scan.filter(text).resolve().filter


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (b"\x00\xab", {"type": "literal", "data-type": "binary", "value": "00AB"}),
        (-math.inf, "-Infinity"),
        (decimal.Decimal("1E+3"), "1000"),
        (uuid.UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        (datetime.time(1, 2, 3), "01:02:03"),
    ],
)
def test_literals_take_icebergs_json_form(value, expected):
    assert json.loads(x.equal("c", value).json)["value"] == expected


def test_a_long_chain_is_not_nesting(sample):
    chain = functools.reduce(operator.or_, (x.equal("region", f"r{n}") for n in range(1000)))
    scan = sample.new_scan().ignore_residuals()
    found = list(scan.filter(chain | x.equal("region", "eu")).plan_files())
    assert found == list(scan.filter("region = 'eu'").plan_files())


def test_a_residual_is_a_filter(sample):
    task = next(sample.new_scan().filter("region = 'eu' AND id > 0").plan_files())
    assert task.residual == sample.new_scan().filter("id > 0").resolve().filter
    assert task.file in [it.file for it in sample.new_scan().filter(task.residual).plan_files()]


def test_mistakes_are_refused():
    with pytest.raises(TypeError, match="&"):
        x.equal("id", 1) or x.equal("id", 2)
    for mistake in (
        lambda: x.equal("id", None),
        lambda: x.equal("id", math.nan),
        lambda: x.in_("region", "eu"),
        lambda: x.filter_json('true,"x"'),
    ):
        with pytest.raises(errors.InvalidFilterError):
            mistake()
