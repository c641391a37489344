"""The org's state, and the checks that every request passes before it reaches an API."""

import random
import re
import secrets
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.fake_org import auth, core, data360, faults
from tests.fake_org.engine import Engine
from tests.fake_org.server import Refusal, Reply, Server, not_found

MAX_URI_BYTES = 16_384


class FakeOrg:
    client_id = "simulated-consumer-key"
    client_secret = "simulated-consumer-secret"
    username = "auditor@example.com"

    def __enter__(self):
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self._lock, self._in_flight = threading.RLock(), 0
            self._secret = secrets.token_urlsafe(48)
            self.reset({})
            key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
            self.public_key = key.public_key()
            self.key_file, self.ca_file = (
                str(self._folder / "jwt.key"),
                str(self._folder / "ca.pem"),
            )
            pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
            Path(self.key_file).write_bytes(pem)
            self.engine = Engine(self._folder)
            stack.callback(self.engine.close)
            server = stack.enter_context(Server(self._answer, self.ca_file))
            self.url = f"https://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._stack.close()

    def reset(self, tables):
        self.org_id, self.is_sandbox = "00DSIMULATED00025D", False
        self.spaces, self.objects, self.results, self.cursors = {"default": {}}, {}, {}, {}
        self.requests, self.faults, self.forbidden = [], [], set()
        self.page_bytes, self.page_rows, self.running_polls = 2_000_000, 2000, 0
        self.has_data_360, self.has_catalog, self.always_escape = True, True, False
        self.timeout_above_rows, self.latency_seconds, self.max_concurrent = None, 0, 0
        self.api_used, self.api_max = 0, 100_000
        per_app = {"Simulated App": {"Max": 0, "Remaining": 0}}
        self.limits = {
            "DailyApiRequests": {"Max": 100_000, "Remaining": 90_000, **per_app},
            "DailyAsyncApexExecutions": {"Max": 250_000, "Remaining": 240_000},
            "DailyDeliveredPlatformEvents": {"Max": 25_000, "Remaining": 25_000},
            "DataStorageMB": {"Max": 10_240, "Remaining": 8_192},
            "MonthlyPlatformEventsUsageEntitlement": {"Max": 0, "Remaining": 0},
        }
        self.fail_at_random(0, 0)
        for name, frame in tables.items():
            self.put(name, frame)

    def put(self, name, frame, data_space="default"):
        self._home(name, data_space)[name] = frame

    def drop(self, name, data_space="default"):
        del self._home(name, data_space)[name]

    def _home(self, name, data_space):
        is_core = not name.endswith(("__dlm", "__dll"))
        return self.objects if is_core else self.spaces.setdefault(data_space, {})

    @property
    def org_id(self):
        return self._org_id

    @org_id.setter
    def org_id(self, value):
        self._org_id = value
        self._publish_session()

    @property
    def token(self):
        return f"{self.org_id[:15]}!{self._secret}"

    def expire_token(self):
        self._secret = secrets.token_urlsafe(48)
        self._publish_session()

    def _publish_session(self):
        # The `sf` script may read this at any moment, so swap the file in whole.
        with self._lock:
            draft = self._folder / "session.new"
            draft.write_text(f"{self.org_id} {self.token}\n")
            draft.replace(self._folder / "session")

    def install_cli(self, folder, redacts=True):
        script = Path(folder) / "sf"
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(auth.cli_script(self, self._folder / "session", redacts))
        script.chmod(0o755)
        return script

    def fail_at_random(self, share, seed):
        self._share, self._random = share, random.Random(seed)

    def too_slow(self, rows):
        return self.timeout_above_rows is not None and rows > self.timeout_above_rows

    def _answer(self, request):
        is_api = request.path.startswith("/services/data/")
        with self._lock:
            self.requests.append(request)
            fault = next((each.kind for each in self.faults if each.strikes(request)), None)
            if not fault and self._random.random() < self._share:
                fault = self._random.choice(self._random.choice(faults.RANDOM))
            self.api_used += is_api
            used = self.api_used
            self._in_flight += 1
            self.max_concurrent = max(self.max_concurrent, self._in_flight)
        try:
            time.sleep(self.latency_seconds)
            reply = self._route(request, fault, used)
        except Refusal as refusal:
            reply = refusal.reply
        finally:
            # Before replying, or a client's next request could seem to overlap this one.
            with self._lock:
                self._in_flight -= 1
        if is_api:
            reply.headers["Sforce-Limit-Info"] = f"api-usage={used}/{self.api_max}"
        reply.drop = {"drop": "before", "drop_body": "during"}.get(fault)
        if not reply.drop:
            request.status, request.rows = reply.status, reply.rows
        return reply

    def _route(self, request, fault, used):
        if request.uri_bytes + len(str(request.headers)) > MAX_URI_BYTES:
            status = 414 if request.uri_bytes > MAX_URI_BYTES else 431
            return Reply("<h1>Request too long</h1>", status, content_type="text/html")
        match fault:
            case "429":
                raise Refusal(429, "TOO_MANY_REQUESTS", "Too many requests", {"Retry-After": "0"})
            case "503":
                raise Refusal(503, "SERVER_UNAVAILABLE", "Server temporarily unavailable")
            case "html" | "html_200":
                page = "<html><body><h1>We are down for maintenance.</h1></body></html>"
                return Reply(page, 502 if fault == "html" else 200, content_type="text/html")
            case "too_many_concurrent":
                message = "ConcurrentRequests (Concurrent API Requests) Limit exceeded."
                raise Refusal(403, "REQUEST_LIMIT_EXCEEDED", message)
            case "expire_token":
                self.expire_token()
        if (request.method, request.path) == ("POST", "/services/oauth2/token"):
            is_form = request.headers.get_content_subtype() == "x-www-form-urlencoded"
            return auth.grant(self, request.body if is_form else {})
        auth.check_bearer(self, None if fault == "401" else request.headers.get("Authorization"))
        if not (found := re.fullmatch(r"(/services/data/v(\d+)\.0)/(.+?)/?", request.path)):
            raise not_found()
        if used > self.api_max:
            raise Refusal(403, "REQUEST_LIMIT_EXCEEDED", "TotalRequests Limit exceeded.")
        base, version, route = found[1], int(found[2]), found[3].split("/")
        if route[0] != "ssot":
            return core.answer(self, request, base, route, fault)
        if version < 62:
            raise not_found()
        return data360.answer(self, request, route[1:], fault)
