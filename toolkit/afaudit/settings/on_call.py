"""Who owns a problem, where its alerts go, and what becomes of scheduled reports."""

from typing import Annotated, Literal

from pydantic import Field

from afaudit.settings.fields import Count, Section

type Receiver = Literal["slack", "teams", "apprise", "pagerduty"]


class Owner(Section):
    agents: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    # Apex classes, subscribers and breakers count as actions.
    actions: tuple[str, ...] = ()
    # Takes the problems that no other owner does.
    is_default: bool = False


class Route(Section):
    to: Receiver
    # The environment variable that holds its secret. Notebooks are not given these.
    variable: Annotated[str, Field(pattern=r"^AFAUDIT_(ALERT|WEBHOOK)_[A-Z0-9_]+$")]
    severity: Literal["high", "medium"] = "medium"
    owners: tuple[str, ...] = ()


class Alerts(Section):
    routes: tuple[Route, ...] = ()
    # Where the folder of reports is served, for a link in each message.
    reports_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    keep_reports_days: Count | None = None
