"""iceplan takes the filters that Spark and DuckDB take, and keeps every file that they read."""

import functools
import json
import re
import shutil
import subprocess
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest

import events
import warehouse
from processes import EngineError, Process

HERE = Path(__file__).resolve().parent
ICEPLAN = HERE.parents[1] / "bin" / "iceplan"
FOLDER = warehouse.TABLES / "spark" / events.TABLE
# The engines disagree on what these mean. docs/filters.md says which side iceplan takes.
READ_OTHERWISE = {
    "spark": ["\"region\" = 'us'"],
    "duckdb": ["ts >= TIMESTAMP '2024-01-15 01:00:00+01:00'"],
}


@pytest.fixture(scope="module")
def now():
    """The engines and iceplan must see the same date, so midnight is waited out."""
    while (datetime.now(UTC) + timedelta(minutes=5)).date() != datetime.now(UTC).date():
        time.sleep(5)
    return datetime.now(UTC)


@pytest.fixture(scope="module")
def filters(now):
    def date(match):
        day = now.replace(day=1) if match[1] == "month" else now + timedelta(days=int(match[1]))
        return f"{day:%Y-%m-%d}"

    lines = (HERE / "filters.txt").read_text().splitlines()
    halves = [line.partition(" ==> ") for line in lines if line and not line.startswith("#")]
    return [events.Filter(text, re.sub(r"\{(.*?)\}", date, plain)) for text, _, plain in halves]


@pytest.fixture(scope="module")
def spark(now):
    shutil.rmtree(FOLDER, ignore_errors=True)
    with closing(Process("spark")) as engine:
        engine.column(f"CREATE TABLE {events.TABLE} {events.DEFINITION}")
        engine.column(f"INSERT INTO {events.TABLE} {events.select_rows(now)}")
        # A copy in memory is quicker, and keeps Java's own pruning from hiding a row.
        rows = f"SELECT *, _file AS filename FROM lake.{events.TABLE}"
        engine.column(f"CREATE TEMPORARY VIEW stored AS {rows}")
        engine.copy_to_view("stored", events.TABLE)
        yield engine
    shutil.rmtree(FOLDER)


@pytest.fixture(scope="module")
def run_on(spark):
    """For each engine, a function that gives a query's one column, and the error of a refusal."""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.sql("SET TimeZone = 'UTC'")
        files = (
            f"read_parquet('{FOLDER}/data/**/*.parquet', filename=true, hive_partitioning=false)"
        )
        database.sql(f"CREATE TABLE {events.TABLE} AS FROM {files}")
        yield {
            "spark": (spark.column, EngineError),
            "duckdb": (lambda sql: [row[0] for row in database.sql(sql).fetchall()], duckdb.Error),
        }


@functools.cache
def plan(text):
    """Return the planned files, or nothing if iceplan refuses the filter."""
    words = [ICEPLAN, "plan", FOLDER, "--format", "json", f"--filter={text}"]
    done = subprocess.run(words, capture_output=True, text=True)
    if "invalid filter" in done.stderr:
        return None
    assert done.returncode == 0, done.stderr
    return {task["data-file"]["file-path"] for task in json.loads(done.stdout)["tasks"]}


@functools.cache
def count(text):
    """Return the numbers of rows that iceplan holds possible."""
    words = [ICEPLAN, "aggregate", FOLDER, "count(*)", "--format", "jsonl", f"--filter={text}"]
    answer = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    return range(answer["lower"], answer["upper"] + 1)


def by_residuals(run, text):
    """Return the ids that a reader gets from the plan's SQL alone, or nothing for a refusal."""
    words = [ICEPLAN, "plan", FOLDER, "--sql", "--format", "json", f"--filter={text}"]
    done = subprocess.run(words, capture_output=True, text=True)
    if "invalid filter" in done.stderr:
        return None
    assert done.returncode == 0, done.stderr
    files = defaultdict(list)
    for task in json.loads(done.stdout)["tasks"]:
        files[task["residual-sql"]].append(task["data-file"]["file-path"])
    tests = [f"filename IN {paths} AND {sql}" for sql, paths in files.items()] or ["false"]
    return sorted(run(events.Filter(" OR ".join(tests), "").query("id")))


def test_residuals_in_sql_give_duckdbs_rows(run_on, filters):
    run, refusal = run_on["duckdb"]
    compared, different = 0, []
    for case in filters:
        try:
            expected = sorted(run(case.query("id")))
        except refusal:
            continue
        found = by_residuals(run, case.text)
        compared += found is not None
        if found not in (None, expected):
            different.append(case.text)
    # The last keeps nulls, as it does in Spark.
    assert different == [*READ_OTHERWISE["duckdb"], "NOT isnan(amount)"]
    assert compared >= 200


@pytest.mark.parametrize("engine", ["spark", "duckdb"])
def test_the_engines_filters(engine, run_on, filters, capsys):
    run, refusal = run_on[engine]
    accepted, refused, lost, loose, with_rows = 0, [], [], [], 0
    miscounted = []
    with ThreadPoolExecutor(1) as pool:
        plans = pool.map(lambda it: (plan(it.text), plan(it.plain or it.text)), filters)
        for case, (planned, plainly) in zip(filters, plans, strict=True):
            try:
                needed = run(case.query("filename"))
            except refusal:
                continue
            accepted += 1
            with_rows += bool(needed)
            if planned is None:
                refused.append(case.text)
            elif not set(needed) <= planned:
                lost.append(case.text)
            elif not planned <= plainly:
                loose.append(case.text)
            elif len(needed) not in count(case.text):
                miscounted.append(case.text)
    with capsys.disabled():
        print(
            f"\n{engine} took {accepted} filters, {with_rows} gave rows; iceplan refused {refused}"
        )

    assert lost == []
    assert loose == []
    assert miscounted == READ_OTHERWISE[engine]
    assert with_rows >= 150
    assert len(refused) <= 0.05 * accepted
