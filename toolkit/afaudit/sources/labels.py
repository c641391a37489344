"""Report labels that differ from API names by more than spaces."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from afaudit.tables import Table


def are_labels(headers: Sequence[str]) -> bool:
    return any(" " in header.strip() for header in headers)


@cache
def labelled(table: Table) -> Table:
    """Return the table with its labels added as column spellings."""

    headings = {column.spellings.split("|")[0]: column.labels for column in table.columns}

    def widened(spellings: str) -> str:
        usual = spellings.split("|")[0]
        labels = [headings.get(usual)]
        if usual == "Id":
            name = table.salesforce_name.removesuffix("__c")
            labels += [f"{name} ID", "Record ID"]
        elif usual in ("AiAgentSessionId", "AiAgentInteractionId"):
            labels.append(usual.removesuffix("Id"))
        return "|".join([spellings, *filter(None, labels)])

    columns = (replace(column, spellings=widened(column.spellings)) for column in table.columns)
    signature = ("|".join(map(widened, names.split("|"))) for names in table.signature)
    return replace(table, columns=tuple(columns), signature=tuple(signature))


def picklists(table: Table) -> dict[str, tuple[str, ...]]:
    """The API's values for each column that the audits compare with them."""
    statuses = table.open_statuses + table.final_statuses
    choices = {column.name: column.choices for column in table.columns} | {"status": statuses}
    return {name: values for name, values in choices.items() if values}
