"""Notices when another XPLine has resized the DIMM's buffers, which are counted in XPLines."""

from xpsim.engine.machine import Machine

_BUFFERS = ("dimm.read_buffer", "dimm.write_buffer")


def resized_buffers(machine: Machine) -> list[str]:
    """A sentence for the host's DIMMs or the devices', unless the user has sized their buffers."""
    optane_devices = machine["cxl.devices"] and machine.text("cxl.media") == "optane"
    # A device that follows the host's XPLine is covered by the sentence about the host.
    own_xpline = optane_devices and not machine.native.inherits("cxl.dimm.xpline")
    sentences = []
    for place in ("", "cxl.") if own_xpline else ("",):
        left = [place + key for key in _BUFFERS if place + key not in machine.changed]
        factor = machine[f"{place}dimm.xpline"] / machine[f"{place}media.reference_xpline"]
        if left and factor != 1 and not machine[f"{place}dimm.buffers_keep_bytes"]:
            sentences.append(
                f"a {'larger' if factor > 1 else 'smaller'} {place}dimm.xpline "
                f"{'adds bytes to' if factor > 1 else 'takes bytes from'} {' and '.join(left)}, "
                f"since a buffer is counted in XPLines; buffer_bytes shows the total, and "
                f"{place}dimm.buffers_keep_bytes=true keeps it as it was"
            )
    return sentences
