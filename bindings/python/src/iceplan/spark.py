"""Plans a scan across a Spark cluster, for tables too large for one machine.

The driver prepares the scan and indexes its delete files. Executors run its shards in the module,
so they need iceplan installed and must reach the table by the same paths. Spark does the
scheduling and the retries. The results are exactly those of a local plan.
"""

import collections
import contextlib
import dataclasses
import functools
import json
import math
import threading
import time
import uuid
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple

from py4j.protocol import Py4JJavaError
from pyspark import RDD, Broadcast, SparkContext, StorageLevel
from pyspark.sql import DataFrame, SparkSession

from iceplan._call import Call, Steps
from iceplan._files import Access
from iceplan._meter import Meter
from iceplan._runtime import default_runtime
from iceplan._scan import Scan
from iceplan._tasks import ContentFile, ContentScanTask, Decoder, Task, TaskGroup
from iceplan._wire import Body, Step
from iceplan.errors import IceplanError, StorageError, UnsupportedError

__all__ = ["plan_dataframe", "plan_files", "plan_tasks"]

_PARTITIONS_A_CORE = 4

_FILE = """struct<
    content: int, path: string, format: string, spec_id: int, partition: string,
    record_count: long, file_size_in_bytes: long,
    data_sequence_number: long, file_sequence_number: long, first_row_id: long, sort_order_id: int,
    split_offsets: array<long>, equality_field_ids: array<int>, key_metadata: binary,
    referenced_data_file: string, content_offset: long, content_size_in_bytes: long,
    stats: struct<
        column_sizes: map<int, long>, value_counts: map<int, long>,
        null_value_counts: map<int, long>, nan_value_counts: map<int, long>,
        lower_bounds: map<int, binary>, upper_bounds: map<int, binary>>>"""
_COLUMNS = f"""
    file {_FILE}, start long, length long, residual string, size_bytes long,
    estimated_rows_count long, deletes array<{_FILE}>,
    operation string, change_ordinal int, commit_snapshot_id long, added_deletes array<{_FILE}>"""


def plan_files(spark: SparkSession, scan: Scan[Task]) -> Generator[Task, None, None]:
    """Do as `scan.plan_files()`. Tasks come to the driver a partition at a time."""
    return scan._plan("files", functools.partial(_fork, spark.sparkContext))


def plan_tasks(spark: SparkSession, scan: Scan[Task]) -> Generator[TaskGroup[Task], None, None]:
    """Do as `scan.plan_tasks()`. The driver packs the groups."""
    return scan._plan("groups", functools.partial(_fork, spark.sparkContext))


def plan_dataframe(spark: SparkSession, scan: Scan[Task]) -> DataFrame:
    """Plan the scan now, and return a row for each task. The tasks stay on the executors.

    The columns are the fields of `ChangelogScanTask`, null where a task lacks them. `residual`
    and `partition` are JSON.
    """
    context = spark.sparkContext
    decoder = Decoder()
    parts: list[RDD[tuple[object, ...]]] = []

    def fork(call: Call, body: Body) -> Steps:
        outcomes = _distribute(context, call, body)
        parts.append(outcomes.flatMap(functools.partial(_rows, context.broadcast(decoder))))
        with _watched(context, call.meter):
            without_tasks = outcomes.map(_without_tasks).collect()
        yield from _replay(call, without_tasks)

    with scan._version.call("plan") as call:
        steps = scan._set(output="files")._steps(call, fork)
        # A scan of one shard does not fork.
        local = [_row(task) for step in steps for task in call.deliver(decoder.read(step))]
    return spark.createDataFrame(context.union([context.parallelize(local, 1), *parts]), _COLUMNS)


class _Outcome(NamedTuple):
    """What became of one shard."""

    steps: list[bytes]
    counts: dict[str, int]
    error: IceplanError | None


def _fork(context: SparkContext, call: Call, fork: Body) -> Steps:
    outcomes = _distribute(context, call, fork)
    try:
        # toLocalIterator computes one partition at a time, so all are computed first.
        with _watched(context, call.meter):
            outcomes.count()
        with _as_storage_error(call.meter):
            yield from _replay(call, outcomes.toLocalIterator(prefetchPartitions=True))
    finally:
        outcomes.unpersist()


def _distribute(context: SparkContext, call: Call, fork: Body) -> "RDD[_Outcome]":
    works = [shard["work"] for shard in fork["shards"]]
    # The driver keeps the deadline, since a lost partition may be computed again much later.
    policy = dataclasses.replace(call.policy, timeout=None)
    access = dataclasses.replace(call.files.access, policy=policy)
    shared = context.broadcast((access, call.pool.compiled.digest, fork["context"]))
    partitions = min(len(works), context.defaultParallelism * _PARTITIONS_A_CORE)
    shards = context.parallelize(works, partitions)
    outcomes = shards.mapPartitions(functools.partial(_run_shards, shared))
    return outcomes.persist(StorageLevel.MEMORY_AND_DISK)


def _run_shards(
    shared: "Broadcast[tuple[Access, str, bytes]]", works: Iterable[bytes]
) -> Iterator[_Outcome]:
    """Run on an executor. Only a store's failure is raised, as only that is worth a retry."""
    access, digest, context = shared.value
    pool = default_runtime()._origin.pool
    if pool.compiled.digest != digest:
        message = "an executor has another build of iceplan.wasm: install the driver's on it"
        yield _Outcome([], {}, UnsupportedError(message))
        return
    reported = collections.Counter[str]()
    with Call(pool, access, "plan") as call, call.instance() as instance:
        for index, work in enumerate(works):
            steps, failure = [], None
            try:
                for step in call.run_shard(instance, None if index else context, work):
                    steps.append(step.data)
            except StorageError:
                raise
            except IceplanError as error:
                failure = error
            counts, reported = call.meter.counts - reported, call.meter.counts.copy()
            yield _Outcome(steps, counts, failure)
            if failure:
                return


def _replay(call: Call, outcomes: Iterable[_Outcome]) -> Iterator[Step]:
    for outcome in outcomes:
        for counter, amount in outcome.counts.items():
            call.meter.add(counter, amount)
        yield from map(Step, outcome.steps)
        if outcome.error:
            raise outcome.error


@contextlib.contextmanager
def _watched(context: SparkContext, meter: Meter) -> Iterator[None]:
    """Cancel the jobs of a block at the deadline."""
    tag = f"iceplan-{uuid.uuid4()}"
    timer = threading.Timer(meter.deadline - time.monotonic(), context.cancelJobsWithTag, [tag])
    context.addJobTag(tag)
    try:
        if math.isfinite(meter.deadline):
            timer.start()
        with _as_storage_error(meter):
            yield
    finally:
        timer.cancel()
        context.removeJobTag(tag)


@contextlib.contextmanager
def _as_storage_error(meter: Meter) -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        meter.check()
        cause = error.java_exception.getMessage()
        raise StorageError(f"Spark could not run the scan's shards: {cause}") from error


def _without_tasks(outcome: _Outcome) -> _Outcome:
    steps = [Step(data) for data in outcome.steps]
    results = sum(len(step.body()[2] or ()) for step in steps if step.kind == "tasks")
    rest = [step.data for step in steps if step.kind != "tasks"]
    return _Outcome(rest, {**outcome.counts, "results": results}, outcome.error)


def _rows(shared: "Broadcast[Decoder]", outcome: _Outcome) -> Iterator[tuple[object, ...]]:
    # Had a lost partition failed when it was computed again, the DataFrame would be short.
    if outcome.error:
        raise outcome.error
    decoder = shared.value
    return (_row(task) for data in outcome.steps for task in decoder.read(Step(data)))


def _row(task: ContentScanTask) -> tuple[object, ...]:
    added = getattr(task, "added_deletes", None)
    return (
        _file_row(task.file),
        task.start,
        task.length,
        task.residual.json,
        task.size_bytes,
        task.estimated_rows_count,
        [_file_row(file) for file in getattr(task, "deletes", ())],
        *(getattr(task, it, None) for it in ("operation", "change_ordinal", "commit_snapshot_id")),
        None if added is None else [_file_row(file) for file in added],
    )


def _file_row(file: ContentFile) -> tuple[object, ...]:
    return (int(file.content), *file[1:4], json.dumps(file.partition), *file[5:])
