"""Each fixture gives a host's name once its adapter is up to date, or skips."""

import fcntl

import pytest

from hosts.study import launch


def ready(host):
    if reason := launch.missing(host):
        pytest.skip(reason)
    launch.BUILD.mkdir(exist_ok=True)
    with (launch.BUILD / "lock").open("w") as lock:  # Test workers must not build at once.
        fcntl.flock(lock, fcntl.LOCK_EX)
        launch.build("alone", *{host} - {"gem5"})
    return host


@pytest.fixture(scope="session")
def gem5():
    return ready("gem5")


@pytest.fixture(scope="session")
def ramulator2():
    return ready("ramulator2")


@pytest.fixture(scope="session")
def sst():
    return ready("sst")


@pytest.fixture(params=list(launch.VARIABLES))
def host(request):
    return request.getfixturevalue(request.param)
