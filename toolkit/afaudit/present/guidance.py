"""The org against Salesforce's Well-Architected guidance on agent reliability.

A row is met only if its indicators pass, so it has the same doubts as they do.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from afaudit.audits.core.figures import NOT_MONITORED
from afaudit.audits.core.result import AuditResult, Indicator, distinct
from afaudit.audits.core.scope import Scope
from afaudit.audits.resilience.settings import Resilience
from afaudit.database import Row
from afaudit.present.readings import read
from afaudit.words import count, listed, plain_words

type Status = Literal["met", "not met", "cannot see"]
# What stands in the way of `met`, besides the indicators.
type Objection = tuple[Status, str]

TEST_KINDS = ("load", "fault_injection", "chaos", "soak")
MOST_QUOTED = 2


class Practice(NamedTuple):
    guidance: str
    status: Status
    # What shows it, or how to get that.
    evidence: str


@dataclass(frozen=True)
class Guidance:
    results: Mapping[str, AuditResult]
    scope: Scope
    safeguards: Row

    def practices(self) -> list[Practice]:
        event_log = "It needs the event log"
        return [
            self._targets(),
            self._judge(
                "A breaker on the model",
                "It needs the breaker log, with the model's breakers named under `llm_services`.",
                ["calls_while_open"],
                ["incidents_without_trip"],
                self._unguarded(),
            ),
            self._judge(
                "Responses validated, with bounded retries",
                "Name a JSON Schema for each step under [trust.schemas].",
                ["valid_responses", "retry_loops"],
                objections=[] if self._has_schemas() else [("cannot see", "No schema is set.")],
            ),
            self._judge(
                "Sources cited and claims checked",
                "Label a sample for the claims, and read some replies for citations.",
                ["grounding_accuracy"],
                objections=[("cannot see", "Whether replies cite sources is not measured.")],
            ),
            self._judge(
                "Actions within governor limits",
                "It needs the ApexUnexpectedException event log for the whole window.",
                ["governor_breaches"],
                ["transaction_limit_use"],
            ),
            self._judge(
                "The 200-record cap and selective filters",
                "It needs the counts of children that a sync makes, and the actions' outputs.",
                ["oversized_results"],
                objections=self._unselective(),
            ),
            self._judge(
                "A fallback chain that ends with a person, who gets the context",
                "It needs the fallback log, with at least one handoff to a person.",
                ["chain_success", "handoffs_without_context"],
                objections=self._exhausted(),
            ),
            self._judge(
                "Checkpoints, backoff and dead letters",
                f"{event_log}, with each attempt, step and status.",
                ["vanished_requests", "over_retry_limit", "stalled_workflows", "repeated_steps"],
                objections=self._hasty(),
            ),
            self._correlation(),
            self._judge(
                "High-volume events with no gaps",
                f"{event_log}, and each type's subscribers named under [events].",
                ["replay_gaps"],
                objections=[
                    ("not met", f"{name} is a standard-volume event.")
                    for name in self.scope.settings.events.standard_volume
                ],
            ),
            self._judge(
                "Async headroom",
                "It needs the org's async jobs and limits.",
                ["async_allowance_use"],
                ["flex_queue_use"],
            ),
            self._judge(
                "Load, fault, chaos and soak tests",
                "Describe each run under [resilience.tests], with what it should show.",
                [],
                [own.name for own in self._indicators() if own.name.startswith("test_")],
                self._untested(),
            ),
        ]

    def _judge(
        self,
        guidance: str,
        how: str,
        needed: Sequence[str],
        others: Sequence[str] = (),
        objections: Iterator[Objection] | Sequence[Objection] = (),
    ) -> Practice:
        """The `others` count only where they are monitored."""
        found = [own for own in self._indicators() if own.name in (*needed, *others)]
        objected = list(objections)

        def quoted(*verdicts: str) -> list[str]:
            return [read(own).sentence for own in found if own.verdict in verdicts]

        def said(status: Status) -> list[str]:
            return [words for own, words in objected if own == status]

        if against := quoted("breach") + said("not met"):
            return Practice(guidance, "not met", " ".join(against[:MOST_QUOTED]))
        doubts = said("cannot see") + quoted("no_data", "inconclusive")
        if doubts or not found or set(needed) - {own.name for own in found}:
            return Practice(guidance, "cannot see", " ".join([*doubts[:MOST_QUOTED], how]))
        return Practice(guidance, "met", " ".join(quoted("pass")[: max(MOST_QUOTED, len(needed))]))

    def _indicators(self) -> list[Indicator]:
        return [
            own
            for result in self.results.values()
            if result.is_monitored
            for own in distinct(result.indicators)
            if own.verdict and own.note != NOT_MONITORED
        ]

    def _rows(self, audit: str, table: str) -> list[Row]:
        return self.results[audit].rows(table) if audit in self.results else []

    def _targets(self) -> Practice:
        guidance, settings = "SLOs set for each agent", self.scope.settings
        agents = [row["agent"] for row in self._rows("reliability", "error_budgets")]
        unset = [
            agent
            for agent in agents
            if not any(
                section and "success_target" in section.model_fields_set
                for section in (settings.reliability, settings.agents.get(agent))
            )
        ]
        if agents and not unset:
            return Practice(
                guidance, "met", f"The settings give {listed(agents)} a success target."
            )
        why = f"{listed(unset)}: only the default target applies." if unset else "No agent is seen."
        return Practice(guidance, "cannot see", f"{why} Set `success_target` in afaudit.toml.")

    def _correlation(self) -> Practice:
        rows, with_id = self.safeguards["log_rows"], self.safeguards["correlated_rows"]
        if not with_id:
            how = "It needs the event or fallback log with CorrelationId__c."
            return Practice("Correlation ids", "cannot see", how)
        evidence = f"{with_id:,} of {count(rows, 'row')} in the whole org's logs have one."
        return Practice("Correlation ids", "met" if with_id == rows else "not met", evidence)

    def _has_schemas(self) -> bool:
        rows = self._rows("trust", "validation")
        return bool(rows) and all(row["has_schema"] for row in rows)

    def _unguarded(self) -> Iterator[Objection]:
        if agents := self.safeguards["unguarded_agents"]:
            yield "cannot see", f"No logged breaker guards the model calls of {listed(agents)}."

    def _unselective(self) -> Iterator[Objection]:
        for row in self._rows("skew", "skewed_parents"):
            if row["agent_calls"] and not row["is_selective"]:
                status: Status = "cannot see" if row["is_selective"] is None else "not met"
                yield (
                    status,
                    f"Actions filter on {row['parent_id']}, which is not known to be selective.",
                )
        verdicts = [own.verdict for own in self._indicators() if own.name == "skewed_parents"]
        if verdicts not in (["pass"], ["breach"]):
            yield "cannot see", "Not every parent's children are counted."

    def _exhausted(self) -> Iterator[Objection]:
        if chains := sum(row["chains"] for row in self._rows("resilience", "exhausted_chains")):
            yield "not met", f"The chain ran out {count(chains, 'time')}."

    def _hasty(self) -> Iterator[Objection]:
        rows = self._rows("events", "retries")
        if rows and not any(row["retries"] for row in rows):
            yield "cannot see", "No request was retried, so the backoff was not seen."
        if early := sum(row["too_early"] for row in rows):
            yield "not met", f"A retry came before its time {count(early, 'time')}."

    def _untested(self) -> Iterator[Objection]:
        tests = self.scope.settings.section("resilience", Resilience).tests
        judged = {own.topic for own in self._indicators() if own.name.startswith("test_")}
        kinds = {test.kind for name, test in tests.items() if name in judged}
        if lacking := [plain_words(kind) for kind in TEST_KINDS if kind not in kinds]:
            yield "cannot see", f"No test is judged for {listed(lacking, most=len(TEST_KINDS))}."
