"""The ways to get an access token: two OAuth grants and the `sf` CLI."""

import json
import re
import shlex

import jwt

from tests.fake_org.server import Refusal, Reply

JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer"


def grant(org, form):
    check = {"client_credentials": check_secret, JWT_BEARER: check_assertion}
    problem = ("unsupported_grant_type", "grant type not supported")
    if form.get("grant_type") in check:
        problem = check[form["grant_type"]](org, form)
    if problem:
        return Reply({"error": problem[0], "error_description": problem[1]}, 400)
    token = {"access_token": org.token, "instance_url": org.url, "token_type": "Bearer"}
    return Reply(token | {"id": f"{org.url}/id/{org.org_id}/005000000000001AAA", "scope": "api"})


def check_secret(org, form):
    if form.get("client_id") != org.client_id:
        return "invalid_client_id", "client identifier invalid"
    if form.get("client_secret") != org.client_secret:
        return "invalid_client", "invalid client credentials"
    return None


def check_assertion(org, form):
    try:
        claims = jwt.decode(
            form.get("assertion", ""),
            jwt.Key.load(org.public_key, "RS256"),
            algorithms=["RS256"],
            audience=["https://login.salesforce.com", "https://test.salesforce.com", org.url],
            options={"require": ["iss", "sub", "exp"]},
        )
    except jwt.ExpiredSignatureError:
        return "invalid_grant", "expired authorization code"
    except jwt.InvalidAudienceError:
        return "invalid_grant", "audience is invalid"
    except jwt.InvalidTokenError:
        return "invalid_grant", "invalid assertion"
    if claims["iss"] != org.client_id:
        return "invalid_client_id", "client identifier invalid"
    if claims["sub"] != org.username:
        return "invalid_grant", "user hasn't approved this consumer"
    return None


def check_bearer(org, header):
    if header and not re.fullmatch(r"Bearer [\w.!-]+", header):
        raise Refusal(401, "INVALID_AUTH_HEADER", "INVALID_HEADER_TYPE")
    if header != f"Bearer {org.token}":
        raise Refusal(401, "INVALID_SESSION_ID", "Session expired or invalid")


def cli_script(org, session_file, redacts):
    def say(status, **body):
        return f"cat <<END\n{json.dumps({'status': status, **body, 'warnings': []})}\nEND"

    hidden = "[REDACTED] Use 'sf org auth show-access-token' to view"
    display = {"id": "$org_id", "accessToken": hidden if redacts else "$token", "alias": "fake"}
    display |= {"instanceUrl": org.url, "username": org.username, "apiVersion": "66.0"}
    commands = {"org display": display}
    if redacts:
        commands["org auth show-access-token"] = {"accessToken": "$token"}
    unknown = say(1, name="NamedOrgNotFoundError", message="No authorization information found.")
    cases = "".join(
        f'"{command} --target-org fake --json") {say(0, result=result)}\n;;\n'
        f'"{command} --target-org "*" --json") {unknown}\nexit 1;;\n'
        for command, result in commands.items()
    )
    return (
        f"#!/bin/sh\nPATH=$PATH:/usr/bin:/bin\n"
        f"read -r org_id token < {shlex.quote(str(session_file))}\n"
        f'case "$*" in\n{cases}*) echo "Error: command $* not found." >&2; exit 127;;\nesac\n'
    )
