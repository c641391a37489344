"""Alerts wait in the store until their receiver has taken them, so none is lost or sent twice."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

from afaudit.database import Database
from afaudit.errors import WebhookFailed
from afaudit.schedule import receivers
from afaudit.schedule.alerts import Alert
from afaudit.settings import Settings
from afaudit.settings.on_call import Receiver, Route
from afaudit.store.access import reading, writing

WEBHOOK = "AFAUDIT_WEBHOOK_URL"
OPENING = ("trigger", "blip", "update")
# Each of these gets every alert with no setting, unless a route names it.
PLAIN: dict[str, Receiver] = {
    "AFAUDIT_ALERT_APPRISE": "apprise",
    "AFAUDIT_ALERT_PAGERDUTY": "pagerduty",
}


def routes(settings: Settings) -> list[Route]:
    named = settings.alerts.routes
    plain = (
        Route(to=receiver, variable=variable)
        for variable, receiver in {WEBHOOK: settings.webhook, **PLAIN}.items()
        if os.environ.get(variable, "").strip() and variable not in (own.variable for own in named)
    )
    found = [*named, *plain]
    for route in found:
        receivers.check(route)
    receivers.address(receivers.HEARTBEAT_VARIABLE)
    return found


def queue(database: Database, alerts: Iterable[Alert], known: list[Route]) -> None:
    """An occurrence's later alerts follow its trigger, even if its owner or severity changes."""
    for alert in alerts:
        told = database.tuples(
            "select route from triggered where dedup_key = $key", key=alert.dedup_key
        )
        for variable in dict.fromkeys(route.variable for route in known):
            own = [route for route in known if route.variable == variable]
            if (variable,) in told:
                _enqueue(database, own[-1], alert)
            elif alert.action in OPENING and any(_wants(route, alert) for route in own):
                # A problem can spread to an owner who has not yet heard of it.
                first = replace(alert, action="trigger") if alert.action == "update" else alert
                _enqueue(database, own[-1], first)
        if alert.action in ("resolve", "mute"):
            database.run("delete from triggered where dedup_key = $key", key=alert.dedup_key)


def _enqueue(database: Database, route: Route, alert: Alert) -> None:
    if alert.action == "trigger":
        database.run(
            "insert into triggered values ($key, $route)", key=alert.dedup_key, route=route.variable
        )
    for step in receivers.steps(route, alert):
        database.run(
            "insert into outbox (place, route, queued_at, message) "
            "select coalesce(max(place), 0) + 1, $route, now(), $message from outbox",
            route=route.variable,
            message=json.dumps({"step": step, "alert": asdict(alert)}, ensure_ascii=False),
        )


def deliver(path: Path, settings: Settings, known: list[Route]) -> list[str]:
    """Send what waits, in order. Returns an error for each receiver that failed."""
    with reading(path, settings) as database:
        waiting = database.tuples("select place, route, message from outbox order by place")
    errors, taken = [], []
    try:
        for route in {route.variable: route for route in known}.values():
            try:
                for place, message in (
                    (own[0], json.loads(own[2])) for own in waiting if own[1] == route.variable
                ):
                    receivers.send(route, Alert(**message["alert"]), message["step"])
                    taken.append(place)
            except WebhookFailed as error:
                errors.append(f"{error} The next run will try again.")
    finally:
        if waiting:
            with writing(path, settings) as database:
                database.run(
                    "delete from outbox where list_contains($taken::bigint[], place) "
                    "or queued_at < now() - interval 30 days",
                    taken=taken,
                )
    return errors


def _wants(route: Route, alert: Alert) -> bool:
    is_grave_enough = route.severity != "high" or alert.severity == "high"
    return is_grave_enough and (not route.owners or not set(alert.owners).isdisjoint(route.owners))
