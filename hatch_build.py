"""Bundles the report's chart library when the package is built, since that takes seconds.

The script goes with the package's metadata, where an editable installation finds it too.
"""

import tempfile
from pathlib import Path
from typing import Any

import vl_convert
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ChartLibraryHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        script = Path(self._folder.name, "vega.js")
        script.write_text(vl_convert.javascript_bundle(), encoding="utf-8")
        build_data["extra_metadata"][str(script)] = script.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
