"""Reads each agent's history from the store."""

from afaudit.audits import reliability
from afaudit.audits.behaviour.history import History
from afaudit.audits.core import Inquiry
from afaudit.audits.reliability import incidents


def histories(inquiry: Inquiry) -> dict[str, History]:
    """By agent. They are read once, however many audits ask."""

    def read() -> dict[str, History]:
        search = incidents.whole_history(inquiry.of(reliability.AUDIT))
        conversations = inquiry.frame("conversations").sort("agent", "started_at", "conversation")
        actions = inquiry.frame("action_use"), inquiry.frame("action_results")
        return {
            str(agent): History(own, *actions, search.result().filter(agent=agent))
            for (agent,), own in conversations.partition_by("agent", as_dict=True).items()
        }

    inquiry.scope.apply(inquiry.database)
    return inquiry.database.once(histories, read)
