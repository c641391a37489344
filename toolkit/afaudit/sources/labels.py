"""The labels that a report shows, where they are more than the API's names with spaces."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from afaudit.tables import Table

# By table, then by the column's usual spelling.
FIELDS = {
    "async_jobs": {
        "Id": "Apex Job ID",
        "ApexClass.Name": "Apex Class Name|Apex Class: Class Name|Class Name|Apex Class",
        "MethodName": "Apex Method",
        "ExtendedStatus": "Status Detail",
        "NumberOfErrors": "Failures",
        "JobItemsProcessed": "Batches Processed",
        "TotalJobItems": "Total Batches",
        "CreatedDate": "Submitted Date",
        "CompletedDate": "Completion Date",
    },
    "agent_work": {"RequestDateTime": "Request Date", "AcceptDateTime": "Accept Date"},
    "messaging_sessions": {"Id": "Session ID"},
}
# Picklists are shown by their labels too. Statuses are declared with their tables.
JOB_TYPES = (
    *("Future", "SharingRecalculation", "ScheduledApex", "BatchApex", "BatchApexWorker"),
    *("TestRequest", "TestWorker", "ApexToken", "Queueable"),
)


def are_labels(headers: Sequence[str]) -> bool:
    return any(" " in header.strip() for header in headers)


@cache
def labelled(table: Table) -> Table:
    """The same table, whose columns also answer to their labels."""

    def widened(spellings: str) -> str:
        usual = spellings.split("|")[0]
        labels = [FIELDS.get(table.name, {}).get(usual)]
        if usual == "Id":
            name = table.salesforce_name.removesuffix("__c")
            labels += [f"{name} ID", "Record ID"]
        elif usual in ("AiAgentSessionId", "AiAgentInteractionId"):
            labels.append(usual.removesuffix("Id"))
        return "|".join([spellings, *filter(None, labels)])

    return replace(
        table,
        columns=tuple(replace(one, spellings=widened(one.spellings)) for one in table.columns),
        signature=tuple("|".join(map(widened, one.split("|"))) for one in table.signature),
    )


def picklists(table: Table) -> dict[str, tuple[str, ...]]:
    """The API's values for each column that the audits compare with them."""
    statuses = table.open_statuses + table.final_statuses
    return ({"status": statuses} if statuses else {}) | (
        {"type": JOB_TYPES} if table.name == "async_jobs" else {}
    )
