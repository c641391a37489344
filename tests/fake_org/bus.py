"""The Pub/Sub API on loopback, over TLS. It reads and writes the wire format by field number."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from types import SimpleNamespace

import fastavro
import grpc
import trustme

Status = grpc.StatusCode
LATEST, EARLIEST, CUSTOM = range(3)
PER_RESPONSE = 40
CREATED = {"name": "CreatedDate", "type": "long"}
NOTE = {"name": "Note__c", "type": ["null", "string"]}
SCHEMAS = {
    "first": {"type": "record", "name": "Event", "fields": [CREATED, NOTE]},
    "second": {"type": "record", "name": "Event", "fields": [NOTE, CREATED]},
}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def fields(message):
    stream, found = BytesIO(message), {}

    def number():
        (byte,) = stream.read(1)
        return byte if byte < 128 else byte - 128 + (number() << 7)

    while stream.tell() < len(message):
        key, value = number(), number()
        found[key >> 3] = stream.read(value) if key & 7 == 2 else value
    return found


class FakeBus:
    def __init__(self, org):
        self.org, self.authority = org, trustme.CA()
        certificate = self.authority.issue_cert("127.0.0.1")
        pair = certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes()
        methods = {
            "Subscribe": grpc.stream_stream_rpc_method_handler(self._subscribe, fields),
            "GetSchema": grpc.unary_unary_rpc_method_handler(self._get_schema, fields),
        }
        service = grpc.method_handlers_generic_handler("eventbus.v1.PubSub", methods)
        self._server = grpc.server(ThreadPoolExecutor(8), [service])
        port = self._server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
        self.endpoint = f"127.0.0.1:{port}"
        # Each topic's events, oldest first.
        self.topics, self._serial = {"Order__e": []}, 0
        # Where each subscription asked to start, and the sizes of the requests that were served.
        self.starts, self.requested, self.schema_calls = [], [], 0
        # Each is (after this many events of a stream, status, code), and strikes once.
        self.failures = []
        self.has_keepalive, self.rejects_tokens = True, False
        self.bad_id_code = "subscription.fetch.replayid.corrupted"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *error):
        self._server.stop(0).wait()

    def publish(self, *times, topic="Order__e", schema="first", note="private words", **given):
        for moment in times:
            payload = BytesIO()
            record = {"CreatedDate": int(moment.timestamp() * 1000), "Note__c": note}
            fastavro.schemaless_writer(payload, SCHEMAS[schema], record)
            replay_id = self._new_id()
            event = {"uuid": f"uuid-{self._serial}", "replay_id": replay_id, "schema": schema}
            event |= {"payload": payload.getvalue(), **given}
            self.topics.setdefault(topic, []).append(SimpleNamespace(**event))

    def advance(self, topic="Order__e"):
        """Move the tip with no event, as the org's other traffic does."""
        self.topics[topic].append(SimpleNamespace(uuid=None, replay_id=self._new_id()))
        return self.topics[topic][-1].replay_id

    def _new_id(self):
        self._serial += 1
        return (self._serial * 7919).to_bytes(8)

    def _abort(self, context, status, code):
        context.set_trailing_metadata([("error-code", f"sfdc.platform.eventbus.grpc.{code}")])
        context.abort(status, f"Failed with {context.invocation_metadata()}")

    def _admit(self, context):
        sent = dict(context.invocation_metadata())
        login = sent.get("accesstoken"), sent.get("instanceurl"), sent.get("tenantid", "")[:15]
        if self.rejects_tokens or login != (self.org.token, self.org.url, self.org.org_id[:15]):
            self._abort(context, Status.UNAUTHENTICATED, "service.auth.error")

    def _get_schema(self, request, context):
        self._admit(context)
        self.schema_calls += 1
        return field(1, json.dumps(SCHEMAS[request[1].decode()])) + field(2, request[1])

    def _subscribe(self, requests, context):
        request = next(requests)
        preset, after = request.get(2, LATEST), request.get(3)
        self.starts.append((preset, after))
        self._admit(context)
        log = self.topics.get(request[1].decode().removeprefix("/event/"))
        if log is None:
            self._abort(context, Status.NOT_FOUND, "topic.not.found")
        ids = [one.replay_id for one in log]
        if preset == CUSTOM and after not in ids:
            self._abort(context, Status.INVALID_ARGUMENT, self.bad_id_code)
        start = ids.index(after) + 1 if preset == CUSTOM else 0 if preset == EARLIEST else len(log)
        waiting, sent = [one for one in log[start:] if one.uuid], 0
        while request:
            pending = request[4]
            assert 0 < pending <= 100
            self.requested.append(pending)
            while pending:
                self._fail_if_due(context, sent)
                batch = waiting[sent : sent + min(pending, PER_RESPONSE)]
                if not batch:
                    yield from self._rest(context, ids[-1] if ids else b"", pending)
                    return
                sent, pending = sent + len(batch), pending - len(batch)
                events = b"".join(field(1, self._consumer_event(one)) for one in batch)
                yield events + field(2, batch[-1].replay_id) + field(3, "rpc") + field(4, pending)
            request = next(requests, None)

    def _fail_if_due(self, context, sent):
        if self.failures and sent >= self.failures[0][0]:
            self._abort(context, *self.failures.pop(0)[1:])

    def _rest(self, context, tip, pending):
        if self.has_keepalive:
            yield field(2, tip) + field(4, pending)
        while context.is_active():
            time.sleep(0.005)

    def _consumer_event(self, one):
        event = field(1, one.uuid) + field(2, one.schema) + field(3, one.payload)
        return field(1, event) + field(2, one.replay_id)
