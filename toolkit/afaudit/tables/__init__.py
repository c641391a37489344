"""Each Salesforce table, declared once for the importer, the store and the docs."""

from afaudit.tables import customer_logs, handoffs, traces
from afaudit.tables.declaration import SIMULATED_ORG_ID, Column, Table, bare, spelled

__all__ = ["SIMULATED_ORG_ID", "TABLES", "Column", "Table", "bare", "spelled"]

# A file is the first table whose signature it has, so children come before their parents.
TABLES = {
    table.name: table
    for table in (
        traces.STEPS,
        traces.MESSAGES,
        traces.INTERACTIONS,
        traces.PARTICIPANTS,
        traces.MOMENTS,
        traces.SESSIONS,
        handoffs.AGENT_WORK,
        handoffs.MESSAGING_SESSIONS,
        customer_logs.FALLBACK_LOG,
    )
}
