"""The conversations in which an audit finds fault."""

from dataclasses import replace

from afaudit.audits.core import Audit
from afaudit.audits.core.scope import Scope
from afaudit.database import Database

EVERY = 2**31 - 1


def sessions_behind(audit: Audit, database: Database, scope: Scope) -> list[str]:
    """Each of its tables names a few as examples, so it is run again to name them all."""
    tables = audit.run(database, replace(scope, most_examples=EVERY)).tables.values()
    examples = (
        table["example_sessions"] for table in tables if "example_sessions" in table.columns
    )
    return list({id for column in examples for ids in column.drop_nulls().to_list() for id in ids})
