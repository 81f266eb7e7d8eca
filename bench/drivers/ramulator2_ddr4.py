"""Plays a LoadStoreTrace into one DDR4-2400 channel of Ramulator 2.1."""

import sys

import ramulator

channel = ramulator.controller.GenericDDR(
    dram=ramulator.dram.DDR4(org_preset="DDR4_8Gb_x8", timing_preset="DDR4_2400R", rank=1),
    addr_mapper=ramulator.addr_mapper.RoBaRaCoCh(),
    row_policy=ramulator.row_policy.Open(),
    scheduler=ramulator.scheduler.FRFCFS(),
    refresh_manager=ramulator.refresh_manager.AllBank(),
)
simulation = ramulator.Simulation(
    ramulator.frontend.LoadStoreTrace(clock_ratio=1, path=sys.argv[1]),
    ramulator.memory_system.GenericDRAM(
        clock_ratio=1,
        controllers=[channel],
        channel_mapper=ramulator.channel_mapper.CacheLineInterleave(),
    ),
)
simulation.run()
counters = simulation.stats["memory_system"]["controller"]
print("requests", counters["num_read_reqs"] + counters["num_write_reqs"])
