"""examples/minimal-host must plan as the full host does."""

import subprocess
import sys

from support import ROOT, SAMPLE, WASM


def run(*arguments):
    command = [sys.executable, ROOT / "examples/minimal-host/host.py", WASM, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_it_plans_the_sample(sample):
    text = "region = 'eu' AND id > 0"
    tasks = list(sample.new_scan().filter(text).plan_files())
    assert any(task.deletes for task in tasks)
    result = run(SAMPLE, text)
    assert result.returncode == 0, result.stderr
    expected = [f"{it.file.path}\t{len(it.deletes)}\t{it.residual}" for it in tasks]
    assert result.stdout.splitlines() == expected


def test_it_reports_errors(tmp_path):
    result = run(tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("not-found: ")
