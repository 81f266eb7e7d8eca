"""Plays a packet trace straight into one channel of gem5's own NVM model."""

import sys

import m5
from m5 import objects

memory = objects.AddrRange("1GiB")
system = objects.System(mem_mode="timing", mem_ranges=[memory], mmap_using_noreserve=True)
system.clk_domain = objects.SrcClockDomain(clock="2GHz", voltage_domain=objects.VoltageDomain())
system.controller = objects.MemCtrl(dram=objects.NVM_2400_1x64(range=memory, null=True))
system.player = objects.PyTrafficGen()
system.player.port = system.controller.port
root = objects.Root(full_system=False, system=system)

m5.instantiate()
player = system.player
# A generator that is refused at tick 0 fails an assertion, so it idles first.
player.start(iter([player.createIdle(1), player.createTrace(0, sys.argv[1]), player.createExit(0)]))
m5.simulate()
print("requests", int(player.resolveStat("numPackets").value))
