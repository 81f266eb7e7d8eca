"""The shipped fits agree that writes collapse, and disagree about why."""

import pytest

import xpsim

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")


def test_several_fits_with_rival_write_buffers_all_collapse():
    machine = xpsim.Machine.load("fast20", {"pmem.dimms": 1, "cache.size": "1M"})
    others = machine.ensemble().values()
    assert len(others) >= 6
    assert len({each.text("dimm.write_policy") for each in (machine, *others)}) >= 3
    for fit in others:
        few, many = (
            xpsim.sweep(
                "ntstore",
                threads=[2, 16],
                fence="none",
                machine=fit,
                runner=xpsim.Runner(precision=0.1),
            )
            .to_frame()
            .bandwidth_gb_s
        )
        assert many < 0.7 * few
