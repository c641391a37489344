"""Small traces written by hand, in Salesforce's column names. Times are seconds from START."""

import json
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import count

import polars as pl

START = datetime(2026, 11, 2, tzinfo=UTC)
HOUR = 3600
DAY = 24 * HOUR
MARKUP = "</script><img src=x onerror=alert(1)>"
LLM_503 = '{"message":"LLM gateway returned 503","source":"llm"}'


def moment(seconds):
    return START + timedelta(seconds=seconds)


def stamp(seconds):
    if seconds is None:
        return None
    return moment(seconds).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def step(type="LLM_STEP", name="reply", *, error="NOT_SET", input=None, output=None, seconds=1):
    return {
        "AiAgentInteractionStepType": type,
        "Name": name,
        "ErrorMessageText": error,
        "InputValueText": input,
        "OutputValueText": output,
        "seconds": seconds,
    }


def action(name="find_order", *, fails=None, **arguments):
    response = {"__action_execution_status__": "error" if fails else "success"}
    if fails:
        response["errors"] = [{"message": fails}]
    return step(
        "ACTION_STEP",
        name,
        input=json.dumps({"actionName": name, "actionInput": arguments}),
        output=json.dumps({"actionName": name, "actionResponse": response}),
    )


def tool_call(name):
    call = {"id": "call_1", "function": {"name": name, "arguments": "{}"}}
    return step(output=json.dumps({"content": "", "tool_invocations": [call]}))


class Traces:
    def __init__(self):
        self.tables = defaultdict(list)
        self.numbers = count(1)

    def record_id(self, prefix):
        return f"{prefix}{next(self.numbers):012}"

    def add(self, table, **values):
        values.setdefault("Id", f"row-{next(self.numbers)}")
        self.tables[table].append({f"ssot__{key}__c": value for key, value in values.items()})
        return values["Id"]

    def record(self, table, prefix=None, **values):
        """A row of a core object or audit table. Numbers under a name for a time are seconds."""
        is_time = re.compile("(Date|At|At__c|timestamp__c|DERIVED)$").search
        row = {key: stamp(value) if is_time(key) else value for key, value in values.items()}
        self.tables[table].append(({"Id": self.record_id(prefix)} if prefix else {}) | row)
        return self

    def session(self, at=0, **details):
        return Session(self, at, **details)

    def many(self, number, *, at=0, every=60, fails=False, agent="Agent", **turn):
        """One-turn conversations, whose turns are at `at`, `at + every` and so on."""
        steps = [step(error=LLM_503)] if fails else []
        for index in range(number):
            self.session(at + index * every, agent=agent).turn(*steps, after=0, **turn)
        return self

    def settle(self):
        """Newer traffic, so that nothing before it is still pending."""
        self.session(3 * DAY, channel="Builder")
        return self

    def until(self, seconds):
        """Only the rows that were there by then."""
        times = ("ssot__StartTimestamp__c", "ssot__MessageSentTimestamp__c")
        late = {
            row["ssot__Id__c"] for row in self.tables["sessions"] if row[times[0]] > stamp(seconds)
        }
        for name, rows in self.tables.items():
            self.tables[name] = [
                row
                for row in rows
                if row.get("ssot__AiAgentSessionId__c") not in late
                and all(row.get(time, "") <= stamp(seconds) for time in times)
            ]
        return self

    def frames(self):
        return {
            name: pl.DataFrame(rows, infer_schema_length=None).cast(pl.String)
            for name, rows in self.tables.items()
        }

    def export(self, folder, without=()):
        folder.mkdir(parents=True, exist_ok=True)
        for name, frame in self.frames().items():
            if name not in without:
                frame.write_parquet(folder / f"{name}.parquet")
        return folder


class Session:
    def __init__(
        self,
        traces,
        at,
        agent="Agent",
        version="v1",
        channel="Web",
        work_item=None,
        agent_type=None,
        is_empty=False,
        **columns,
    ):
        self.traces, self.clock = traces, at
        self.work_item = work_item or traces.record_id("0Mw")
        self.id = traces.add(
            "sessions",
            StartTimestamp=stamp(at),
            AiAgentChannelType=channel,
            AiAgentSessionEndType="NOT_SET",
            RelatedMessagingSessionId=self.work_item,
            **columns,
        )
        if agent:
            self._join(agent, version, agent_type)
        if not is_empty:
            self._message(self._interaction("TURN", "NOT_SET"), "Output", "Hello", at)

    def _join(self, agent, version, agent_type):
        self.traces.add(
            "participants",
            AiAgentSessionId=self.id,
            AiAgentSessionParticipantRole="AGENT",
            AiAgentApiName=agent,
            AiAgentVersionApiName=version,
            AiAgentType=agent_type,
        )

    def delegate(self, *steps, agent="Specialist", **turn):
        """A session of another agent, which answers within this session's last turn."""
        at = self.clock - 1
        details = {"agent": agent, "work_item": self.work_item, "PreviousSessionId": self.id}
        return Session(self.traces, at, is_empty=True, **details).turn(
            *steps, after=0, wait=0.5, **turn
        )

    def turn(
        self,
        *steps,
        topic="Orders",
        wait=2,
        after=10,
        text="Where is it?",
        reply="One moment, please.",
        id=None,
    ):
        """A user turn. `wait=None` leaves it unanswered."""
        self.clock += after
        turn = self._interaction("TURN", topic, id)
        self._message(turn, "Input", text, self.clock)
        if wait is not None:
            self._message(turn, "Output", reply, self.clock + wait)
        self._steps(turn, steps or [step()])
        self.clock += wait or 0
        return self

    def escalate(self):
        return self.turn(step("TOPIC_STEP", "agent_router"), topic="__human__")

    def end(self, reason="CLOSED_TRANSFERRED"):
        self.clock += 5
        self._steps(self._interaction("SESSION_END", "NOT_SET"), [step("SESSION_END", reason)])
        return self

    def work(self, status, *, bot=False):
        self.clock += 5
        self.traces.tables["work"].append(
            {
                "Id": self.traces.record_id("0Bz"),
                "WorkItemId": self.work_item,
                "Status": status,
                "BotId": "0Xx000000000001" if bot else None,
                "RequestDateTime": stamp(self.clock),
                "AcceptDateTime": stamp(self.clock + 2) if status == "Closed" else None,
            }
        )
        return self

    def messaging(self, status):
        self.traces.tables["messaging"].append({"Id": self.work_item, "Status": status})
        return self

    def fallback(self, tier="Rules", succeeded="true"):
        self.traces.tables["fallback"].append(
            {
                "Id": self.traces.record_id("a00"),
                "SessionId__c": self.id,
                "Tier__c": tier,
                "Succeeded__c": succeeded,
                "OccurredAt__c": stamp(self.clock),
            }
        )
        return self

    def _interaction(self, type, topic, id=None):
        return self.traces.add(
            "interactions",
            **({"Id": id} if id else {}),
            AiAgentSessionId=self.id,
            AiAgentInteractionType=type,
            TopicApiName=topic,
            StartTimestamp=stamp(self.clock),
        )

    def _message(self, turn, type, text, at):
        self.traces.add(
            "messages",
            AiAgentSessionId=self.id,
            AiAgentInteractionId=turn,
            AiAgentInteractionMessageType=type,
            ContentText=text,
            MessageSentTimestamp=stamp(at),
        )

    def _steps(self, turn, steps):
        at = self.clock
        for one in map(dict, steps):
            started, at = at, at + one.pop("seconds")
            self.traces.add(
                "steps",
                AiAgentInteractionId=turn,
                StartTimestamp=stamp(started),
                EndTimestamp=stamp(at),
                **one,
            )
