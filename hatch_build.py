"""Puts the templates, the static files and a freshly built JavaScript bundle into the wheel."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NOT_NEEDED = shutil.ignore_patterns(".*", "node_modules", "bundle", "dist", "tests")


class Assets(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        """What installing Node takes."""
        return [] if shutil.which("npm") else ["filelock", "platformdirs", "py-rattler>=0.30,<0.31"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # it uses the checkout's own files, and `make` builds their bundle
            return
        copy = shutil.copytree(self.root, Path(self._scratch.name) / "source", ignore=NOT_NEEDED)
        if (copy / "package.json").exists():
            environment = {**os.environ, "PATH": self._path_with_node()}
            for command in (["npm", "ci", "--no-audit", "--no-fund"], ["npm", "run", "build"]):
                subprocess.run(command, cwd=copy, env=environment, check=True)
        for folder in ("templates", "static"):
            if (copy / folder).exists():
                build_data["force_include"][str(copy / folder)] = f"playground/assets/{folder}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _path_with_node(self) -> str:
        if shutil.which("npm"):
            return os.environ["PATH"]
        sys.path.insert(0, self.root)
        from playground.tools.programs import NODE

        return f"{NODE.path().parent}{os.pathsep}{os.environ['PATH']}"
