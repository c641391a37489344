"""Stretches in which an agent's handoffs reach nobody far more often than is usual."""

from collections.abc import Iterator

import polars as pl

from afaudit.audits.core import Cause, Finding, Inquiry, about
from afaudit.audits.core.causes import FAILED_HANDOFFS
from afaudit.audits.core.result import MOMENT, examples
from afaudit.audits.core.scope import Scope
from afaudit.audits.reliability import measures, remedies
from afaudit.audits.reliability.activity import touching
from afaudit.audits.reliability.incidents import find_spans
from afaudit.words import count, when

OUTAGES = pl.Schema(
    {
        "agent": pl.String(),
        **dict.fromkeys(("started_at", "last_failed_at", "ended_at"), MOMENT),
        **dict.fromkeys(("handoffs", "conversations"), pl.Int64()),
        "code": pl.String(),
        "is_settled": pl.Boolean(),
        "example_sessions": pl.List(pl.String()),
    }
)


def outages(inquiry: Inquiry) -> pl.DataFrame:
    sequence, rows = inquiry.frame("handoff_sequence"), []
    for span in touching(find_spans(sequence), inquiry.scope).to_dicts():
        is_inside = pl.col("asked_at").is_between(span["started_at"], span["last_failed_at"])
        failed = sequence.filter("is_failed", is_inside, agent=span["agent"])
        rows.append(
            span
            | {"handoffs": span["turns"], "conversations": len(failed)}
            | {"code": failed["reason_code"].mode().sort()[0]}
            | {"example_sessions": failed["session_id"].sort().head(3).to_list()}
        )
    return pl.DataFrame(rows, schema=OUTAGES)


def findings(table: pl.DataFrame, scope: Scope) -> Iterator[Finding]:
    for row in table.to_dicts():
        agent = row["agent"]
        yield Finding(
            "high",
            f"{agent}'s handoffs reach nobody",
            f"From {when(row['started_at'], scope.zone)}, {row['conversations']:,} of "
            f"{count(row['handoffs'], 'handoff')} failed.",
            remedies.FOR_REASON[row["code"]],
            agent,
            examples(row),
            cause=Cause(
                f"handoffs {agent}",
                about(measures.CONVERSATION_SUCCESS, agent),
                conversations=row["conversations"],
                started_at=row["started_at"],
                ended_at=row["ended_at"] if row["is_settled"] else None,
                last_at=row["last_failed_at"],
                shows_as=FAILED_HANDOFFS,
                explains=(f"handoffs {agent}", f"success {agent}"),
            ),
        )
