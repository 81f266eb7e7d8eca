"""The shipped fits agree that writes collapse, and disagree about why."""

import pytest

import xpsim
from xpsim.engine.ensemble import other_fits

pytestmark = pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")


def test_a_range_warns_of_the_fitted_values_that_it_leaves_out(tmp_path, recwarn):
    def unvaried(machine):
        recwarn.clear()
        other_fits(xpsim.Machine.load(machine))
        return "".join(str(each.message) for each in recwarn)

    design, fitted = tmp_path / "design.machine", tmp_path / "mine.machine"
    design.write_text("format = 1\nbase = cxl-optane\ncontroller.read_latency = 80ns\n")
    fitted.write_text(design.read_text() + "note.fitted.controller.read_latency = joint.own\n")
    assert not unvaried("crow-256") and not unvaried(design)
    assert "values of mine, so" in unvaried(fitted)
    assert "cz120" in unvaried("cxl-dram") and "seagate-blade" in unvaried("cxl-blade")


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
