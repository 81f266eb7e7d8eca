"""Runs every linter, several at once. `./run lint` prepares for this and calls it."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def commands() -> list[list[str]]:
    listed = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "-z"]
    files = subprocess.check_output(listed, text=True).split("\0")
    native = [file for file in files if file.endswith((".c", ".cc", ".cpp", ".h", ".hh"))]
    native = [file for file in native if Path(file).exists()]
    # The adapters are missing here, since they compile only against their host's headers.
    database = json.loads(Path("compile_commands.json").read_text())
    compiled = {entry["file"]: entry for entry in database}
    # clang-tidy would check a file once for each variant in which it is built.
    Path("build/compile_commands.json").write_text(json.dumps(list(compiled.values())))
    # Most of its time goes into standard headers, so it takes a folder at a time.
    folders = ("build/sanitized/", "build/release/model_bindings")
    units = [file for file in compiled if file.startswith(folders)]
    included = "".join(Path(unit).read_text() for unit in units)
    alone = [file for file in native if f'"../{file}"' not in included]
    return [
        [sys.executable, "-m", "ruff", "check"],
        [sys.executable, "-m", "ruff", "format", "--check"],
        [sys.executable, "-m", "mypy"],
        [sys.executable, "-m", "mkdocs", "build", "--strict"],
        ["clang-format", "--dry-run", "--Werror", *native],
        *(
            ["clang-tidy", "--quiet", "-p", "build", file]
            for file in units + alone
            if file in compiled
        ),
    ]


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(f"FAILED: {' '.join(command[:4])}\n{done.stdout}{done.stderr}", flush=True)
    return not done.returncode


def main() -> int:
    if not (shutil.which("clang-format") and shutil.which("clang-tidy")):
        sys.exit("Install the C++ linters: sudo apt-get install clang-format clang-tidy")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(passes, commands()))
    print(f"{sum(outcomes)} of {len(outcomes)} lint checks pass.")
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
