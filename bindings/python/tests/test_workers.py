"""Shards on threads. The shared cases check that they give the right plans."""

import concurrent.futures
import itertools
import multiprocessing
import os
import signal
import threading

import pytest

import iceplan
from iceplan import errors
from support import SAMPLE, SAMPLE_FILES, Hooked


def sharded(table, storage=None, **policy):
    policy = iceplan.Policy(**{"workers": 3, **policy})
    return iceplan.Runtime(policy, storage=storage, shard_size=1).open_table(table).new_scan()


def assert_workers_end():
    for thread in threading.enumerate():
        if thread.name == "iceplan-shard":
            thread.join(60)
            assert not thread.is_alive()


def test_the_smallest_buffer_keeps_the_order(sample):
    usages = []
    scan = sharded(SAMPLE, buffer_size=1)
    with iceplan.observe(usage=usages.append):
        tasks = list(scan.plan_files())
    assert tasks == list(sample.new_scan().plan_files())
    assert usages[0].instances > 1


def test_leaving_early_stops_the_workers():
    scan = sharded(SAMPLE, buffer_size=1)
    next(scan.plan_files())
    assert_workers_end()
    assert len(list(scan.plan_files())) == SAMPLE_FILES


@pytest.mark.parametrize("workers", [1, 3])
def test_a_damaged_manifest_is_never_a_short_plan(folder, sample, workers):
    name = [it for it in sample.manifests() if it.content == "data"][5].path.rpartition("/")[2]
    file = folder / "metadata" / name
    data = file.read_bytes()
    file.write_bytes(data[:-600] + bytes(584) + data[-16:])
    with pytest.raises(errors.CorruptError, match=name):
        list(sharded(folder, workers=workers).plan_files())
    assert_workers_end()


def test_ctrl_c_interrupts_a_wait(sample):
    data = next(it.path for it in sample.manifests() if it.content == "data").rpartition("/")[2]
    release = threading.Event()

    def interrupt(_, path):
        if path.endswith(data) and not release.is_set():
            os.kill(os.getpid(), signal.SIGINT)
            release.wait(60)

    scan = sharded(SAMPLE, {"file": Hooked(before=interrupt)})
    try:
        with pytest.raises(KeyboardInterrupt):
            list(scan.plan_files())
        assert_workers_end()
    finally:
        release.set()
    assert len(list(scan.plan_files())) == SAMPLE_FILES


def test_streams_nest_and_threads_share_a_table():
    scan = sharded(SAMPLE)

    def nested(_):
        return [len(list(scan.plan_files())) for _ in itertools.islice(scan.plan_files(), 2)]

    with concurrent.futures.ThreadPoolExecutor(3) as threads:
        assert list(threads.map(nested, range(3))) == [[SAMPLE_FILES] * 2] * 3


def count_sample(_):
    return len(list(iceplan.open_table(SAMPLE).new_scan().plan_files()))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_plans(sample):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(count_sample, [0]).get(120) == [SAMPLE_FILES]
