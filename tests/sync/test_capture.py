"""Capture from the bus, against a real gRPC server with TLS on loopback."""

import signal
import socket
import sys
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import grpc
import pytest

import afaudit
from afaudit.tables import TABLES
from tests.fake_org.bus import CUSTOM, EARLIEST, FakeBus, Status
from tests.sync.conftest import NOW, count

MARGIN = timedelta(minutes=15)


def hours(*ages):
    return [NOW - timedelta(hours=age) for age in ages]


def backlog(events):
    return [NOW - timedelta(minutes=60 + events - number) for number in range(events)]


@pytest.fixture
def bus(org, monkeypatch, tmp_path):
    connect = grpc.secure_channel

    def on_loopback_only(target, *arguments):
        assert target.startswith(("dns:///127.0.0.1:", "dns:///localhost:"))
        return connect(target, *arguments)

    monkeypatch.setattr(grpc, "secure_channel", on_loopback_only)
    with FakeBus(org) as bus:
        bundle = tmp_path / "bundle.pem"
        bundle.write_bytes(Path(org.ca_file).read_bytes() + bus.authority.cert_pem.bytes())
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(bundle))
        yield bus


def configure(bus, *, capture=("Order__e",), also=(), wait=10, most=1000):
    kept = ("bus_events", "bus_captures", *also)
    skip = [table.salesforce_name for name, table in TABLES.items() if name not in kept]
    Path("afaudit.toml").write_text(
        f"[sync]\nretry_seconds = 0.001\nskip = {skip}\n"
        f"[events]\ncapture = {list(capture)}\ncapture_endpoint = '{bus.endpoint}'\n"
        f"capture_wait_seconds = {wait}\nmost_captured = {most}\n"
    )
    return afaudit.open()


def sync(store):
    return store.sync().sources[-1]


def reads(store):
    return store.sql("from sf_bus_captures order by event_type, observed_at").to_dicts()


def span(read, kind):
    return read[f"{kind}_since"], read[f"{kind}_until"]


def test_nothing_is_captured_unless_asked_for_and_a_dry_run_only_says_so(bus, org, run):
    configure(bus)
    planned = run("sync", "--dry-run").out
    assert "/event/Order__e" in planned and "at most 1,000 events" in planned
    assert org.requests == []
    assert configure(bus, capture=()).sync().sources == []
    assert bus.starts == []


def test_events_are_kept_without_their_payload_and_reads_join_up(bus, run):
    bus.publish(*hours(30, 20))
    bus.publish(*hours(10), schema="second")
    tip, store = bus.advance(), configure(bus)
    assert run("sync").code == 0
    events = "select event_uuid, event_type, published_at from sf_bus_events order by all"
    assert store.sql(events).rows() == [
        (f"uuid-{number}", "Order__e", moment) for number, moment in enumerate(hours(30, 20, 10), 1)
    ]
    assert bus.schema_calls == 2
    assert b"private words" not in store.path.read_bytes()

    bus.publish(NOW)
    assert sync(store).rows_added == 1
    assert bus.starts == [(EARLIEST, None), (CUSTOM, tip)]
    first, second = reads(store)
    assert (first["ended_by"], first["checkpoint"]) == ("keepalive", tip.hex())
    assert span(first, "whole") == (hours(30)[0] + MARGIN, first["observed_at"] - MARGIN)
    assert span(second, "whole") == (first["whole_until"], second["observed_at"] - MARGIN)
    assert span(first, "lost") == span(second, "lost") == (None, None)


def test_replay_ids_of_any_length_survive_a_round_trip(bus):
    ids = [bytes(8), bytes.fromhex("00000000002ba72b0000"), b"\xff\x00" * 12]
    for replay_id in ids:
        bus.publish(*hours(1), replay_id=replay_id, uuid="published-thrice")
    store = configure(bus, most=1)
    assert [sync(store).rows_added for _ in range(4)] == [1, 1, 1, 0]
    assert bus.starts[1:] == [(CUSTOM, replay_id) for replay_id in ids]
    assert set(store.sql("from sf_bus_events")["replay_id"]) == {
        replay_id.hex() for replay_id in ids
    }


@pytest.mark.parametrize("code", ["corrupted", "validation.failed"])
def test_an_expired_checkpoint_restarts_from_the_earliest_and_records_the_loss(bus, code):
    bus.bad_id_code = f"subscription.fetch.replayid.{code}"
    bus.publish(*hours(70, 60, 50, 40, 30))
    store = configure(bus, most=2)
    sync(store)
    del bus.topics["Order__e"][:3]
    pulled = sync(store)
    assert (pulled.status, pulled.rows_added) == ("ok", 2)
    assert "cannot be verified" in pulled.detail
    assert [preset for preset, _ in bus.starts] == [EARLIEST, CUSTOM, EARLIEST]
    assert span(reads(store)[1], "lost") == (hours(60)[0] - MARGIN, hours(40)[0] + MARGIN)
    assert span(reads(store)[1], "whole") == (hours(40)[0] + MARGIN, hours(30)[0] - MARGIN)


def test_a_bus_that_rejects_the_restart_too_is_not_asked_without_end(bus):
    bus.publish(*hours(9, 5))
    store = configure(bus, most=2)
    sync(store)
    bus.failures = [(0, Status.INVALID_ARGUMENT, bus.bad_id_code)] * 9
    assert sync(store).status == "failed"
    assert len(bus.starts) == 3
    read = reads(store)[1]
    assert (read["ended_by"], read["checkpoint"], read["whole_until"]) == ("error", None, None)
    assert span(read, "lost") == (hours(5)[0] - MARGIN, read["observed_at"])


def test_topics_share_the_cap_and_a_busy_one_starves_no_other(bus):
    bus.publish(*backlog(400))
    bus.publish(*hours(3), topic="Refund__e")
    store = configure(bus, capture=("Order__e", "Refund__e"), most=350)
    pulled = sync(store)
    assert (sum(bus.requested), pulled.rows_read) == (350, 251)
    assert "Order__e: Stopped at the cap" in pulled.detail
    orders, refunds = reads(store)
    assert (orders["ended_by"], refunds["ended_by"]) == ("cap", "keepalive")
    assert orders["whole_until"] == backlog(400)[249] - MARGIN


def test_asking_again_after_a_broken_stream_counts_against_the_cap(bus):
    bus.failures = [(0, Status.UNAVAILABLE, "service.unavailable")] * 9
    assert sync(configure(bus, most=150)).status == "failed"
    assert bus.requested == [100, 50]


def test_the_orgs_reserve_of_deliveries_is_left_alone(bus, org):
    bus.publish(*backlog(50))
    store, limit = configure(bus), org.limits["DailyDeliveredPlatformEvents"]
    limit["Remaining"] = 5_007
    assert sync(store).rows_read == 7
    limit["Remaining"] = 5_000
    assert "lower `api_reserve`" in sync(store).detail
    del org.limits["DailyDeliveredPlatformEvents"]
    assert sync(store).status == "failed"
    assert bus.requested == [7]


def test_a_read_too_short_to_prove_anything_still_counts_for_the_next(bus):
    bus.publish(*backlog(50))
    sync(configure(bus, most=3))
    store = configure(bus)
    sync(store)
    first, second = reads(store)
    assert span(first, "whole") == (None, None)
    assert second["whole_since"] == backlog(50)[0] + MARGIN


def test_silence_proves_nothing_after_the_last_event(bus):
    bus.has_keepalive = False
    bus.publish(*hours(9, 5))
    store = configure(bus, wait=0.5)
    assert "fell silent" in sync(store).detail
    (read,) = reads(store)
    assert (read["ended_by"], read["whole_until"]) == ("idle", hours(5)[0] - MARGIN)


def test_a_topic_that_never_rests_is_cut_off_at_the_start_of_the_read(bus):
    bus.has_keepalive = False
    bus.publish(*hours(9), datetime.now(UTC) + timedelta(seconds=50))
    store = configure(bus)
    sync(store)
    (read,) = reads(store)
    assert (read["ended_by"], read["whole_until"]) == ("cut-off", read["observed_at"] - MARGIN)


def test_an_event_with_no_usable_date_is_kept_and_proves_nothing(bus):
    bus.publish(*hours(9, 5, -100))
    bus.publish(*hours(4), payload=b"\x80")
    store = configure(bus, most=4)
    pulled = sync(store)
    assert pulled.rows_added == 4 and "2 of the events" in pulled.detail
    assert reads(store)[0]["whole_until"] == hours(5)[0] - MARGIN


def test_a_broken_stream_resumes_after_its_last_event_with_a_fresh_token(bus, org, monkeypatch):
    bus.publish(*backlog(130))
    bus.failures = [(40, Status.UNAVAILABLE, "service.unavailable")]
    admit = bus._admit

    def expire_once(context):
        if len(bus.starts) == 2:
            org.expire_token()
        admit(context)

    monkeypatch.setattr(bus, "_admit", expire_once)
    pulled = sync(configure(bus))
    assert (pulled.status, pulled.rows_read, pulled.rows_added) == ("ok", 130, 130)
    assert bus.starts[1:] == [(CUSTOM, bus.topics["Order__e"][39].replay_id)] * 2


def test_a_token_that_is_always_rejected_fails_only_the_capture_and_never_shows(bus, org, run):
    bus.rejects_tokens = True
    store = configure(bus, also=["limits"])
    ran = run("sync")
    assert ran.code == 2 and "BusEvent" in ran.out and "rejects the access token" in ran.err
    assert len(bus.starts) == 4
    assert store.sql("select source, status from source_runs order by all").rows() == [
        ("bus_events", "failed"),
        ("limits", "ok"),
    ]
    secret = org.token.partition("!")[2]
    assert secret not in ran.out + ran.err and secret.encode() not in store.path.read_bytes()


def test_too_many_subscribers_is_no_spent_allowance(bus):
    bus.publish(*backlog(5))
    bus.failures = [(0, Status.RESOURCE_EXHAUSTED, "concurrent.client.limit.exceeded")]
    assert "too many subscribers" in sync(configure(bus)).detail


def test_a_failure_keeps_what_was_read_and_spares_other_topics(bus):
    bus.publish(*backlog(60))
    bus.failures = [(40, Status.RESOURCE_EXHAUSTED, "subscription.limit.exceeded")]
    store = configure(bus, capture=("Order__e", "Typo__e"))
    pulled = sync(store)
    assert (pulled.status, count(store, "bus_events")) == ("failed", 40)
    assert "deliveries are spent" in pulled.detail
    assert "Typo__e: The bus answered NOT_FOUND" in pulled.detail
    assert sync(store).rows_read == 20


def test_a_certificate_from_an_unknown_authority_gets_no_token(bus, org, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", org.ca_file)
    pulled = sync(configure(bus))
    assert pulled.status == "failed" and "REQUESTS_CA_BUNDLE" in pulled.detail
    assert bus.starts == []


def test_without_the_extra_the_error_says_how_to_install_it(bus, monkeypatch):
    monkeypatch.delitem(sys.modules, "afaudit.sources.org.bus", raising=False)
    monkeypatch.setitem(sys.modules, "grpc", None)
    pulled = sync(configure(bus))
    assert pulled.status == "failed" and "`events` extra" in pulled.detail


def test_the_proxy_of_the_rest_calls_is_used_and_its_password_never_shows(bus, monkeypatch, capfd):
    bus.endpoint = bus.endpoint.replace("127.0.0.1", "localhost")
    asked = []

    def refuse():
        with proxy.accept()[0] as connection:
            asked.append(connection.recv(1000).decode())
            connection.sendall(b"HTTP/1.1 403 Forbidden\r\n\r\n")
        proxy.close()

    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.delenv("https_proxy", raising=False)
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:hunter2@127.0.0.1:{proxy.getsockname()[1]}")
        threading.Thread(target=refuse, daemon=True).start()
        pulled = sync(configure(bus))
    assert asked[0].startswith(f"CONNECT {bus.endpoint} ")
    assert "HTTPS_PROXY" in pulled.detail
    assert "hunter2" not in pulled.detail + capfd.readouterr().err


def test_ctrl_c_ends_the_wait_and_keeps_what_was_read(bus):
    bus.has_keepalive = False
    bus.publish(*hours(9, 5))
    store = configure(bus, wait=60)

    def interrupt(source, done, rows):
        if rows:
            arguments = threading.main_thread().ident, signal.SIGINT
            threading.Timer(0.1, signal.pthread_kill, arguments).start()

    # A test run that was started in the background ignores the signal.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            store.sync(progress=interrupt)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert (count(store, "bus_events"), reads(store)[0]["ended_by"]) == (2, "error")
    assert store.sql("select status from source_runs").item() == "running"
