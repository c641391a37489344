"""The simulated org's async jobs, and its log of platform events."""

from afaudit.simulator.rows import Rows
from afaudit.simulator.scenario import Scenario

JOBS = (("NightlyRollup", "BatchApex"), ("SendReceipt", "Queueable"), ("SyncContact", "Future"))


def write_platform(rows: Rows, scenario: Scenario) -> None:
    random = rows.random
    for hour in range(scenario.days * 24):
        at = scenario.started_at.timestamp() + (hour + random.random() / 2) * 3600
        class_name, type_ = random.choice(JOBS)
        batches = str(random.randint(1, 20) if type_ == "BatchApex" else 0)
        rows.add(
            "async_jobs",
            id=rows.record_id("707"),
            class_name=class_name,
            type=type_,
            status="Completed",
            errors="0",
            batches=batches,
            batches_processed=batches,
            created_at=at,
            completed_at=at + random.uniform(1, 120),
        )
        event = {"event_uuid": rows.uuid(), "event_type": "OrderChanged__e"}
        rows.add("event_log", id=rows.record_id("a01"), role="Published", occurred_at=at, **event)
        rows.add(
            "event_log",
            id=rows.record_id("a01"),
            role="Received",
            subscriber="Fulfilment",
            occurred_at=at + 1,
            **event,
        )
