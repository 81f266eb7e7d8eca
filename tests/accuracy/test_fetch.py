"""`xpsim data fetch`, against a server on the loopback interface."""

import hashlib
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from tests.accuracy.made_up import lattester, write_table
from xpsim.formats.paths import data_directory
from xpsim.measurements.directory import read_measurements
from xpsim.measurements.fetch import default_data, fetch_measurements

LONG = bytes(range(256)) * 400


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, wanted = self.server, self.headers.get("Range")
        name = self.path.removeprefix("/owner/repo/c0ffee/")
        server.requests.append((name, wanted))
        if server.busy:
            status, headers = server.busy.pop(0)
            self.send_response(status)
            for header in {"Content-Length": 0, **headers}.items():
                self.send_header(*header)
            self.end_headers()
            return
        if name not in server.files:
            self.send_error(404)
            return
        start = int(wanted[6:-1]) if wanted and server.ranges else 0
        body = server.files[name][start:]
        self.send_response(416 if not body else 206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: server.cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("xpsim.measurements.fetch.TIMEOUT_SECONDS", None)  # Load must not matter.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("XPSIM_DATA", raising=False)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        table = lattester(tmp_path / "upstream.txt", {}).read_bytes()
        server.files = {"data/bandwidth.csv": table, "long.bin": LONG}
        server.requests, server.cut, server.ranges = [], None, True
        server.busy = []
        server.folder = tmp_path / "cache/xpsim/measurements/set"
        server.address = f"http://127.0.0.1:{server.server_port}"
        origin = {"set": "set", "repository": "owner/repo", "commit": "c0ffee"}
        lines = [
            origin | {"path": name, "upstream_sha256": hashlib.sha256(data).hexdigest()}
            for name, data in server.files.items()
        ]
        write_table(tmp_path / "sources.txt", lines)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(cli, server):
    return lambda *more, status=0: cli(
        "data",
        "fetch",
        "--mirror",
        server.address,
        "--sources",
        "sources.txt",
        *more,
        status=status,
    )


def test_the_probes_that_no_server_has_come_with_the_shipped_list(server, tmp_path, monkeypatch):
    shipped = tmp_path / "validation"
    for folder in ("eurosys22", "cxlbench"):
        shutil.copytree(data_directory("validation") / folder, shipped / folder)
    shutil.copy(tmp_path / "sources.txt", shipped / "sources.csv")
    monkeypatch.setattr("xpsim.measurements.fetch.data_directory", lambda _: shipped)
    rows = read_measurements(fetch_measurements(mirror=server.address).directory).rows
    assert {row.server.machine for row in rows} == {"fast20", "eurosys22", "cxl-blade"}


def test_validate_finds_what_was_fetched_and_nothing_is_fetched_twice(cli, server, fetch):
    assert default_data() is None
    assert "2 downloaded" in fetch().stdout
    assert "2 already there" in fetch().stdout
    assert len(server.requests) == 2
    assert "Read 1 value" in cli("validate", "--precision", 0.05).stdout


def test_a_broken_download_resumes_where_it_stopped(server, fetch):
    server.cut = 20_000
    assert "broke off" in fetch(status=1).stderr
    assert not (server.folder / "long.bin").exists()
    server.cut = None
    fetch()
    assert server.requests[-1] == ("long.bin", "bytes=60000-")
    assert (server.folder / "long.bin").read_bytes() == LONG
    assert not list(server.folder.rglob("*.part"))


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("part", [LONG[:999], LONG, b"rubbish", LONG * 2], ids=len)
def test_any_leftover_ends_as_the_right_file(server, fetch, ranges, part):
    server.ranges = ranges
    server.folder.mkdir(parents=True)
    (server.folder / "long.bin.part").write_bytes(part)
    (server.folder / "long.bin").write_bytes(b"damaged")
    fetch()
    assert (server.folder / "long.bin").read_bytes() == LONG


def test_a_wrong_or_missing_file_fails_alone_and_leaves_nothing(server, fetch, tmp_path):
    server.files["data/bandwidth.csv"] = b"other"
    assert "checksum is wrong" in fetch("--into", "here", status=1).stderr
    assert [path.name for path in (tmp_path / "here").rglob("*.*")] == ["long.bin"]
    del server.files["data/bandwidth.csv"]
    assert "answered 404" in fetch("--into", "here", status=1).stderr


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("xpsim.measurements.fetch.time", SimpleNamespace(sleep=taken.append))
    return taken


@pytest.mark.filterwarnings("always:.*trying again")
def test_a_busy_server_is_asked_again_when_it_says(server, fetch, pauses):
    past, unclear = {"Retry-After": "Fri, 31 Dec 1999 23:59:59 GMT"}, {"Retry-After": "soon"}
    server.busy = [(503, {}), (429, {"Retry-After": 30}), (503, unclear), (429, past)]
    done = fetch()
    assert "2 downloaded" in done.stdout and "trying again in 30 s" in done.stderr
    assert pauses == [1, 30, 4, 0]


@pytest.mark.filterwarnings("ignore:.*trying again")
@pytest.mark.parametrize(("headers", "requests"), [({}, 6), ({"Retry-After": 3600}, 1)])
def test_one_that_stays_busy_is_not_asked_for_other_files(server, fetch, pauses, headers, requests):
    server.busy = [(429, headers)] * 20
    assert "and 1 more: the server answered 429" in fetch(status=1).stderr
    assert server.requests == [("data/bandwidth.csv", None)] * requests


def test_a_file_past_the_limit_is_refused_and_leaves_nothing(server, fetch, monkeypatch):
    monkeypatch.setattr("xpsim.measurements.fetch.MAX_BYTES", len(LONG) - 1)
    assert "long.bin: larger than the limit" in fetch(status=1).stderr
    assert not list(server.folder.glob("long*"))


def test_a_server_that_is_down_is_named_once(server, fetch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server.address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        (line,) = fetch(status=1).stderr.splitlines()
    assert "and 1 more: cannot reach 127.0.0.1" in line
    assert line.endswith("Connection refused")
    assert not [path for path in server.folder.rglob("*") if path.is_file()]


def test_a_list_cannot_write_outside_the_directory(server, fetch, tmp_path):
    sources = tmp_path / "sources.txt"
    sources.write_text(sources.read_text().replace("long.bin", "../../long.bin"))
    assert "sources.txt:3: path is" in fetch(status=2).stderr
    assert not server.requests


def test_the_shipped_list_asks_the_mirror_for_each_of_its_files(cli, server):
    outcome = cli("data", "fetch", "--mirror", server.address, status=1)
    assert f"{len(server.requests)} failed" in outcome.stdout
    assert any(name.endswith("/data/bandwidth.csv") for name, _ in server.requests)
