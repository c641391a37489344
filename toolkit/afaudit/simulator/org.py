"""A whole simulated org."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

import polars as pl

from afaudit.simulator import dialogue
from afaudit.simulator.plan import plan
from afaudit.simulator.platform import write_platform
from afaudit.simulator.rows import Rows
from afaudit.simulator.scenario import Fault, Scenario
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
    for conversation in plan(scenario):
        trace = Trace(rows, conversation, dialogue.prompt(random, scenario.prompt_characters))
        trace.write()
        if scenario.has_every_source:
            write_audit_trail(rows, trace)
        grounded |= trace.grounded
        outcomes[trace.session_id] = conversation.outcome
        if not conversation.is_test:
            failed_turns.update(turn.fault for turn in conversation.turns if turn.fault)
    if scenario.has_every_source:
        write_platform(rows, scenario)
    return SimulatedOrg(rows.frames(), outcomes, failed_turns, grounded)
