"""HTTP calls to one org: timeouts, retries, token refresh, and the reserve of API calls."""

import random
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Event, Lock, Semaphore
from typing import Any

import requests
from requests.adapters import HTTPAdapter

from afaudit.errors import OrgError, OrgHalt, QueryTimeout, ReadInterrupted, Refused, Unavailable
from afaudit.settings import Sync
from afaudit.sources.org.login import Login

ATTEMPTS = 9
# An org that has never answered, or that rejects fresh tokens, is not worth the full wait.
GIVE_UP_AFTER = 5
MAX_WAIT_SECONDS = 120
CONNECT_TIMEOUT_SECONDS = 15

UNAVAILABLE_CODES = (
    "INVALID_TYPE",
    "INVALID_FIELD",
    "NOT_FOUND",
    "FUNCTIONALITY_NOT_ENABLED",
    "INSUFFICIENT_ACCESS",
    "INSUFFICIENT_ACCESS_OR_READONLY",
    "API_DISABLED_FOR_ORG",
)


class _Retry(OrgError):
    wait_seconds = 0.0


class _Session(requests.Session):
    """Gives every request a timeout, simple-salesforce's included, and follows no redirect."""

    def __init__(self, settings: Sync) -> None:
        super().__init__()
        self.timeout = (CONNECT_TIMEOUT_SECONDS, settings.timeout_seconds)
        self.mount("https://", HTTPAdapter(pool_maxsize=settings.concurrency))
        self.headers["X-Chatter-Entity-Encoding"] = "false"
        # Any `auth` at all stops requests from replacing our token with an entry in ~/.netrc.
        self.auth = lambda request: request

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        options.update(timeout=self.timeout, allow_redirects=False)
        return super().send(request, **options)


class Client:
    """A REST client that one run's threads share."""

    def __init__(self, login: Login, settings: Sync) -> None:
        self.login, self.settings = login, settings
        self.calls = 0
        # The org's daily API calls, used and allowed, as of the last reply.
        self.usage: tuple[int, int] | None = None
        self._session = _Session(settings)
        self._tokens: list[str] = []
        self._lock = Lock()
        self._slots = Semaphore(settings.concurrency)
        self._halted = Event()
        self._halt = OrgHalt("The run was stopped.")

    def get(self, path: str, **parameters: object) -> Any:
        return self._call("GET", path, requests.Response.json, params=parameters)

    def submit(self, sql: str, **parameters: object) -> Any:
        """Start a Data 360 query. This POST only reads."""
        return self._call(
            "POST", "ssot/query-sql", requests.Response.json, params=parameters, json={"sql": sql}
        )

    def export(self, soql: str) -> Any:
        """Start a bulk query. This POST only reads."""
        job = {"operation": "query", "query": soql}
        return self._call("POST", "jobs/query", requests.Response.json, json=job)

    def pause(self, seconds: float) -> None:
        self._halted.wait(seconds)

    def download(self, path: str, target: Path, **parameters: object) -> Mapping[str, str]:
        """Save the reply to a file, and return its headers."""

        def save(response: requests.Response) -> Mapping[str, str]:
            if "html" in response.headers.get("Content-Type", ""):
                raise _Retry("The org sent a web page in place of the file", "HTML_PAGE")
            with target.open("wb") as file:
                file.writelines(response.iter_content(2**20))
            return response.headers

        return self._call("GET", path, save, stream=True, params=parameters)

    def token(self, rejected: str | None = None) -> str:
        """Return the access token, renewed if it was `rejected`."""
        try:
            return self._token(rejected)
        except requests.RequestException as error:
            raise self._network_failure(error, attempt=1) from None
        except OrgError as error:
            raise OrgError(self._scrubbed(str(error)), error.code) from None

    def org_id_in_token(self) -> str | None:
        found = re.match(r"(00D\w{12})\w{0,3}!", self._tokens[-1]) if self._tokens else None
        return found[1] if found else None

    def close(self) -> None:
        self._halted.set()
        self._session.close()

    def _call[Reply](
        self, method: str, path: str, read: Callable[[requests.Response], Reply], **options: Any
    ) -> Reply:
        if not path.startswith("/"):
            path = f"/services/data/v{self.settings.api_version}/{path}"
        rejected, rejections = None, 0
        for attempt in range(1, ATTEMPTS + 1):
            if self._halted.is_set():
                raise self._halt
            try:
                token = self._token(rejected)
                headers = {"Authorization": f"Bearer {token}"}
                with (
                    self._slots,
                    self._session.request(
                        method, self.login.url + path, headers=headers, **options
                    ) as response,
                ):
                    self._count(response)
                    if 200 <= response.status_code < 300:
                        return read(response)
                    failure = self._failure(response)
            except requests.RequestException as error:
                failure = self._network_failure(error, attempt)
            except OrgHalt as error:
                failure = OrgHalt(self._scrubbed(str(error)), error.code)
            except OrgError as error:
                failure = _Retry(str(error), error.code)
            if failure.code == "INVALID_SESSION_ID":
                rejected, rejections = token, rejections + 1
                if rejections == GIVE_UP_AFTER:
                    remedy = "Log in again, or check that the app has the `api` scope."
                    failure = OrgHalt(f"The org rejects the access token. {remedy}", failure.code)
            if isinstance(failure, OrgHalt):
                self._stop(failure)
            if not isinstance(failure, _Retry):
                raise failure
            if attempt < ATTEMPTS:
                backoff = random.uniform(0, self.settings.retry_seconds * 2 ** (attempt - 1))
                self.pause(min(failure.wait_seconds + backoff, MAX_WAIT_SECONDS))
        raise OrgError(f"{failure}, {ATTEMPTS} times. Try again later.", failure.code)

    def _token(self, rejected: str | None) -> str:
        with self._lock:
            # Another thread may have replaced the rejected token already.
            if not self._tokens or self._tokens[-1] == rejected:
                self._tokens.append(self.login.new_token(self._session))
            return self._tokens[-1]

    def _count(self, response: requests.Response) -> None:
        header = response.headers.get("Sforce-Limit-Info", "")
        found = re.search(r"(?<![\w-])api-usage=(\d+)/(\d+)", header)
        with self._lock:
            self.calls += 1
        if found:
            self.usage = used, allowed = int(found[1]), int(found[2])
            if allowed and allowed - used <= allowed * self.settings.api_reserve:
                message = (
                    f"The org has used {used:,} of its {allowed:,} daily API calls, and the "
                    "rest are left to its other integrations. Sync later, when it will go on "
                    "from here, or lower `api_reserve`."
                )
                self._stop(OrgHalt(message, "API_RESERVE"))

    def _stop(self, reason: OrgHalt) -> None:
        self._halt = reason
        self._halted.set()

    def _failure(self, response: requests.Response) -> OrgError:
        status = response.status_code
        try:
            first = response.json()[0]
            code, detail = str(first["errorCode"]), self._scrubbed(str(first["message"]))[:300]
        except ValueError, LookupError, TypeError:
            code, detail = f"HTTP_{status}", ""
        message = " ".join(f"The org answered {status} {code} {detail}".split()).rstrip(".")
        if code == "INVALID_AUTH_HEADER":
            return OrgHalt("The access token is malformed. Get a new one, or use --org.", code)
        if status == 401:
            return _Retry(message, "INVALID_SESSION_ID")
        if code == "REQUEST_LIMIT_EXCEEDED" and "TotalRequests" in detail:
            return OrgHalt(
                "The org's daily API calls are spent. Sync later; nothing is lost.", code
            )
        is_timeout = re.search(r"(?i)57014|(query|statement).{0,20}time(d )?out", detail)
        if code == "QUERY_TIMEOUT" or is_timeout:
            return QueryTimeout(f"{message}.", code)
        if code == "INVALID_QUERY_LOCATOR":
            return ReadInterrupted(f"{message}.", code)
        # A refusal with no error code comes from a proxy or the edge, and not from the org.
        is_foreign = status in (403, 404) and code == f"HTTP_{status}"
        if status >= 500 or status in (408, 429) or code == "REQUEST_LIMIT_EXCEEDED" or is_foreign:
            retry, wait = _Retry(message, code), response.headers.get("Retry-After", "")
            retry.wait_seconds = int(wait) if wait.isdecimal() else 0
            return retry
        if code in UNAVAILABLE_CODES or "does not exist" in detail or status in (403, 404):
            return Unavailable(f"{message}.", code)
        if 300 <= status < 400:
            return OrgHalt("The org redirects API calls. Use its current My Domain URL.", code)
        return Refused(f"{message}.", code)

    def _network_failure(self, error: requests.RequestException, attempt: int) -> OrgError:
        # The exception's text is left out: it can hold a proxy's password.
        kind = type(error).__name__
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return OrgHalt(
                f"The TLS certificate of {self.login.url} could not be verified. If your network "
                "inspects TLS, point REQUESTS_CA_BUNDLE at its certificate authority.",
                kind,
            )
        if not self.calls and attempt >= GIVE_UP_AFTER:
            remedy = "Check the address, the network and HTTPS_PROXY."
            return OrgHalt(f"Cannot reach {self.login.url} ({kind}). {remedy}", kind)
        return _Retry(f"The call failed with {kind}", kind)

    def _scrubbed(self, text: str) -> str:
        for secret in (*self._tokens, *self.login.secrets):
            text = text.replace(secret, "[secret]")
        return text
