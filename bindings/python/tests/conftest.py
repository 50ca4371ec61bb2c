import signal

import pytest

import iceplan
from support import SAMPLE, copy_table


@pytest.fixture(scope="session")
def sample():
    return iceplan.open_table(SAMPLE)


@pytest.fixture
def folder(tmp_path):
    """A copy of the sample that a test may change."""
    return copy_table("sample", tmp_path)


@pytest.fixture(autouse=True, scope="session")
def ctrl_c():
    """A shell starts a background job with Ctrl-C ignored, and Python leaves it so."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
