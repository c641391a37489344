"""What a finding says of its cause, so that findings can be grouped into problems."""

from dataclasses import KW_ONLY, dataclass
from datetime import datetime, timedelta
from hashlib import sha256

from afaudit.audits.core.figures import Measure

# A tag that starts with this explains only what happened in the same span of time.
DURING = "during "
# The title of a release that should be taken back starts with this.
ROLL_BACK = "Roll back"
ERRORS, FAILED_HANDOFFS = "errors", "failed handoffs"
# Events that come now and then are over after ten of their usual gaps, within these bounds.
QUIET_GAPS, SHORTEST_QUIET, LONGEST_QUIET = 10, timedelta(days=3), timedelta(days=7)


@dataclass(frozen=True)
class Cause:
    """Findings with one key are one problem. One with no key can only be another's symptom."""

    key: str = ""
    # The name, agent and topic of the indicator that says whether it is mended.
    indicator: tuple[str, str | None, str | None] | None = None
    _: KW_ONLY
    # The problem's first line, where the finding's title would not do.
    title: str | None = None
    # These choose the owner. An action can also be an Apex class or a subscriber.
    topic: str | None = None
    action: str | None = None
    conversations: int | None = None
    # An episode has a start, and an end once it is over.
    started_at: datetime | None = None
    ended_at: datetime | None = None
    # Otherwise it lasts while it is found, or until its `events` stop.
    events: int | None = None
    last_at: datetime | None = None
    deadline: datetime | None = None
    # How it shows in a conversation: as errors, failed handoffs, or a signal of behaviour.
    shows_as: str | None = None
    # Of the turns that failed meanwhile, only those that are put down to this show it.
    culprit: str | None = None
    # It is listed, but too slight or too unsure to announce.
    is_tentative: bool = False
    # A finding joins the problem that `explains` one of the tags that it is a symptom of.
    explains: tuple[str, ...] = ()
    symptom_of: tuple[str, ...] = ()


def about(
    measure: Measure, agent: str | None = None, topic: str | None = None
) -> tuple[str, str | None, str | None]:
    return measure.name, agent, topic


def symptom(*tags: str) -> Cause:
    return Cause(symptom_of=tags)


def problem_id(key: str) -> str:
    return f"P-{sha256(key.encode()).hexdigest()[:8]}"


def limit_key(name: str) -> str:
    """An action and its Apex entry point differ in case, underscores and the method's name."""
    return "limit " + "".join(filter(str.isalnum, name.partition(".")[0].lower()))


def burn_key(agent: str | None) -> str:
    return f"burn {agent}"


def has_stopped(quiet: timedelta, usual_gap: timedelta) -> bool:
    return quiet > min(max(QUIET_GAPS * usual_gap, SHORTEST_QUIET), LONGEST_QUIET)
