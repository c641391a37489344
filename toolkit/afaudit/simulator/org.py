"""A whole simulated org."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from random import Random

import polars as pl

from afaudit.simulator.capacity import write_capacity
from afaudit.simulator.events import write_events
from afaudit.simulator.lapses import add_usual_lapses
from afaudit.simulator.plan import Conversation, plan
from afaudit.simulator.quiet import QuietFaults
from afaudit.simulator.quirks import write_quirks
from afaudit.simulator.recovery import write_breaker, write_fallbacks
from afaudit.simulator.rows import Rows
from afaudit.simulator.scenario import Fault, Scenario
from afaudit.simulator.skew import write_counts
from afaudit.simulator.tags import write_scores
from afaudit.simulator.traces import Trace
from afaudit.simulator.trust import write_audit_trail


@dataclass(frozen=True)
class SimulatedOrg:
    tables: dict[str, pl.DataFrame]
    # The truth: each session's outcome, and how many production turns each fault made fail.
    outcomes: dict[str, str]
    failed_turns: Counter[Fault]
    # And whether each factual reply agrees with its record, by message id.
    grounded: dict[str, bool]
    # The epoch times of the production turns that each quiet fault hit, in order. For `handoffs`
    # and `silence`, the times at which the conversations started or would have.
    affected: dict[Fault, list[float]]

    def export(self, folder: Path) -> Path:
        """Write one Parquet file a table, as a user would have them."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, frame in self.tables.items():
            frame.write_parquet(folder / f"{name}.parquet")
        return folder


def simulate(scenario: Scenario) -> SimulatedOrg:
    random = Random(scenario.seed)
    rows = Rows(random)
    outcomes = {}
    grounded: dict[str, bool] = {}
    failed_turns: Counter[Fault] = Counter()
    model_calls: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    sessions = []
    quiet = QuietFaults(scenario)
    for planned in plan(scenario):
        add_usual_lapses(random, planned)
        conversation = quiet.strike(planned)
        if conversation is planned:
            trace = _write(rows, scenario, planned)
        else:
            # Spending the random numbers that it would have used leaves other sessions unchanged.
            _write(Rows(random), scenario, planned)
            if conversation is None:
                continue
            trace = _write(rows.drawing_from(quiet.random), scenario, conversation)
        if scenario.has_fallbacks:
            model_calls[conversation.agent.name] += trace.model_calls
        grounded |= trace.grounded
        sessions.append((trace.session_id, conversation))
        outcomes[trace.session_id] = conversation.outcome
        if not conversation.is_test:
            failed_turns.update(turn.fault for turn in conversation.turns if turn.fault)
    for agent, calls in model_calls.items():
        write_breaker(rows, scenario, agent, sorted(calls))
    if scenario.has_every_source:
        for write in (write_counts, write_capacity, write_events):
            write(rows, scenario)
        write_scores(rows, scenario, sessions)
    for quirk in write_quirks(rows, scenario, quiet):
        outcomes[quirk.session_id] = quirk.outcome
        grounded |= quirk.grounded
    affected = {fault: sorted(times) for fault, times in quiet.affected.items()}
    return SimulatedOrg(rows.frames(), outcomes, failed_turns, grounded, affected)


def _write(rows: Rows, scenario: Scenario, conversation: Conversation) -> Trace:
    trace = Trace(rows, scenario, conversation)
    trace.write()
    if scenario.has_every_source:
        write_audit_trail(rows, trace)
    if scenario.has_fallbacks:
        write_fallbacks(rows, trace)
    return trace
