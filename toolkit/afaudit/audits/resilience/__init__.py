"""Do the fallbacks and breakers work, do the tests pass, and is the new version worse?"""

from afaudit.audits.parts import AuditInParts, Inquiry, Part
from afaudit.audits.reliability import incidents
from afaudit.audits.resilience import breakers, drills, fallbacks, releases
from afaudit.database import query

_LOG = "Have your Apex write {} (see `afaudit init --salesforce`), then sync or import it."


def _prepare(ask: Inquiry) -> None:
    """Breakers and releases are both judged beside the reliability audit's incidents."""
    ask.database.run(query("audits/reliability/prepare"))
    found = incidents.search(ask.database, ask.scope)
    ask.run("prepare")
    ask.tables["incidents"] = found()


AUDIT = AuditInParts(
    "resilience",
    Part(
        "Fallback chain", fallbacks.examine, ("fallback_log",), _LOG.format("Agent_Fallback_Log__c")
    ),
    Part(
        "Circuit breakers", breakers.examine, ("breaker_log",), _LOG.format("Agent_Breaker_Log__c")
    ),
    Part(
        "Releases",
        releases.examine,
        (),
        "It needs traces of two versions of an agent.",
        applies=lambda ask: not ask.frame("versions").is_empty(),
    ),
    Part(
        "Test runs",
        drills.examine,
        (),
        "Describe each test under [resilience.tests] in afaudit.toml, and load its traces.",
        applies=lambda ask: ask.scope.settings.resilience.tests,
    ),
    prepare=_prepare,
)
