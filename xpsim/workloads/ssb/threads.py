"""Where the threads of a query run, and whose data they read."""

import math
from collections import Counter
from typing import Literal, NamedTuple

from xpsim.engine.machine import Machine
from xpsim.formats.errors import InputError

Pinning = Literal["near", "far", "unpinned"]


class Group(NamedTuple):
    """Threads on one socket that read the data of one socket."""

    socket: int
    home: int
    threads: int


def groups(threads: int, sockets: int, placement: Pinning, machine: Machine) -> list[Group]:
    """Those that must be simulated, by socket. The data lies on `sockets` sockets."""
    if machine["cpu.sockets"] == 1 and (sockets > 1 or placement != "near"):
        raise InputError("the machine has one socket; expected sockets: 1 and placement: near")
    if threads % sockets:
        raise InputError(f"threads is {threads}; expected an even number with 2 sockets")
    each = threads // sockets
    if placement == "near":  # The sockets share nothing, so one stands for both.
        places = [(0, 0)] * each
    elif placement == "far":
        places = [(socket, 1 - socket) for socket in range(sockets)] * each
    else:  # As for a Workload, the scheduler deals the threads to the sockets in turn.
        places = [((home + n) % 2, home) for home in range(sockets) for n in range(each)]
    most = int(machine["cpu.cores"] * machine["cpu.threads_per_core"])
    if (busiest := sum(socket == 0 for socket, _ in places)) > most:
        raise InputError(
            f"threads is {threads}, which puts {busiest} on a socket; expected {most} there at "
            "most (cpu.cores x cpu.threads_per_core)"
        )
    return [Group(*place, count) for place, count in sorted(Counter(places).items())]


def seated(groups: list[Group], machine: Machine) -> tuple[Machine, int]:
    """A machine that runs the groups on their sockets, and how many idle threads that takes.

    A replay fills socket 0 before it uses socket 1. So the idle threads take the seats that are
    left on socket 0, and the clock must not fall on their account.
    """
    if not groups[-1].socket:
        return machine, 0
    busy = sum(group.threads for group in groups if not group.socket)
    cores = int(machine["cpu.cores"])
    per_core = math.ceil(busy / cores)
    turbo = machine["cpu.turbo"] * min(1, (busy - 1) / max(1, cores - 1))
    changes = {"cpu.threads_per_core": per_core, "cpu.turbo": turbo}
    return machine.replace(changes), cores * per_core - busy
