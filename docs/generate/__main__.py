"""Rewrites the manual's generated tables, outputs and plots."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from docs.generate import blocks, examples, left_out_tables
from docs.generate.pages import CHECKOUT, DOCS, pages
from hosts.study import launch
from xpsim.formats.files import read_text, write_text
from xpsim.measurements.fetch import cache_directory, default_data


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", *map(str, arguments)], cwd=CHECKOUT, check=True)


def accuracy() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder, "rows.csv")
        python("xpsim", "validate", "--csv", rows)
        python("xpsim.reports.manual", rows, DOCS / "accuracy.md")


def left_out() -> None:
    # It takes long, so its checkpoint lies where a second try finds it.
    result, data = CHECKOUT / "build" / "left-out.md", default_data() or cache_directory()
    python("xpsim", "calibrate", "--leave-out", "*", "--data", data, "--out", result)
    left_out_tables.write(read_text(result))


def hosts() -> None:
    if reasons := list(filter(None, map(launch.missing, launch.VARIABLES))):
        print(f"The hosts' figures stay as they are: {'; '.join(reasons)}.", file=sys.stderr)
    else:
        python("hosts.study")


def rerun(chosen: list[Path]) -> None:
    for page in chosen:
        if examples.belong_here(read_text(page)):
            print(f"  {page.relative_to(CHECKOUT)}", file=sys.stderr)
            write_text(page, examples.with_fresh_output(page))


def reference(chosen: list[Path]) -> None:
    for page in chosen:
        write_text(page, blocks.filled(read_text(page)))


def main() -> None:
    # The README quotes the accuracy page, so `reference` comes last.
    parts: dict[str, Callable[[], None]] = {
        "examples": lambda: rerun(chosen),
        "accuracy": accuracy,
        "left-out": left_out,
        "hosts": hosts,
        "speed": lambda: python("bench", "--update-docs"),
        "reference": lambda: reference(chosen),
    }
    parser = argparse.ArgumentParser("python -m docs.generate", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; all if none")
    parser.add_argument(
        "--page", type=Path, action="append", help="limits examples and reference to this page"
    )
    arguments = parser.parse_args()
    chosen = [page.resolve() for page in arguments.page or pages()]
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part {min(unknown)}; expected one of {', '.join(parts)}")
    if strange := set(chosen) - set(pages()):
        parser.error(f"{min(strange)} is no page of the manual")
    try:
        for name, part in parts.items():
            if name in (arguments.parts or parts):
                print(f"Writing {name}", file=sys.stderr)
                part()
    except subprocess.CalledProcessError as error:
        parser.exit(2, f"{error.output or ''}error: {error}\n")


if __name__ == "__main__":
    main()
