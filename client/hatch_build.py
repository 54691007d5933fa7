"""Fills the wheel of lexmesh-client from the packages of the full distribution, one folder up."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LEFT_OUT = {"languages", "trained", "web", "__pycache__"}  # Language packs, trained judges and the console.


class ClientHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root).parent
        full = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
        for package in full["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
            for path in filter(Path.is_file, (root / package).rglob("*")):
                inside = path.relative_to((root / package).parent)
                if LEFT_OUT.isdisjoint(inside.parts):
                    build_data["force_include"][str(path)] = inside.as_posix()
        build_data["extra_metadata"][str(root / "LICENSE")] = "LICENSE"
