"""Reads one topic within an allowance of events."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from threading import Lock
from time import sleep
from typing import Literal, NamedTuple

from afaudit.errors import OrgError, ReadInterrupted, Refused
from afaudit.sources.org.client import Client
lazy from afaudit.sources.org.bus import Bus

ATTEMPTS = 4
# The bus allows no more requests than this to be outstanding.
LARGEST_BATCH = 100
CHECKPOINT_REJECTED, TOKEN_REJECTED = "CHECKPOINT_REJECTED", "TOKEN_REJECTED"
DELIVERIES = "DailyDeliveredPlatformEvents"
# An event dated further ahead than this has a publisher with a wrong clock, and proves nothing.
CLOCK_SKEW = timedelta(minutes=1)

type Ending = Literal["keepalive", "cut-off", "idle", "cap", "error"]


def spare_deliveries(client: Client) -> int:
    """Count today's remaining event deliveries, less the reserve."""
    limit = client.get("limits").get(DELIVERIES)
    if not limit:
        raise Refused(
            f"The org does not report {DELIVERIES}, so a capture could overspend it. "
            "Remove `capture` from the settings."
        )
    spare = int(limit["Remaining"] - limit["Max"] * client.settings.api_reserve)
    if spare < 1:
        raise Refused(
            f"The org has {limit['Remaining']:,} of its {limit['Max']:,} daily event deliveries "
            "left, which are kept for its own subscribers. Sync later, or lower `api_reserve`."
        )
    return spare


class Allowance:
    """The events that one sync may ask for, which its topics share."""

    def __init__(self, cap: int, topics: int) -> None:
        self._left, self._lock = cap, Lock()
        self._batch = max(1, min(LARGEST_BATCH, cap // topics))

    def take(self) -> int:
        with self._lock:
            taken = min(self._batch, self._left)
            self._left -= taken
        return taken


class Credit:
    """The events that one stream has asked for and not yet received."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance, self.left = allowance, allowance.take()

    def renew(self) -> int:
        self.left = self._allowance.take()
        return self.left


class Seen(NamedTuple):
    uuid: str
    replay_id: bytes
    published_at: datetime | None


@dataclass
class Read:
    """A read of one topic. `events` is always complete up to `checkpoint`."""

    event_type: str
    # Opaque, and of no fixed length. Empty means the earliest event.
    checkpoint: bytes
    credit: Credit
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    events: list[Seen] = field(default_factory=list)
    # The times of the events, in the order of the bus, where they can be believed.
    times: list[datetime] = field(default_factory=list)
    is_restarted: bool = False
    ended_by: Ending = "error"
    _responses: int = 0

    def run(self, bus: Bus, retry_seconds: float, progress: Callable[[], None]) -> None:
        for attempt in range(1, ATTEMPTS + 1):
            before = self._responses
            try:
                self.ended_by = self._stream(bus, progress) if self.credit.left else "cap"
                return
            except OrgError as error:
                can_restart = self.checkpoint and not (self.is_restarted or self._responses)
                if error.code == CHECKPOINT_REJECTED and can_restart:
                    self.checkpoint, self.is_restarted = b"", True
                elif not isinstance(error, ReadInterrupted):
                    raise
                # A stream that broke may have been charged for events that never arrived.
                is_refusal = error.code in (CHECKPOINT_REJECTED, TOKEN_REJECTED)
                is_spent = self._responses > before or not is_refusal
                if attempt == ATTEMPTS or (is_spent and not self.credit.renew()):
                    raise
                sleep(retry_seconds * 2**attempt)

    def _stream(self, bus: Bus, progress: Callable[[], None]) -> Ending:
        with closing(bus.subscribe(self.event_type, self.checkpoint, self.credit)) as responses:
            for response in responses:
                self._responses += 1
                if not response.events and response.latest_replay_id:
                    self.checkpoint = response.latest_replay_id
                    return "keepalive"
                for delivery in response.events:
                    event = delivery.event
                    self._keep(Seen(event.id, delivery.replay_id, bus.published_at(event)))
                progress()
                if self.times and self.times[-1] >= self.started_at:
                    return "cut-off"
        return "idle" if self.credit.left else "cap"

    def _keep(self, event: Seen) -> None:
        self.events.append(event)
        self.checkpoint = event.replay_id
        if event.published_at and event.published_at <= datetime.now(UTC) + CLOCK_SKEW:
            self.times.append(event.published_at)
