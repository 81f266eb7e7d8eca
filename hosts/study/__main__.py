"""Reruns the figures of the manual's pages on hosts: `python -m hosts.study [PART...]`."""

import argparse
import sys
from collections.abc import Callable
from functools import partial

from hosts.study import figures, launch
from xpsim.formats.errors import InputError

ALL = tuple(launch.VARIABLES)
PARTS: dict[str, tuple[Callable[[], None], tuple[str, ...]]] = {
    "agreement": (figures.agreement, ALL),
    "collapse": (figures.collapse, ALL),
    "nvm": (figures.gem5_nvm, ("gem5",)),
    **{host: (partial(figures.examples, host), (host,)) for host in ALL},
}
"""What makes each part, and the hosts that it needs. A host's name stands for its examples."""

parser = argparse.ArgumentParser(prog="python -m hosts.study", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all if none")
parts = parser.parse_args().parts or list(PARTS)
if unknown := set(parts) - set(PARTS):
    parser.error(f"unknown part {min(unknown)}; expected one of {', '.join(PARTS)}")

try:
    hosts = {host for part in parts for host in PARTS[part][1]}
    for host in sorted(hosts):
        launch.location(host)
    launch.build("alone", *sorted(hosts - {"gem5"}))
    for part in parts:
        print(f"Running {part}", file=sys.stderr)
        PARTS[part][0]()
except (InputError, launch.HostError) as error:
    parser.exit(2, f"error: {error}\n")
