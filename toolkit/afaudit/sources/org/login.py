"""Getting an access token. Secrets stay in this module's objects and in request headers."""

import json
import os
import re
import shutil
import subprocess
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import requests
lazy import jwt
lazy from simple_salesforce.exceptions import SalesforceAuthenticationFailed
lazy from simple_salesforce.login import token_login

from afaudit.errors import OrgError, OrgHalt

CLI_TIMEOUT_SECONDS = 120
REMEDIES = {
    "invalid_client_id": "Check SF_CLIENT_ID against the app's consumer key.",
    "invalid_client": "Check SF_CLIENT_SECRET against the app's consumer secret.",
    "unsupported_grant_type": "Enable this flow in the External Client App's OAuth settings.",
    "inactive_user": "Activate the app's run-as user, or choose another.",
    "invalid_grant": (
        "Check that the flow is enabled and has a run-as user. For JWT, check SF_USERNAME, that "
        "the key matches the app's certificate, and that the user is pre-authorised for the app."
    ),
}


@dataclass(frozen=True)
class Login:
    method: str
    url: str
    # Called again whenever the org rejects the last token.
    new_token: Callable[[requests.Session], str] = field(repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)


def find_login(alias: str | None) -> Login:
    """Take the login from the Salesforce CLI's alias, or else the environment."""
    if alias:
        return _from_cli(alias)
    url, token, username = _env("SF_INSTANCE_URL"), _env("SF_ACCESS_TOKEN"), _env("SF_USERNAME")
    client_id, secret = _env("SF_CLIENT_ID"), _env("SF_CLIENT_SECRET")
    key_file = _env("SF_JWT_KEY_FILE")
    if sum(map(bool, (token, secret, key_file))) > 1:
        raise OrgHalt("Set only one of SF_ACCESS_TOKEN, SF_CLIENT_SECRET and SF_JWT_KEY_FILE.")
    if url and token:
        return Login("access token", _origin(url), lambda _: _checked(token))
    if url and client_id and secret:
        grant = {
            "grant_type": "client_credentials",
            "client_id": client_id,
            "client_secret": secret,
        }
        return _oauth("client credentials", _origin(url), lambda: grant, secret)
    if url and client_id and username and key_file:
        return _oauth(
            "JWT", _origin(url), lambda: _jwt_grant(url, client_id, username, Path(key_file))
        )
    raise OrgHalt(
        "There is no login. Pass --org ALIAS to use one of the Salesforce CLI's, or set "
        "SF_INSTANCE_URL with one of: SF_CLIENT_ID and SF_CLIENT_SECRET; SF_CLIENT_ID, SF_USERNAME "
        "and SF_JWT_KEY_FILE; or SF_ACCESS_TOKEN."
    )


def _env(name: str) -> str:
    return os.environ.get(name, "").strip()


def _origin(url: str) -> str:
    found = re.match(r"(?:https://)?([a-z0-9.-]+(?::\d+)?)(?:/|$)", url.lower())
    if not (host := found and found[1]):
        raise OrgHalt(
            "SF_INSTANCE_URL must start with https://, as in https://acme.my.salesforce.com."
        )
    for browser_domain in (".lightning.force.com", ".my.salesforce-setup.com"):
        if host.endswith(browser_domain):
            api_host = host.replace(browser_domain, ".my.salesforce.com")
            raise OrgHalt(f"{host} serves the browser, not the API. Use https://{api_host}.")
    if host in ("login.salesforce.com", "test.salesforce.com"):
        raise OrgHalt(
            "SF_INSTANCE_URL must be your My Domain URL, which ends in my.salesforce.com."
        )
    return f"https://{host}"


def _checked(token: str) -> str:
    if not (token.isascii() and token.isprintable()) or " " in token or not token:
        raise OrgHalt(
            "The access token is not a token; it may be the placeholder that `sf org display` "
            "prints. Use --org ALIAS, or take it from `sf org auth show-access-token`."
        )
    return token


def _oauth(method: str, url: str, grant: Callable[[], dict[str, str]], *secrets: str) -> Login:
    def new_token(session: requests.Session) -> str:

        try:
            # It warns with advice for a flow that we do not use.
            with warnings.catch_warnings(action="ignore"):
                token, _ = token_login(
                    f"{url}/services/oauth2/token", grant(), "", "", None, None, session
                )
        except SalesforceAuthenticationFailed as error:
            if not isinstance(error.code, str):
                raise OrgError("The login service is not answering", "LOGIN_UNAVAILABLE") from None
            remedy = REMEDIES.get(error.code, "See the login history in Setup.")
            raise OrgHalt(
                f"The login failed ({error.code}: {error.message}). {remedy}", error.code
            ) from None
        except AttributeError:
            # What simple-salesforce raises for the REST layer's errors, such as a 503.
            raise OrgError("The login service is not answering", "LOGIN_UNAVAILABLE") from None
        return str(token)

    return Login(method, url, new_token, secrets)


def _jwt_grant(url: str, client_id: str, username: str, key_file: Path) -> dict[str, str]:

    is_sandbox = ".sandbox." in url or ".scratch." in url
    claims = {
        "iss": client_id,
        "sub": username,
        "aud": f"https://{'test' if is_sandbox else 'login'}.salesforce.com",
        "exp": int(time.time()) + 180,
    }
    try:
        assertion = jwt.encode(claims, jwt.Key.load(key_file.read_bytes(), "RS256"))
    except OSError, ValueError, TypeError, AttributeError, jwt.PyJWTError:
        # The value is not repeated, in case it is the key itself.
        raise OrgHalt(
            "SF_JWT_KEY_FILE must be the path of an unencrypted RSA private key in PEM."
        ) from None
    return {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": assertion}


def _from_cli(alias: str) -> Login:
    def new_token(_: requests.Session) -> str:
        # Each run of the CLI takes seconds, so the first reply serves for the first token too.
        token = unused.pop() if unused else _sf(alias, "display").get("accessToken", "")
        if not token or token.startswith("[REDACTED]"):
            token = _sf(alias, "auth", "show-access-token").get("accessToken", "")
        return _checked(token)

    shown = _sf(alias, "display")
    unused = [shown.get("accessToken", "")]
    return Login("Salesforce CLI", _origin(shown.get("instanceUrl", "")), new_token)


def _sf(alias: str, *command: str) -> dict[str, Any]:
    program = shutil.which("sf")
    if program is None:
        raise OrgHalt("--org needs the Salesforce CLI, and `sf` is not on the PATH. Install it.")
    if alias.startswith("-") or set(alias) & set('&|<>^%"'):
        raise OrgHalt(f"{alias!r} is not an org's alias or username. `sf org list` shows them.")
    try:
        finished = subprocess.run(
            [program, "org", *command, "--target-org", alias, "--json"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=CLI_TIMEOUT_SECONDS,
            check=False,
        )
        reply = json.loads(finished.stdout)
    except subprocess.TimeoutExpired, ValueError:
        reply = {"message": "it gave no JSON"}
    if not isinstance(reply.get("result"), dict):
        raise OrgHalt(
            f"`sf org {' '.join(command)}` failed: {str(reply.get('message')).rstrip('.')}. "
            f"Log in with `sf org login web --alias {alias}`."
        )
    return dict(reply["result"])
