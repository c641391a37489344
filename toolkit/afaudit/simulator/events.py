"""A simulated order workflow: three steps, each started by an event and retried on failure."""

from afaudit.simulator.rows import Rows
from afaudit.simulator.scenario import Defect, Scenario

STEPS = (
    ("OrderPlaced__e", "Stock", "reserve"),
    ("StockReserved__e", "Payments", "charge"),
    ("OrderPaid__e", "Fulfilment", "ship"),
)
BACKOFF_SECONDS = (30, 120, 480, 1800)


def write_events(rows: Rows, scenario: Scenario) -> None:
    random = rows.random
    starts = (
        random.uniform(scenario.start, scenario.end - 4 * 3600) for _ in range(scenario.days * 24)
    )
    bus = _Bus(rows, scenario)
    for at in sorted(starts):
        bus.run_workflow(at)
    for type_, subscriber, _ in STEPS:
        is_down = subscriber == "Fulfilment" and "stalled_subscriber" in scenario.defects
        rows.add(
            "subscribers",
            name=subscriber,
            topic=type_,
            status="Error" if is_down else "Running",
            retries="0",
            observed_at=scenario.end - 86400,
        )


class _Bus:
    def __init__(self, rows: Rows, scenario: Scenario) -> None:
        self.rows, self.random, self.scenario = rows, rows.random, scenario
        self.clock, self.replay_id, self.correlation_id = 0.0, 1000, ""

    def injects(self, defect: Defect, share: float = 0.08) -> bool:
        return defect in self.scenario.defects and self.random.random() < share

    def run_workflow(self, at: float) -> None:
        self.clock, self.correlation_id = at, self.rows.uuid()
        for step in STEPS:
            if not self._run_step(*step):
                return
            if step == STEPS[0] and self.injects("stalled_workflows"):
                return

    def _run_step(self, type_: str, subscriber: str, step: str) -> bool:
        is_charge, done = step == "charge", "Completed" if step == "ship" else "Succeeded"
        statuses = ["Failed"] * self.random.choices(range(3), (20, 2, 1))[0] + [done]
        if is_charge and self.injects("endless_retries"):
            statuses = ["Failed"] * 7 + [done]
        elif is_charge and self.injects("dead_letters"):
            statuses = ["Failed"] * 5 + ["DeadLetter"]
        elif is_charge and self.injects("vanished_retries", 0.04):
            statuses = ["Failed"]
        for attempt, status in enumerate(statuses, start=1):
            if attempt > 1:
                due = 1 if self.injects("no_backoff", 1) else BACKOFF_SECONDS[min(attempt - 2, 3)]
                self.clock += due * self.random.uniform(0.8, 1.2)
            if not self._deliver(type_, subscriber, step=step, attempt=str(attempt), status=status):
                return False
        if is_charge and self.injects("repeated_step"):
            self._deliver(type_, subscriber, step=step, attempt="1", status=done)
        return statuses[-1] == done

    def _deliver(self, type_: str, subscriber: str, **receipt: str) -> bool:
        event = {
            "event_uuid": self.rows.uuid(),
            "event_type": type_,
            "correlation_id": self.correlation_id,
        }
        self.rows.add_record("event_log", "a01", role="Published", occurred_at=self.clock, **event)
        # Replay ids jump, with nothing missing.
        self.replay_id += self.random.randint(1, 40)
        is_last = subscriber == "Fulfilment"
        is_down = self.scenario.progress(self.clock) > 0.7 and self.injects("stalled_subscriber", 1)
        if is_last and (is_down or self.injects("missed_events")):
            return False
        delay = self.random.uniform(0.2, 4)
        self.clock += delay + 1200 if is_last and self.injects("late_events") else delay
        event |= {"role": "Received", "subscriber": subscriber, "replay_id": str(self.replay_id)}
        self.rows.add_record("event_log", "a01", occurred_at=self.clock, **event, **receipt)
        if receipt["status"] == "Succeeded" and self.random.random() < 0.01:
            again = receipt | {"status": "Skipped"}
            self.rows.add_record("event_log", "a01", occurred_at=self.clock + 1, **event, **again)
        return True
