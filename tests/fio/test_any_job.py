"""Any mix of valid options either runs to finite results or is refused for a stated reason."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fio.helpers import machine, section, write
from xpsim import InputError, Runner, run_fio

CHOICES = {
    "ioengine": "psync libpmem dev-dax mmap",
    "rw": "read write rw randread randwrite randrw",
    "bs": "1 100 512 4k 12k 68k 64,8k",
    "bssplit": "64/99:16k/1 4k/0:8k/100",
    "size": "100 5000 68k 1m 20g",
    "ba": "1 64 1m",
    "numjobs": "1 3",
    "rwmixread": "0 1 100",
    "percentage_random": "0 50",
    "random_distribution": "zipf:1.2",
    "filename": "f /dev/pmem0 /dev/pmem0s /dev/dax0.0",
    "offset": "1 1g",
    "offset_increment": "3 1g",
    "io_size": "1 1p",
    "loops": "2 1p",
    "runtime": "1us 1 999999999d",
    "ramp_time": "1us 1 999999999d",
    "thinktime": "1 1s",
    "fsync": "1 1p",
    "rate": "1 10m ,10m 1m,1p",
    "filesize": "68k 1g",
    **dict.fromkeys(("direct", "sync", "invalidate", "time_based", "norandommap", "thread"), "0 1"),
}
OPTIONS = st.fixed_dictionaries(
    {}, optional={name: st.sampled_from(values.split()) for name, values in CHOICES.items()}
)
SYSTEMS = [{}, {"os_dax": False}, {"os_namespace": "sector"}, {"os_page_size": "4K"}]


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=100)
@given(OPTIONS, st.sampled_from(SYSTEMS))
def test_a_job_runs_or_is_refused_before_it_reaches_the_model(tmp_path, options, system):
    path = write(tmp_path, section(" ".join(map("=".join, options.items()))))
    try:
        results = run_fio(path, machine(cache_size="2M", **system), runner=Runner(precision=0.01))
    except InputError as error:
        assert str(error).startswith(f"{path}:1: job 'job' ")
        assert "cannot be simulated" not in str(error)
        return
    assert all(0 < row["iops"] < math.inf for row in results.rows)
    assert all(0 <= job["xpsim"]["first_touch_share"] <= 1 for job in results.document["jobs"])
