"""Two executor processes must give exactly the local plan."""

import json
import os
import sys
import time
from pathlib import Path

import pytest

import iceplan
from iceplan import errors
from support import SAMPLE, TABLES

pytestmark = pytest.mark.spark

EXECUTORS = 2


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    import pyspark
    from pyspark.sql import SparkSession

    import iceplan.spark

    scratch = tmp_path_factory.mktemp("spark")
    # A local cluster keeps its executors' logs under SPARK_HOME, so it gets one of its own.
    home = scratch / "home"
    home.mkdir()
    for part in Path(pyspark.__file__).parent.iterdir():
        if part.name != "work":
            (home / part.name).symlink_to(part)
    core = next(home.glob("jars/spark-core_*.jar")).name
    environment = {
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": core.removeprefix("spark-core_").partition("-")[0],
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": str(Path(__file__).parent),
    }
    settings = {
        "spark.master": f"local-cluster[{EXECUTORS},1,1024]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.master.rest.enabled": "false",
        "spark.local.dir": str(scratch),
        "spark.sql.warehouse.dir": str(scratch),
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        # Start no job before both executors are there.
        "spark.cores.max": str(EXECUTORS),
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "180s",
    }
    iceplan.Runtime()  # Executors find the module already compiled.
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        with SparkSession.builder.config(map=settings).getOrCreate() as session:
            yield session


class Watched(iceplan.LocalStorage):
    """Notes in a folder which executors read, and may fail or hang there."""

    def __init__(self, folder, fail_once=False, hang=False):
        self.folder, self.fail_once, self.hang = folder, fail_once, hang
        self.driver = os.getpid()

    def read_range(self, path, offset, length):
        if os.getpid() != self.driver:
            (self.folder / f"executor-{os.getppid()}").touch()
            if self.hang:
                time.sleep(600)
            if self.fail_once and not (self.folder / "failed").exists():
                (self.folder / "failed").touch()
                raise ConnectionResetError
        return super().read_range(path, offset, length)


def sharded(table, storage=None, **policy):
    stores = {"file": storage} if storage else None
    runtime = iceplan.Runtime(storage=stores, shard_size=1)
    return runtime.open_table(table).with_policy(iceplan.Policy(**policy)).new_scan()


def test_two_executors_give_the_local_plan_despite_a_failure(cluster, sample, tmp_path):
    tasks = list(iceplan.spark.plan_files(cluster, sharded(SAMPLE, Watched(tmp_path, True))))
    assert tasks == list(sample.new_scan().plan_files())
    assert {it.content for task in tasks for it in task.deletes} == {1, 2}
    assert len(list(tmp_path.glob("executor-*"))) == EXECUTORS
    assert (tmp_path / "failed").exists()


@pytest.mark.parametrize("name", ["sample", "upgraded"])
def test_groups_equal_the_local_ones(cluster, name):
    local = iceplan.open_table(TABLES / name).new_scan()
    groups = list(iceplan.spark.plan_tasks(cluster, sharded(TABLES / name)))
    assert groups == list(local.plan_tasks())
    assert any(task.deletes for group in groups for task in group.tasks)


@pytest.mark.parametrize("forks", [True, False])
def test_dataframe(cluster, sample, forks):
    scan = sharded(SAMPLE) if forks else sample.new_scan()
    scan = scan.filter("ts > '2024-01-09 12:00:00' AND region != 'us'").include_column_stats("id")
    rows = iceplan.spark.plan_dataframe(cluster, scan).collect()
    tasks = list(scan.plan_files())
    assert len({task.residual for task in tasks}) > 1
    assert len(rows) == len(tasks)
    for row, task in zip(rows, tasks, strict=True):
        assert (row.file.path, row.length) == (task.file.path, task.length)
        assert json.loads(row.file.partition) == list(task.file.partition)
        assert row.file.stats.lower_bounds == task.file.stats.lower_bounds
        assert [it.path for it in row.deletes] == [it.path for it in task.deletes]
        assert row.residual == task.residual.json


def test_a_changelogs_dataframe_has_its_added_deletes(cluster):
    scan = iceplan.Runtime(shard_size=1).open_table(SAMPLE).new_incremental_changelog_scan()
    rows = iceplan.spark.plan_dataframe(cluster, scan.row_deletes()).collect()
    added = [[it.path for it in task.added_deletes] for task in scan.row_deletes().plan_files()]
    assert any(added)
    assert [[it.path for it in row.added_deletes] for row in rows] == added


def test_executors_keep_the_allow_list(cluster, folder, sample, tmp_path):
    name = [it for it in sample.manifests() if it.content == "data"][-1].path.rpartition("/")[2]
    file = folder / "metadata" / name
    file.symlink_to(file.rename(tmp_path / name))
    with pytest.raises(errors.DeniedError, match=name):
        list(iceplan.spark.plan_files(cluster, sharded(folder)))
    with pytest.raises(errors.DeniedError, match=name):
        iceplan.spark.plan_dataframe(cluster, sharded(folder))


def test_executors_must_have_the_drivers_module(cluster, monkeypatch):
    scan = sharded(SAMPLE)
    pool = scan._version.origin.pool
    monkeypatch.setattr(pool, "compiled", pool.compiled._replace(digest="another"))
    with pytest.raises(errors.UnsupportedError, match="another build"):
        list(iceplan.spark.plan_files(cluster, scan))


def test_the_deadline_cancels_the_job(cluster, tmp_path):
    scan = sharded(SAMPLE, Watched(tmp_path, hang=True), timeout=3)
    with pytest.raises(errors.TimedOutError):
        list(iceplan.spark.plan_files(cluster, scan))
