"""The regression finds the slopes of made-up linear rows from fewer probes than values."""

from types import SimpleNamespace as Fake

import numpy as np

from xpsim.studies.calibrate.bounds import Bounds
from xpsim.studies.calibrate.objective import NO_ANSWER
from xpsim.studies.calibrate.slopes import Probes, regress


def test_sparse_slopes_are_found_despite_noise_and_failed_trials():
    random = np.random.default_rng(1)
    ranges = [Bounds(f"key{number}", 0, 1) for number in range(60)]
    objective = Fake(stage=Fake(bounds=ranges), taken={"a": ranges, "b": ranges[:50]})
    rows = [
        Fake(server=Fake(machine=machine), op=op, memory="", metric=Fake(name=""), far=False)
        for op in ("load", "store")
        for machine in "ab" * 5
    ]
    true = np.zeros((len(rows), len(ranges)))
    true[:10, :4], true[10:, 20:24] = random.uniform(0.3, 1, (2, 10, 4))
    positions = 0.5 + 0.07 * random.choice([-1, 1], (30, len(ranges)))
    logs = positions @ true.T + random.normal(0, 0.02, (30, len(rows)))
    logs[3, ::3] = NO_ANSWER

    found = regress(objective, rows, [Probes(positions, logs)], np.full(len(ranges), 0.5)).means
    assert np.linalg.norm(found - true) < 0.25 * np.linalg.norm(true)
    assert not found[1::2, 50:].any()
