"""Fixtures that several test files share."""

from contextlib import closing

import pytest

import warehouse
from processes import Process


@pytest.fixture(scope="module")
def spark():
    warehouse.restore("spark")
    with closing(Process("spark")) as process:
        yield process
    warehouse.restore("spark")
