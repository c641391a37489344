"""The `ssot/query-sql` protocol: submit, poll, page."""

import json
import re
import uuid
from types import SimpleNamespace

from tableauhyperapi import HyperException, escape_string_literal

from tests.fake_org.server import Refusal, Reply, not_found

ENTITIES = str.maketrans(
    {"<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;", "\\": "&#92;", "&": "&amp;"}
)
INERT = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|--[^\n]*|/\*[\s\S]*?\*/"""
NOT_A_READ = r"^(?![\s(]*(select|with)\b)|;\s*\S|\b(insert|update|delete|into|external)\b"
SQL_TYPES = {"double": "double precision", "numeric": "numeric(38, 18)"}


def sql_error(state, message):
    return Refusal(400, "BAD_REQUEST", json.dumps({"sqlState": state, "primaryMessage": message}))


def timed_out():
    return sql_error("57014", "canceling statement due to query timeout")


def number(source, name, default, low, high=float("inf")):
    value = str(source.get(name, default))
    if not (value.isdecimal() and low <= int(value) <= high):
        raise Refusal(400, "ILLEGAL_QUERY_PARAMETER_VALUE", f"{name} is out of range: {value}")
    return int(value)


def answer(org, request, route, fault):
    if not org.has_data_360:
        raise Refusal(403, "FUNCTIONALITY_NOT_ENABLED", "This feature is not currently enabled.")
    if fault == "query_timeout":
        raise timed_out()
    space = request.params.get("dataspace", "default")
    match request.method, route:
        case "GET", ["data-spaces"]:
            return Reply({"dataSpaces": [{"name": name} for name in list(org.spaces)]})
        case "POST", ["query-sql"]:
            return submit(org, request, space)
        case "GET", ["query-sql", key] if (space, key) in org.results:
            number(request.params, "waitTimeMs", 0, 0, 10_000)
            result = org.results[space, key]
            result.running, result.polls = result.polls > 0, result.polls - 1
            return Reply(status(result, "Finished"))
        case "GET", ["query-sql", key, "rows"] if (space, key) in org.results:
            result = org.results[space, key]
            if result.running:
                raise sql_error("55000", "the query is still running")
            offset = number(request.params, "offset", None, 0, len(result.rows) - 1)
            limit = number(request.params, "rowLimit", len(result.rows), 1)
            body = page(org, request, result, offset, 0 if fault == "empty_page" else limit)
            if request.params.get("omitSchema") == "true":
                del body["metadata"]
            return Reply(body, rows=body["returnedRows"])
        case "DELETE", ["query-sql", key] if org.results.pop((space, key), None):
            return Reply("", 204, content_type="text/plain")
    raise not_found()


def submit(org, request, space):
    known = {"sql", "rowLimit", "adaptiveTimeout", "querySettings", "sqlParameters"}
    if not isinstance(request.body.get("sql"), str) or request.body.keys() - known:
        raise Refusal(400, "JSON_PARSER_ERROR", f"Send JSON with sql, and only {sorted(known)}")
    if space not in org.spaces:
        raise Refusal(400, "BAD_REQUEST", f"Data space {space} was not found")
    limit = number(request.body, "rowLimit", 2**62, 1)
    inline = number(request.body, "adaptiveTimeout", 15, 0, 15) > 0 and not org.running_polls
    sql = bind(request.query, request.body.get("sqlParameters", []))
    if re.search(NOT_A_READ, re.sub(INERT, " ", sql), re.I):
        raise sql_error("25006", "only read statements are allowed")
    is_catalog = re.search(r"\bpg_(catalog|class|attribute|namespace|tables)\b", sql, re.I)
    if is_catalog and not org.has_catalog:
        raise sql_error("42501", "permission denied for schema pg_catalog")
    try:
        metadata, rows = org.engine.run(space, dict(org.spaces[space]), sql)
    except HyperException as error:
        state = "42P01" if re.match("table .* does not exist", error.main_message) else "42000"
        raise sql_error(state, error.main_message) from None
    if not is_catalog and org.too_slow(len(rows)):
        raise timed_out()
    result = SimpleNamespace(id=uuid.uuid4().hex, metadata=metadata, rows=rows)
    result.polls, result.running = org.running_polls, org.running_polls > 0
    org.results[space, result.id] = result
    body = page(org, request, result, 0, limit if inline else 0)
    if not inline:
        del body["data"]
    return Reply(body | {"status": status(result, "ResultsProduced")}, 201, body["returnedRows"])


def bind(sql, parameters):
    values = {}
    for each in parameters:
        kind = SQL_TYPES.get(each["type"].lower(), each["type"])
        values[f":{each['name']}"] = f"CAST({escape_string_literal(each['value'])} AS {kind})"
    return re.sub(rf"{INERT}|::|:\w+", lambda found: values.get(found[0], found[0]), sql)


def status(result, when_complete):
    return {
        "queryId": result.id,
        "completionStatus": "Running" if result.running else when_complete,
        "progress": 0.5 if result.running else 1.0,
        "rowCount": len(result.rows) // 2 if result.running else len(result.rows),
    }


def page(org, request, result, offset, limit):
    escape = org.always_escape or request.headers.get("X-Chatter-Entity-Encoding") != "false"
    data, size = [], 0
    for row in result.rows[offset : offset + limit]:
        if escape:
            row = [value.translate(ENTITIES) if isinstance(value, str) else value for value in row]
        size += len(json.dumps(row))
        if data and size > org.page_bytes:
            break
        data.append(row)
    return {"data": data, "metadata": result.metadata, "returnedRows": len(data)}
