"""Copies the repository's one iceplan.wasm into the package as it is built."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class IncludeModule(BuildHookInterface):  # type: ignore[type-arg]
    """Adds the module to wheels and source distributions."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Name the file to copy."""
        root = Path(self.root)
        # An editable install reads the module in place, and an sdist already holds it.
        if version == "editable" or (root / "src/iceplan/iceplan.wasm").exists():
            return
        package = "src/iceplan" if self.target_name == "sdist" else "iceplan"
        module = root.parents[1] / "guest/module/iceplan.wasm"
        build_data["force_include"][str(module)] = f"{package}/iceplan.wasm"
