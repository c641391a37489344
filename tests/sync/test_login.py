import os
import socket
import threading
from contextlib import suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
import trustme

from afaudit.errors import OrgHalt
from afaudit.sources.org.login import find_login
from tests.fake_org import Fault
from tests.sync.conftest import SESSIONS, ago, count, only, sessions


@pytest.fixture
def store(org):
    org.put(SESSIONS, sessions(ago(days=1)))
    return only("sessions")


@pytest.mark.parametrize("redacts", [False, True])
def test_the_cli_old_and_new_and_again_when_its_token_expires(
    org, store, run, tmp_path, monkeypatch, redacts
):
    org.install_cli(tmp_path, redacts=redacts)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    org.faults = [Fault("expire_token", lambda request: "query-sql" in request.path)]
    assert (run("sync", "--org", "fake").code, count(store, "sessions")) == (0, 1)
    assert not any("oauth2" in request.path for request in org.requests)
    assert "sf org login web --alias other" in run("sync", "--org", "other").err


def test_jwt(org, store, monkeypatch):
    monkeypatch.delenv("SF_CLIENT_SECRET")
    monkeypatch.setenv("SF_USERNAME", org.username)
    monkeypatch.setenv("SF_JWT_KEY_FILE", str(org.key_file))
    assert (store.doctor().login, store.sync().sources[0].rows_added) == ("JWT", 1)


def test_an_access_token_is_used_in_spite_of_netrc_and_is_kept_nowhere(
    org, store, run, monkeypatch
):
    Path("netrc").write_text("machine 127.0.0.1 login someone password else")
    monkeypatch.setenv("NETRC", "netrc")
    monkeypatch.delenv("SF_CLIENT_SECRET")
    monkeypatch.setenv("SF_ACCESS_TOKEN", org.token)
    runs = [run("sync"), run("doctor"), run("doctor", "--json"), run("report")]
    assert [ran.code for ran in runs] == [0, 0, 0, 3]
    files = [path.read_bytes().decode("latin-1") for path in Path().rglob("*") if path.is_file()]
    said = [ran.out + ran.err for ran in runs] + [str(store.sql_rows("from source_runs"))]
    assert not any(org.token[16:] in text for text in files + said)


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"SF_CLIENT_SECRET": "hunter2"}, "consumer secret"),
        ({"SF_CLIENT_ID": "wrong"}, "consumer key"),
        ({"SF_CLIENT_SECRET": ""}, "There is no login"),
        ({"SF_ACCESS_TOKEN": "hunter2"}, "only one of"),
        (
            {"SF_CLIENT_SECRET": "", "SF_ACCESS_TOKEN": "[REDACTED] Use 'sf org auth'"},
            "placeholder",
        ),
        ({"SF_CLIENT_SECRET": "", "SF_ACCESS_TOKEN": "hunter2\nX: y"}, "not a token"),
        (
            {"SF_CLIENT_SECRET": "", "SF_USERNAME": "me", "SF_JWT_KEY_FILE": "hunter2"},
            "RSA private key",
        ),
        ({"SF_INSTANCE_URL": "http://127.0.0.1"}, "must start with https"),
    ],
)
def test_a_bad_login_says_what_to_change(store, run, monkeypatch, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    ran = run("sync")
    assert (ran.code, message in ran.err, "hunter2" in ran.err) == (2, True, False), ran.err
    assert not store.path.exists()


def test_a_pasted_browser_address_is_corrected(monkeypatch):
    monkeypatch.setenv("SF_INSTANCE_URL", "https://acme.lightning.force.com/lightning/page/home")
    monkeypatch.setenv("SF_ACCESS_TOKEN", "token")
    # Finding a login makes no call.
    with pytest.raises(OrgHalt, match=r"Use https://acme\.my\.salesforce\.com"):
        find_login(None)


def test_a_certificate_that_is_not_trusted_is_refused(org, store, run, monkeypatch):
    trustme.CA().cert_pem.write_to_path("other.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "other.pem")
    ran = run("sync")
    assert (ran.code, "REQUESTS_CA_BUNDLE" in ran.err, org.requests) == (2, True, [])


def test_a_proxy_is_used(org, store, monkeypatch):
    tunnels = []

    def relay(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)

    class Tunnel(StreamRequestHandler):
        def handle(self):
            tunnels.append(self.rfile.readline().split()[1].decode())
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(("127.0.0.1", int(org.url.rpartition(":")[2]))) as far:
                threading.Thread(target=relay, args=(far, self.connection), daemon=True).start()
                relay(self.connection, far)

    with ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name)
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_address[1]}")
        assert store.sync().failed == []
        proxy.shutdown()
    assert set(tunnels) == {org.url.removeprefix("https://")}
