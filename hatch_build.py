"""Lets pip drive SCons, and puts what it builds and the shipped data into the wheel."""

import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

DATA = ("calibration", "examples", "tracer", "traces", "validation")


class SConsHook(BuildHookInterface[Any]):
    """Runs before a wheel is packed, and before an editable install."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        subprocess.run([sys.executable, "-m", "SCons", "-Q"], cwd=self.root, check=True)
        if version == "editable":
            return
        root = Path(self.root)
        module = root / "xpsim" / f"_core{sysconfig.get_config_var('EXT_SUFFIX')}"
        files = {path: path.relative_to(root) for path in (module, *root.glob("xpsim/*/*/*.so"))}
        files |= {root / name: Path("xpsim", "data", name) for name in DATA}
        # Plugins are compiled against these.
        files |= {path: Path("xpsim/data/model", path.name) for path in root.glob("model/*.h")}
        # The tracer is compiled against this.
        events = Path("model/drivers/profile/events.h")
        files[root / events] = Path("xpsim/data", events)
        build_data["force_include"] |= {str(source): str(to) for source, to in files.items()}
        build_data.update(pure_python=False, infer_tag=True)
