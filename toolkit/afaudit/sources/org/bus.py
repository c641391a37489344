"""Calls to the Pub/Sub API. It needs the `events` extra, so import it only to capture."""

import json
import os
import re
from collections.abc import Generator
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Timer
from typing import Any

import fastavro
import grpc
import requests

from afaudit.errors import BadSetting, OrgError, ReadInterrupted, Refused
from afaudit.settings.targets import Events
from afaudit.sources.org import bus_messages as messages
from afaudit.sources.org.bus_read import CHECKPOINT_REJECTED, TOKEN_REJECTED, Credit
from afaudit.sources.org.client import Client

_ERROR_PREFIX = "sfdc.platform.eventbus.grpc."
_BAD_CHECKPOINT = ("replayid.corrupted", "replayid.validation.failed")
_TRANSIENT = ("UNAVAILABLE", "INTERNAL", "DEADLINE_EXCEEDED", "ABORTED")


class Bus:
    """A Pub/Sub connection that one capture's threads share."""

    def __init__(self, client: Client, org_id: str, settings: Events) -> None:
        self._client, self._org_id, self._settings = client, org_id, settings
        self._channel = _channel(settings.capture_endpoint)
        self._schemas: dict[str, Any] = {}

    def close(self) -> None:
        self._channel.close()

    def subscribe(self, event_type: str, after: bytes, credit: Credit) -> Generator[Any]:
        """Yield responses until the credit runs out or the bus falls silent."""
        token, topic = self._client.token(), f"/event/{event_type}"
        outbox: SimpleQueue[Any] = SimpleQueue()
        preset = messages.CUSTOM if after else messages.EARLIEST
        outbox.put(
            messages.FetchRequest(
                topic_name=topic, replay_preset=preset, replay_id=after, num_requested=credit.left
            )
        )
        call = self._channel.stream_stream(
            f"{messages.SERVICE}/Subscribe",
            messages.FetchRequest.SerializeToString,
            messages.FetchResponse.FromString,
        )(iter(outbox.get, None), metadata=self._metadata(token))
        try:
            while (response := self._next(call)) is not None:
                credit.left -= len(response.events)
                yield response
                if credit.left <= 0:
                    if not credit.renew():
                        return
                    outbox.put(messages.FetchRequest(topic_name=topic, num_requested=credit.left))
        except grpc.RpcError as error:
            raise self._failure(error, token) from None
        finally:
            call.cancel()
            outbox.put(None)

    def published_at(self, event: Any) -> datetime | None:
        """The payload's CreatedDate. Nothing else of it is kept."""
        schema = self._schema(event.schema_id)
        try:
            record: Any = fastavro.schemaless_reader(BytesIO(event.payload), schema)
            created = record["CreatedDate"]
            if isinstance(created, datetime):
                return created
            return datetime.fromtimestamp(created / 1000, UTC)
        except EOFError, LookupError, TypeError, ValueError, OverflowError, OSError:
            # Failing would stop every later sync at this same event.
            return None

    def _next(self, call: Any) -> Any:
        """Return the next message, or None on timeout. gRPC has no per-message timeout."""
        silent = Event()

        def give_up() -> None:
            silent.set()
            call.cancel()

        timer = Timer(self._settings.capture_wait_seconds, give_up)
        timer.start()
        try:
            return next(call)
        except StopIteration:
            raise ReadInterrupted("The bus closed the stream. Sync again.") from None
        except grpc.RpcError:
            if silent.is_set():
                return None
            raise
        finally:
            timer.cancel()

    def _schema(self, schema_id: str) -> Any:
        if schema_id not in self._schemas:
            token = self._client.token()
            get = self._channel.unary_unary(
                f"{messages.SERVICE}/GetSchema",
                messages.SchemaRequest.SerializeToString,
                messages.SchemaInfo.FromString,
            )
            try:
                info = get(
                    messages.SchemaRequest(schema_id=schema_id),
                    metadata=self._metadata(token),
                    timeout=self._client.settings.timeout_seconds,
                )
            except grpc.RpcError as error:
                raise self._failure(error, token) from None
            try:
                self._schemas[schema_id] = fastavro.parse_schema(json.loads(info.schema_json))
            except fastavro.schema.SchemaParseException as error:
                raise ValueError("not an Avro schema") from error
        return self._schemas[schema_id]

    def _metadata(self, token: str) -> tuple[tuple[str, str], ...]:
        url = self._client.login.url
        return ("accesstoken", token), ("instanceurl", url), ("tenantid", self._org_id)

    def _failure(self, error: Any, token: str) -> OrgError:
        # The error's own text is left out: it can repeat the token, or a proxy's password.
        status, endpoint = error.code().name, self._settings.capture_endpoint
        code = dict(error.trailing_metadata() or ()).get("error-code", "")
        code = code.removeprefix(_ERROR_PREFIX) if re.fullmatch(r"[a-z._]+", code) else ""
        cause = f"{status} {code}".strip()
        if code.endswith(_BAD_CHECKPOINT):
            message = f"The bus rejects where the read starts ({cause}). Please report it."
            return Refused(message, CHECKPOINT_REJECTED)
        if status == "UNAUTHENTICATED" or code.endswith("service.auth.error"):
            self._client.token(rejected=token)
            remedy = "Log in again, or check that the app has the `api` scope."
            message = f"The bus rejects the access token ({cause}). {remedy}"
            return ReadInterrupted(message, TOKEN_REJECTED)
        if code.endswith("concurrent.client.limit.exceeded"):
            remedy = "Sync again when one has left, or capture fewer event types."
            return Refused(f"The bus has too many subscribers at once ({cause}). {remedy}", status)
        if status == "RESOURCE_EXHAUSTED" or code.endswith("limit.exceeded"):
            remedy = "Sync later, or lower `most_captured`."
            return Refused(f"The org's event deliveries are spent ({cause}). {remedy}", status)
        if status == "UNAVAILABLE" and re.search(r"(?i)certificate|verif", error.details() or ""):
            return Refused(
                f"The TLS certificate of {endpoint} could not be verified. If your network "
                "inspects TLS, point REQUESTS_CA_BUNDLE at its certificate authority.",
                status,
            )
        if status in _TRANSIENT:
            remedy = (
                "Check `capture_endpoint`, that the network lets its port out, and HTTPS_PROXY."
            )
            return ReadInterrupted(f"Cannot read from {endpoint} ({cause}). {remedy}", status)
        remedy = "Check the name under `capture`, and give the user Read on that platform event."
        return Refused(f"The bus answered {cause}. {remedy}", status)


def _channel(endpoint: str) -> Any:
    """Open a channel with the same CA bundle and proxy as the REST calls."""
    bundle = Path(
        os.environ.get("REQUESTS_CA_BUNDLE")
        or os.environ.get("CURL_CA_BUNDLE")
        or requests.utils.DEFAULT_CA_BUNDLE_PATH
    )
    try:
        files = filter(Path.is_file, bundle.iterdir()) if bundle.is_dir() else [bundle]
        roots = b"\n".join(file.read_bytes() for file in files)
    except OSError as error:
        raise BadSetting(
            f"Cannot read {bundle}: {error.strerror}. Point REQUESTS_CA_BUNDLE at a PEM file."
        ) from None
    url = f"https://{endpoint}"
    proxy = requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))
    option = ("grpc.http_proxy", proxy) if proxy else ("grpc.enable_http_proxy", 0)
    return grpc.secure_channel(f"dns:///{endpoint}", grpc.ssl_channel_credentials(roots), [option])
