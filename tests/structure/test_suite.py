"""pytest's workers refuse to start unless each of them collects the same tests."""

import os
import subprocess
import sys

COLLECT = """
import sys, time, pytest
time.time = lambda real=time.time: real() + {later}
sys.exit(pytest.main(["--collect-only", "-q", "-p", "no:cacheprovider"]))
"""


def differing_ids(folder):
    """The ids that change with the time of day, or with the order of a set."""

    def ids(run):
        command = [sys.executable, "-c", COLLECT.format(later=run * 100_000)]
        environment = os.environ | {"PYTHONHASHSEED": str(run)}
        listed = subprocess.check_output(command, cwd=folder, env=environment, text=True)
        return [line for line in listed.splitlines() if "::" in line]

    first, second = ids(1), ids(2)
    assert first
    return [one for one, other in zip(first, second, strict=True) if one != other]


def test_every_collection_gives_the_same_ids(checkout):
    assert differing_ids(checkout) == []


def test_a_time_stamp_in_an_id_is_found(tmp_path):
    (tmp_path / "test_it.py").write_text(
        "import gzip, pytest, time\n"
        "@pytest.mark.parametrize('data', [b'plain', gzip.compress(b'', mtime=time.time())])\n"
        "def test_it(data): pass\n"
    )
    assert len(differing_ids(tmp_path)) == 1
