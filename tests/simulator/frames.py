"""Reads a simulated org's tables without a store."""

import polars as pl

from afaudit.simulator.payloads import PLANNER_ID
from afaudit.tables import TABLES


def table(tables, name):
    """Return a table under the store's column names, with times in epoch seconds."""
    declared = TABLES[name]
    frame, columns = tables[declared.api_name].unique(maintain_order=True), []
    for column in declared.columns:
        if (api_name := declared.api_column(column)) in frame.columns:
            value = pl.col(api_name)
            if column.kind == "time":
                value = value.str.to_datetime("%Y-%m-%dT%H:%M:%S%.3fZ").dt.epoch("ms") / 1000
            columns.append(value.alias(column.name))
    return frame.select(columns)


def sessions(org):
    """Return the production sessions."""
    outcome = pl.col("id").replace_strict(org.outcomes, default="test")
    return table(org.tables, "sessions").with_columns(outcome=outcome).filter(outcome != "test")


def turns(org):
    """Return each production turn that has a question and a reply, in time order."""
    messages = table(org.tables, "messages")
    asked = messages.filter(type="Input").select("interaction_id", at="sent_at", question="content")
    replies = messages.filter(type="Output").select(
        "interaction_id",
        replied_at="sent_at",
        reply="content",
        is_grounded=pl.col("id").replace_strict(org.grounded, default=None),
    )
    actions = (
        table(org.tables, "steps")
        .filter(type="ACTION_STEP")
        .group_by("interaction_id")
        .agg(result=pl.last("output"), acting=(pl.col("ended_at") - pl.col("started_at")).sum())
    )
    topic = pl.col("topic_api_name").str.strip_suffix(f"_{PLANNER_ID}")
    return (
        table(org.tables, "interactions")
        .select("session_id", interaction_id="id", topic=topic)
        .join(sessions(org).select("outcome", session_id="id"), on="session_id")
        .join(asked, on="interaction_id")
        .join(replies, on="interaction_id")
        .join(actions, on="interaction_id", how="left")
        .with_columns(wait=pl.col("replied_at") - pl.col("at"))
        .sort("at")
    )
