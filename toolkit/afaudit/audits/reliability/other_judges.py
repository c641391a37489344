"""What Salesforce's scores and the team's own tests say of the agents. Neither sets a verdict."""

from collections.abc import Iterator

import polars as pl

from afaudit.audits.core import Figure, Finding
from afaudit.audits.core.result import examples
from afaudit.audits.core.scope import Scope
from afaudit.audits.reliability import measures
from afaudit.words import count


def figures(scores: pl.DataFrame, tests: pl.DataFrame, scope: Scope) -> Iterator[Figure]:
    """Only for agents that have scores or tests, since most orgs have neither."""
    for agent, rows in _by_agent(scores, scope):
        if scored := int(rows["scored"].sum()):
            yield measures.SALESFORCE_DEFLECTION.rate(
                int(rows["deflected"].sum()), scored, agent=agent
            )
            yield measures.SALESFORCE_ABANDONMENT.rate(
                int(rows["abandoned"].sum()), scored, agent=agent
            )
        if rated := int(rows["with_quality"].sum()):
            mean = float((rows["mean_quality"] * rows["with_quality"]).sum()) / rated
            yield measures.SALESFORCE_QUALITY.of(mean, None, rated, agent=agent)
    for agent, rows in _by_agent(tests, scope):
        passed, failed = int(rows["passed"].sum()), int(rows["failed"].sum())
        if passed + failed:
            # Test cases are chosen, not sampled, so an interval would mean nothing.
            yield measures.TESTS_PASSED.of(
                passed / (passed + failed), passed, passed + failed, agent=agent
            )


def findings(tests: pl.DataFrame) -> Iterator[Finding]:
    for row in tests.filter(pl.col("failed") > 0).to_dicts():
        subject = " ".join(filter(None, (row["agent"], row["version"])))
        yield Finding(
            "medium",
            f"{subject} failed {row['failed']:,} of {count(row['tests'], 'test')}",
            "In each, a check did not hold or the test could not run. That alone is no failed "
            "conversation, so it does not change the verdict.",
            "Open an example with `afaudit show` to see which check failed.",
            row["agent"],
            examples(row),
        )


def _by_agent(table: pl.DataFrame, scope: Scope) -> Iterator[tuple[str | None, pl.DataFrame]]:
    if not scope.options.agent:
        yield None, table
    for (agent,), rows in table.group_by("agent", maintain_order=True):
        yield str(agent), rows
