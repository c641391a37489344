"""Bulk API 2.0, for a lookup that is too large to aggregate. Only that one column is exported."""

import time
from collections import Counter
from pathlib import Path

import polars as pl

from afaudit.errors import OrgError, ReadInterrupted, Refused
from afaudit.sources.org.client import Client
from afaudit.sources.org.core import soql

PAGE_ROWS = 500_000
LONGEST_WAIT_SECONDS, LONGEST_PAUSE_SECONDS = 3600, 30


def count_values(client: Client, name: str, field: str, above: int, scratch: Path) -> Counter[str]:
    """Count the values of a field that more than `above` records have."""
    job = client.export(soql([field], name))
    path, pause = f"jobs/query/{job['id']}", client.settings.retry_seconds
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while job["state"] != "JobComplete":
        if job["state"] in ("Failed", "Aborted") or time.monotonic() > deadline:
            kind = Refused if job["state"] == "Failed" else OrgError
            raise kind(f"The export of {name}.{field} ended as {job['state']}. Sync again later.")
        client.pause(pause)
        job, pause = client.get(path), min(2 * pause, LONGEST_PAUSE_SECONDS)
    counts = pl.DataFrame(schema={"value": pl.String, "len": pl.UInt32})
    page, locator = scratch / "export.csv", None
    while locator != "null":
        headers = client.download(f"{path}/results", page, maxRecords=PAGE_ROWS, locator=locator)
        locator = headers["Sforce-Locator"]
        values = pl.read_csv(page, new_columns=["value"], infer_schema=False)
        counts = pl.concat([counts, values.group_by("value").len()]).group_by("value").sum()
    if counts["len"].sum() < job.get("numberRecordsProcessed", 0):
        raise ReadInterrupted(f"The export of {name}.{field} was cut short.")
    return Counter(dict(counts.filter(pl.col("value") != "", pl.col("len") > above).iter_rows()))
