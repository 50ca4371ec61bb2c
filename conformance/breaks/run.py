"""Breaks one rule of the planner at a time, and requires that its tests fail.

Each break is an overlay for the compiler, so the checkout stays as it is.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]


def first_failure(file: Path, old: str, new: str, scratch: Path) -> str | None:
    """Return the first test that fails once old is replaced by new."""
    source = file.read_text()
    if source.count(old) != 1:
        sys.exit(f"{file} has {old!r} {source.count(old)} times; bring breaks.json up to date")
    (scratch / "broken.go").write_text(source.replace(old, new))
    overlay = scratch / "overlay.json"
    overlay.write_text(json.dumps({"Replace": {str(file): str(scratch / "broken.go")}}))
    words = ["go", "test", "-vet=off", "-failfast", f"-overlay={overlay}", "./planner"]
    words += ["-rapid.nofailfile", "-rapid.shrinktime=0s"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    failed = re.search(r"--- FAIL: (\w+)", done.stdout)
    if done.returncode != 0 and not failed:
        sys.exit(f"the tests did not run with {new!r}:\n{done.stdout}{done.stderr}")
    return failed[1] if failed else None


def main() -> None:
    """Try every break, or those whose names hold the argument."""
    breaks = json.loads(Path(__file__).with_name("breaks.json").read_text())
    chosen = [it for it in breaks if "".join(sys.argv[1:]) in it["name"]]
    caught = 0
    for it in chosen:
        with TemporaryDirectory() as scratch:
            file = ROOT / "planner/internal" / it["file"]
            test = first_failure(file, it["old"], it["new"], Path(scratch))
        print(f"{it['name']}: {test or 'NOT CAUGHT'}", flush=True)
        caught += test is not None
    print(f"{caught} of {len(chosen)} were caught")
    sys.exit(caught < len(chosen) or not chosen)


if __name__ == "__main__":
    main()
