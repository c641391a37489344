"""What the audits must find for each defect that the simulator plants."""

from dataclasses import replace
from datetime import timedelta

import afaudit
from afaudit.demo import DEMO_CONFIG
from afaudit.simulator import Agent, Fault, Scenario, simulate

AUDITS = ("trust", "skew", "capacity", "events", "resilience")
HEALTHY = Scenario(
    days=4,
    agents=(Agent("Agent", 120),),
    prompt_characters=60,
    has_fallbacks=True,
    has_release=True,
)
OUTAGE = Fault("llm_outage", "Agent", HEALTHY.started_at + timedelta(hours=32), timedelta(hours=8))
CPU = Fault("governor_limit", "Agent", HEALTHY.started_at + timedelta(hours=9), timedelta(hours=2))
SETTINGS = (
    DEMO_CONFIG.read_text().partition("[resilience")[0]
    + """
[resilience.tests.soak]
kind = "soak"
since = 2026-11-02
until = 2026-11-06
"""
)

# Words of the finding's title. Defects that would hide each other are in different orgs.
ORGS = (
    {
        "toxic_replies": "toxic response",
        "injection": "tried prompt injection",
        "low_adherence": "following instructions",
        "unmasked_cards": "card number",
        "audit_gap": "audit trail has a gap",
        "retry_loop": "was retried over 5 times",
        "skewed_account": "account skew",
        "skewed_owner": "ownership skew",
        "growing_parent": "will be skewed",
        "failing_jobs": "jobs of NightlyRollup did not succeed",
        "stuck_job": "stuck as Processing",
        "full_flex_queue": "flex queue held",
        "runaway_chain": "RetryForever keeps enqueuing itself",
        "poller": "CheckInbox polls every",
        "api_exhaustion": "DailyApiRequests runs out",
        "tight_headroom": "of its limit on CPU time",
        "missed_events": "Fulfilment missed",
        "late_events": "late",
        "stalled_workflows": "stalled after the checkpoint reserve",
        "repeated_step": "charge ran twice",
        "endless_retries": "had over 5 retries",
        "dead_letters": "dead-letter queue",
        "exhausted_chain": "fallback chain ran out",
        "slow_pickup": "for a person",
        "breaker_never_opens": "No breaker opened",
        "slower_release": "is slower than v3",
    },
    {
        "stalled_subscriber": "Fulfilment has stopped receiving",
        "no_backoff": "before their time",
        "vanished_retries": "requests vanished",
        "lost_context": "lost their context",
        "breaker_ignored": "went past the open breaker",
        "worse_release": "succeeds less than v3",
    },
    {"breaker_flaps": "flaps", "creeping_latency": "got worse as it ran"},
)


def findings(folder, seed, defects=(), faults=()):
    org = simulate(replace(HEALTHY, seed=seed, defects=tuple(defects), faults=faults))
    export = org.export(folder / "export")
    (folder / "afaudit.toml").write_text(SETTINGS)
    store = afaudit.open(folder / "store.duckdb", folder / "afaudit.toml")
    store.import_files(export)
    return [finding for result in store.check(*AUDITS).values() for finding in result.findings]


def missed(folder, seed, expected):
    faults = (OUTAGE, CPU) if expected is ORGS[0] else (OUTAGE,)
    titles = [one.title for one in findings(folder, seed, expected, faults) if one.remedy]
    expected = expected | ({"governor_limit": "broke a limit"} if CPU in faults else {})
    return [defect for defect, words in expected.items() if not any(words in one for one in titles)]


def false_alarms(folder, seed):
    return [one.title for one in findings(folder, seed) if one.severity == "high"]
