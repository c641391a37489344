"""The documented views. Outcomes are decided on reading, so a new threshold needs no reload."""

from afaudit.database import Database, query
from afaudit.settings import Settings

VIEWS = ("turns", "conversations", "steps", "messages", "grounding_scores", "test_results")


def define_views(database: Database, settings: Settings) -> None:
    scopes = [(agent, None) for agent in settings.agents] + [
        (agent, topic) for agent, own in settings.agents.items() for topic in own.topics
    ]
    database.run(query("macros"))
    database.run(
        query("views/settings"),
        reply_timeout_seconds=settings.reliability.reply_timeout_seconds,
        escalation_actions=list(settings.reliability.escalation_actions),
        overrides=[
            {
                "agent": agent,
                "topic": topic,
                "reply_timeout_seconds": settings.targets(agent, topic).reply_timeout_seconds,
                "escalation_actions": list(settings.targets(agent).escalation_actions),
            }
            for agent, topic in scopes
        ],
    )
    for view in VIEWS:
        database.run(query(f"views/{view}"))
