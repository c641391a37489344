"""Core REST: describe, query with cursors, limits and event log files."""

import re
import uuid
from datetime import datetime

import polars as pl

from tests.fake_org import aggregates, soql
from tests.fake_org.columns import kind_of
from tests.fake_org.server import Refusal, Reply, not_found

KINDS = {pl.Datetime: "datetime", pl.Boolean: "boolean", pl.Int64: "int"}
TIMED_OUT = (400, "QUERY_TIMEOUT", "Your query request was running for too long.")
ONE_ID_ONLY = (400, "MALFORMED_QUERY", "Implementation restriction: filter by a single Id.")


def answer(org, request, base, route, fault):
    if fault == "query_timeout":
        raise Refusal(*TIMED_OUT)

    def table(name):
        if name == "ContentDocumentLink":
            raise Refusal(*ONE_ID_ONLY)
        return typed(find(org, name)[1])

    match request.method, route:
        case "GET", ["limits", "recordCount"]:
            return aggregates.record_counts(org, request.params["sObjects"])
        case "GET", ["sobjects"]:
            return Reply({"sobjects": [{"name": name} for name in org.objects]})
        case _, ["jobs", "query", *rest]:
            return aggregates.bulk(org, request, rest, table)
        case "GET", ["query"] if "explain" in request.params:
            return aggregates.explain(request.params["explain"], table)
        case "GET", ["query"] if " GROUP BY " in request.query:
            return aggregates.aggregate(org, request.query, table)
        case "GET", ["sobjects", "ApexLog", key, "Body"] if found := find(org, "ApexLog"):
            return Reply(found[1].filter(Id=key)["Body"].item(), content_type="text/plain")
        case "GET", ["limits"]:
            return Reply(org.limits)
        case "GET", ["query"]:
            return query(org, request, base, fault)
        case "GET", ["query", locator]:
            key, _, offset = locator.partition("-")
            if fault == "invalid_locator":
                org.cursors.pop(key, None)
            if key not in org.cursors or not offset.isdecimal():
                raise Refusal(400, "INVALID_QUERY_LOCATOR", "invalid query locator")
            return page(org, base, key, int(offset), fault)
        case "GET", ["sobjects", name, "describe"] if found := find(org, name):
            name, frame = found
            fields = [describe(column) for column in typed(frame) if "." not in column.name]
            for parent in parents(frame):
                field = next(field for field in fields if field["name"] == lookup(parent))
                field |= {"type": "reference", "relationshipName": parent, "referenceTo": [parent]}
            body = {"name": name, "label": name, "queryable": True}
            body["childRelationships"] = [
                {"childSObject": child, "relationshipName": f"{child}s"}
                for child in org.objects
                if child == "ContentDocumentLink"
            ]
            return Reply(body | {"fields": fields})
        case "GET", ["sobjects", "EventLogFile", key, "LogFile"] if found := find(org, route[1]):
            for text in found[1].filter(pl.col("Id") == key)["LogFile"]:
                return Reply(text or "", content_type="text/csv")
    raise not_found()


def find(org, wanted):
    own = {"Id": org.org_id, "Name": "Simulated Org", "InstanceName": "USA000"}
    own["IsSandbox"] = str(org.is_sandbox).lower()
    for name, frame in ({"Organization": pl.DataFrame([own])} | org.objects).items():
        if name.lower() == wanted.lower() and name not in org.forbidden:
            return name, frame
    return None


def parents(frame):
    return {name.split(".")[0] for name in frame.columns if "." in name}


def lookup(parent):
    return parent[:-1] + "c" if parent.endswith("__r") else parent + "Id"


def typed(frame):
    # Describe lists a lookup for each parent, so it has to be selectable too.
    for parent in parents(frame):
        if lookup(parent) not in frame.columns:
            values = pl.concat_str(pl.col(rf"^{parent}\..*$"), ignore_nulls=True)
            made_up = "a00" + values.rank("dense").cast(pl.String).str.zfill(12) + "AAA"
            frame = frame.with_columns(pl.when(values != "").then(made_up).alias(lookup(parent)))
    casts = {
        None: lambda column: pl.Series(column.name, [None] * len(column), pl.Null),
        "datetime": lambda column: column.str.to_datetime("%+", time_zone="UTC"),
        "boolean": lambda column: column == "true",
        "int": lambda column: column.cast(pl.Int64),
        "string": lambda column: column,
    }
    return pl.DataFrame([casts[kind_of(column)](column) for column in frame])


def describe(column):
    name = column.name
    kind = "id" if name == "Id" else KINDS.get(column.dtype.base_type(), "string")
    if (
        column.dtype == pl.String
        and name != "Id"
        and column.head(50).str.contains(r"^\w{18}$").all()
    ):
        kind = "reference"
    if column.dtype == pl.Null and re.search("(Date|Time|Modstamp)$", name):
        kind = "datetime"
    flags = dict.fromkeys(["filterable", "sortable", "groupable", "nillable"], True)
    return {"name": name, "type": kind, "relationshipName": None, "referenceTo": [], **flags}


def query(org, request, base, fault):
    statement = soql.parse(request.query or "")
    if not (found := find(org, statement["object"])):
        message = f"sObject type '{statement['object']}' is not supported."
        raise Refusal(400, "INVALID_TYPE", message)
    name, frame = found
    if name == "EventLogFile" and "LogFile" in frame.columns:
        frame = frame.with_columns(LogFile=f"{base}/sobjects/{name}/" + pl.col("Id") + "/LogFile")
    plan = soql.Query(statement, typed(frame))
    rows, fields = plan.run()
    if name == "FlexQueueItem" and ("JobType", "=", "'BatchApex'") not in plan.filters:
        raise Refusal(400, "MALFORMED_QUERY", "FlexQueueItem needs a filter JobType = 'BatchApex'")
    if not fields:
        return Reply({"totalSize": rows.height, "done": True, "records": []})
    if org.too_slow(rows.height):
        raise Refusal(*TIMED_OUT)
    size = org.page_rows
    if asked := re.fullmatch(r"batchSize=(\d+)", request.headers.get("Sforce-Query-Options", "")):
        size = min(size, max(200, int(asked[1])))
    key = "01g" + uuid.uuid4().hex[:15]
    org.cursors[key] = name, rows, fields, size
    return page(org, base, key, 0, fault)


def page(org, base, key, offset, fault):
    name, rows, fields, size = org.cursors[key]
    records = [record(base, name, row, fields) for row in rows.slice(offset, size).to_dicts()]
    done = offset + size >= rows.height
    if fault == "short_result":
        records, done = records[:-1], True
    body = {"totalSize": rows.height, "done": done, "records": records}
    if not done:
        body["nextRecordsUrl"] = f"{base}/query/{key}-{offset + size}"
    return Reply(body, rows=len(records))


def record(base, name, row, fields):
    url = f"{base}/sobjects/{name}/{row.get('Id') or '000000000000000AAA'}"
    result = {"attributes": {"type": name, "url": url}}
    for field in fields:
        parent, dot, _ = field.partition(".")
        if not dot:
            value = row[field]
            if isinstance(value, datetime):
                value = value.isoformat(timespec="milliseconds").replace("+00:00", "+0000")
            result[field] = value
        elif parent not in result:
            prefix = parent + dot
            values = {key.removeprefix(prefix): row[key] for key in row if key.startswith(prefix)}
            wanted = [key.removeprefix(prefix) for key in fields if key.startswith(prefix)]
            exists = any(value is not None for value in values.values())
            values.setdefault("Id", row.get(lookup(parent)))
            result[parent] = record(base, parent, values, wanted) if exists else None
    return result
