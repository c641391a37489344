"""Do the fallbacks and breakers work, do the tests pass, and is the new version worse?"""

from afaudit.audits.comparison.result import COLUMNS
from afaudit.audits.core import HIDDEN, Audit, Column, Part, headed, in_unit
from afaudit.audits.resilience import breakers, drills, fallbacks, measures, releases
from afaudit.audits.resilience.settings import Resilience
from afaudit.words import duration, percent
lazy from afaudit.audits.resilience.charts import CHARTS

_LOG = "Have your Apex write {} (see `afaudit init --salesforce`), then sync or import it."


AUDIT = Audit(
    "resilience",
    parts=(
        Part(
            "Fallback chain",
            fallbacks.examine,
            ("fallback_log",),
            _LOG.format("Agent_Fallback_Log__c"),
        ),
        Part(
            "Circuit breakers",
            breakers.examine,
            ("breaker_log",),
            _LOG.format("Agent_Breaker_Log__c"),
        ),
        Part(
            "Releases",
            releases.examine,
            remedy="It needs traces of two versions of an agent.",
            applies=lambda inquiry: not releases.in_window(inquiry).is_empty(),
        ),
        Part(
            "Test runs",
            drills.examine,
            remedy="Describe each test under [resilience.tests], and load its traces.",
            applies=lambda inquiry: inquiry.settings.tests,
        ),
    ),
    measures=measures,
    settings=Resilience,
    charts=lambda: CHARTS,
    titles={
        "release_measures": "The newest version beside the one before",
        "release_errors": "Errors that are new",
        "tiers": "What each tier served",
        "incident_trips": "Incidents behind a breaker",
        "breaker_replay": "Candidate breakers, replayed on the real calls",
        "concurrency": "Reply time by conversations at once",
        "drift": "Drift in each test",
    },
    columns={
        "is_settled": HIDDEN,
        **in_unit(percent, "success_rate", "previous_rate", "served_share"),
        **in_unit(duration, "median_seconds", "median_open_seconds", "open_seconds"),
        **dict.fromkeys(("first_third", "last_third"), HIDDEN),
        **headed(early="First third", late="Last third", logged="In the fallback log"),
        **COLUMNS,
        **in_unit("{:.3g}".format, "old_value", "new_value", "change_value"),
        "judged": Column("Conversations"),
        "previous_seconds": Column("Previous wait", duration),
        "time_to_trip_seconds": Column(unit=duration, if_empty="never"),
    },
)
