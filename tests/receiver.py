"""A server on loopback that takes alerts, or refuses them when told to."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


@contextmanager
def receiver():
    """`taken` lists each accepted request's path and body. `status` is a function of the path."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            if (status := server.status(self.path)) < 300:
                server.taken.append((self.path, json.loads(body or "null")))
            self.send_response(status)
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.taken, server.status = [], lambda path: 202
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.at = lambda path: [body for own, body in server.taken if own == path]
        Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()
