"""What counting children takes: aggregate SOQL, record counts, query plans and Bulk API 2.0."""

import re
import uuid

import polars as pl

from tests.fake_org import soql
from tests.fake_org.server import Refusal, Reply

MOST_GROUPS, BULK_PAGE_ROWS = 2000, 40_000
AGGREGATE = (
    r"SELECT (\w+), COUNT\(Id\) (FROM .+) GROUP BY \1 HAVING COUNT\(Id\) > (\d+)(?: LIMIT (\d+))?"
)


def matching(statement, frame):
    return soql.Query(soql.parse(statement), frame).run()[0]


def aggregate(org, statement, table):
    field, source, above, limit = soql.parse(statement, AGGREGATE).groups()
    rows = matching(f"SELECT {field} {source}", table(source.split()[1]))
    if org.too_slow(rows.height):
        raise Refusal(400, "QUERY_TIMEOUT", "Your query request was running for too long.")
    groups = rows.group_by(field).len("expr0").filter(pl.col("expr0") > int(above))
    groups = groups.sort(pl.col(field).hash()).head(int(limit or groups.height))
    if groups.height > MOST_GROUPS:
        raise Refusal(400, "EXCEEDED_ID_LIMIT", "Aggregate query does not support queryMore()")
    records = [{"attributes": {"type": "AggregateResult"}} | row for row in groups.to_dicts()]
    return Reply({"totalSize": len(records), "done": True, "records": records})


def record_counts(org, names):
    found = [name for name in names.split(",") if len(org.objects.get(name, ()))]
    return Reply({"sObjects": [{"name": name, "count": len(org.objects[name])} for name in found]})


def explain(statement, table):
    frame = table(soql.parse(statement)["object"])
    cost = matching(statement, frame).height / (0.3 * frame.height)
    return Reply({"plans": [{"relativeCost": cost, "leadingOperationType": "Index"}]})


def bulk(org, request, route, table):
    if request.method == "POST":
        assert request.body["operation"] == "query"
        field, name = re.fullmatch(r"SELECT (\w+) FROM (\w+)", request.body["query"]).groups()
        org.cursors[key := "750" + uuid.uuid4().hex[:15]] = table(name).select(field)
        return Reply({"id": key, "state": "UploadComplete"})
    rows = org.cursors[route[0]]
    if len(route) == 1:
        return Reply({"state": "JobComplete", "numberRecordsProcessed": rows.height})
    start = int(request.params.get("locator", 0))
    page = rows.slice(start, BULK_PAGE_ROWS).write_csv(quote_style="always")
    reply, end = Reply(page, content_type="text/csv"), start + BULK_PAGE_ROWS
    reply.headers["Sforce-Locator"] = str(end) if end < rows.height else "null"
    return reply
