"""Where the threads of a query run, and whose data they read."""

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
