"""The gem5 SimObject. See docs/reference/gem5.md, and hosts.md there for the settings."""

from m5.objects.AbstractMemory import AbstractMemory
from m5.params import NULL, Param, ResponsePort, VectorParam


class XpsimMemory(AbstractMemory):  # type: ignore[misc]
    """One memory of an xpsim machine, with its controllers and the links that lead to it."""

    type = "XpsimMemory"
    cxx_header = "xpsim_memory.hh"
    cxx_class = "gem5::memory::XpsimMemory"

    port = ResponsePort("Receives requests and sends responses")

    machine = Param.String("apache-128", "A shipped machine's name, or a machine file's path")
    plugin = Param.String("", "Compiled policies, joined by colons")
    overrides = VectorParam.String([], "Parameters of the machine, such as 'pmem.dimms=1'")
    memory = Param.String("pmem", "The machine's memory that this is: pmem, dram, cxl or tiered")
    home = Param.Unsigned(0, "The socket that holds the memory")
    socket = Param.Unsigned(0, "The socket that sends the requests")
    seed = Param.UInt64(1, "Seeds the model's random choices")
    sources = Param.String("host", "Whose credits a request uses: host (its requestor) or region")
    source_region = Param.String("1G", "Size of the address regions that count as one source")
    backlog = Param.Unsigned(32, "Lines that a source may have waiting before the port refuses")
    wrap = Param.Bool(False, "Allow a range beyond the memory's capacity, by folding addresses")
    host_latency = Param.String("", "What gem5's caches and crossbars add to a miss, such as 10ns")
    perfetto = Param.String("", "A file for the requests' journeys, which Perfetto opens")
    perfetto_from = Param.String("0ns", "The time at which the stretch in that file starts")
    perfetto_for = Param.String("10us", "The length of that stretch")
    shares = Param.AbstractMemory(NULL, "Another XpsimMemory, whose machine this memory is part of")

    def controller(self) -> "XpsimMemory":
        """What `--mem-type` connects to the bus: the controllers are part of the model."""
        return self
