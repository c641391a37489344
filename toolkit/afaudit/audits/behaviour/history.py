"""Each agent's whole history, as the shift search and the release decision both read it."""

from dataclasses import dataclass, replace
from typing import Self

import polars as pl


@dataclass(frozen=True)
class History:
    """One agent's. Each frame has the rows of the query of its name, in time order."""

    conversations: pl.DataFrame
    action_use: pl.DataFrame
    action_results: pl.DataFrame
    incidents: pl.DataFrame

    def only(self, *conditions: pl.Expr) -> Self:
        return replace(self, conversations=self.conversations.filter(*conditions))

    def without_failures(self) -> Self:
        """Errors, timeouts and all that happens in an incident are the reliability audit's."""
        spans = self.incidents.select("started_at", "last_failed_at").iter_rows()
        in_incident = (
            (pl.col("ended_at") >= start) & (pl.col("started_at") <= end) for start, end in spans
        )
        return self.only(~pl.any_horizontal(pl.col("has_failed_turn"), *in_incident))

    def with_each(self, rows: pl.DataFrame) -> pl.DataFrame:
        """These rows of actions, each with the columns of its conversation."""
        return (
            self.conversations.drop("topic")
            .join(rows, on="conversation")
            .sort("started_at", "conversation", "topic", "action")
        )

    def with_results(self) -> pl.DataFrame:
        """The conversations, with `lacks_result`: an action that was due was skipped or empty."""
        lacks = pl.concat(
            [
                self.action_use.select("conversation", lacks_result="is_missing"),
                self.action_results.select("conversation", lacks_result="is_empty"),
            ]
        )
        lacks = lacks.group_by("conversation").agg(pl.col("lacks_result").any())
        return self.conversations.join(lacks, on="conversation", how="left", maintain_order="left")
