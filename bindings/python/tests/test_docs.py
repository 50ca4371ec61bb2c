"""The `python` blocks of docs/python.md must run. Its `py` blocks need a catalog or a cluster."""

import re

from support import ROOT


def test_examples_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    names = {}
    for block in blocks:
        exec(block, names)
        assert capsys.readouterr().out
