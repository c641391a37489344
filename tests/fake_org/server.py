"""HTTPS transport: turns the wire into a Request, and a Reply back into bytes."""

import json
import ssl
import sys
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import trustme


@dataclass
class Request:
    method: str
    path: str
    params: dict
    headers: object = field(repr=False)  # looked up in any case
    body: dict = field(repr=False)  # the JSON or form fields
    uri_bytes: int
    query: str | None
    status: int | None = None  # stays None when the connection is dropped
    rows: int = 0
    bytes: int = 0


@dataclass
class Reply:
    body: object
    status: int = 200
    rows: int = 0
    content_type: str = "application/json;charset=UTF-8"
    headers: dict = field(default_factory=dict)
    drop: str | None = None  # "before" or "during" the body


class Refusal(Exception):
    def __init__(self, status, code, message, headers=()):
        self.reply = Reply([{"message": message, "errorCode": code}], status, headers=dict(headers))


def not_found():
    return Refusal(404, "NOT_FOUND", "The requested resource does not exist")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        kind = self.headers.get_content_type()
        try:
            if kind == "application/x-www-form-urlencoded" and "/oauth2/" in self.path:
                return dict(parse_qsl(raw.decode()))
            body = json.loads(raw) if kind == "application/json" else {}
        except ValueError:
            return {}
        return body if isinstance(body, dict) else {}

    def serve(self):
        url, body = urlsplit(self.path), self.read_body()
        params = dict(parse_qsl(url.query, keep_blank_values=True))
        query = body.get("sql", params.get("q"))
        request = Request(self.command, url.path, params, self.headers, body, len(self.path), query)
        reply = self.server.answer(request)
        if reply.drop:
            self.close_connection = True
        if reply.drop == "before":
            return
        is_json = reply.content_type.startswith("application/json")
        data = (json.dumps(reply.body, ensure_ascii=False) if is_json else reply.body).encode()
        request.bytes = len(data)
        self.send_response(reply.status)
        headers = {"Content-Type": reply.content_type, "Content-Length": len(data)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if reply.drop else data)

    do_GET = do_POST = do_DELETE = do_PUT = do_PATCH = serve

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer, ca_file):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = answer
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.cert_pem.write_to_path(ca_file)
        authority.issue_cert("127.0.0.1", "localhost").configure_cert(context)
        # Shake hands in each connection's thread, so that a stalled client blocks no other.
        self.socket = context.wrap_socket(
            self.socket, server_side=True, do_handshake_on_connect=False
        )

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError | ssl.SSLError):
            super().handle_error(request, client_address)
