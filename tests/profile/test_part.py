"""The edge of a chosen part, with events laid out as model/drivers/profile/events.h says."""

import struct

from xpsim import Machine, _core
from xpsim.workloads.trace.files import native_settings

LOAD, WORK, SITE, PROCESS, THREAD = 0, 12, 14, 17, 21


def packet(thread, kind, value=0, data=b""):
    event = struct.pack("QI4B", value, 0, 0, 0, kind, len(data) // 16) + data
    return struct.pack("IIQ", 1, thread, 16 + len(event)) + event


def test_a_thread_whose_creation_ends_the_warm_up_is_timed(tmp_path):
    recording = _core.Recording(False, 500, 10**9, True, 2, bytes(tmp_path / "spool"))
    recording.feed(packet(1, PROCESS) + packet(1, SITE, data=struct.pack("II8x", 8, 1)))
    recording.feed(packet(1, WORK, 1000) + packet(1, THREAD, 2) + packet(2, LOAD, 4096))
    assert recording.finish(lambda: None)["totals"]["reads"] == 1
    replay = recording.replay(Machine.load().native, native_settings("dram", [], 1, None))
    assert replay["totals"]["reads"] == 1
