"""The package must work outside the checkout, with the one module inside it."""

import shutil
import subprocess
import sys

import pytest

from support import ROOT, SAMPLE_FILES, WASM, copy_table

pytestmark = pytest.mark.install

PLAN = """
import pathlib, sys, iceplan
print(pathlib.Path(iceplan.__file__).parent)
print(len(list(iceplan.open_table(sys.argv[1]).new_scan().plan_files())))
"""


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def wheel(folder):
    # Without options, build makes the wheel from the sdist, which checks both.
    run(sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT / "bindings/python")
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Commit a copy of the working tree, so that what is tested is not an older commit."""
    listing = run("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listing.split("\0")):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        run(*git, *arguments, cwd=folder)
    return f"git+{folder.as_uri()}#subdirectory=bindings/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_plans_the_sample(source, tmp_path):
    requirement = source(tmp_path / "source")
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", requirement)
    shutil.rmtree(tmp_path / "source")

    output = run(python, "-I", "-c", PLAN, copy_table("sample", tmp_path), cwd=tmp_path)
    [package] = tmp_path.glob("venv/lib/*/site-packages/iceplan")
    assert output.splitlines() == [str(package), str(SAMPLE_FILES)]
    assert (package / "iceplan.wasm").read_bytes() == WASM.read_bytes()
    assert (package / "py.typed").exists()
