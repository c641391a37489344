"""A lean sync: Data 360 applies the step rules itself, and leaves most of the text behind."""

import re
from datetime import timedelta

from afaudit.database import query, quote
from afaudit.settings import Settings
from afaudit.sources.org.data360 import Data360Reader
from afaudit.sources.org.reader import Window

LONGEST_TURN = timedelta(hours=1)
HASH_DIGITS = 6
OUTPUT_RULES = (
    *("is_error_payload", "task_resolution", "adherence"),
    *("calls_escalation_tool", "called_tool", "is_empty_result"),
)


def rule(name: str, argument: str) -> str:
    """Expand a macro of queries/staging/shared_rules.sql, since Data 360 has none."""
    macros = re.findall(
        r"(?s)macro (\w+)\((\w+)\) as\s+(.*?);\n(?:\n|\Z)", query("staging/shared_rules")
    )
    # A zero byte marks the parameter. The lookahead leaves it alone inside a string.
    outside = r"(?=[^']*(?:'[^']*'[^']*)*\Z)"
    bodies = {macro: re.sub(rf"\b{name}\b{outside}", "\0", body) for macro, name, body in macros}
    body = re.sub(rf"\b({'|'.join(bodies)})\(\0\)", lambda call: bodies[call[1]], bodies[name])
    return "(" + body.replace("\0", argument) + ")"


def _is_sampled(session_id: str, share: float) -> str:
    """Return SQL that picks the same sessions in every table. Some ids are quoted."""
    unquoted = f"replace(replace({session_id}, '&quot;', ''), '\"', '')"
    return f"md5({unquoted}) < '{round(share * 16**HASH_DIGITS):0{HASH_DIGITS}x}'"


class LeanSteps(Data360Reader):
    def __init__(self, steps: Data360Reader, turns: Data360Reader, settings: Settings) -> None:
        super().__init__(steps.data, steps.table, steps.name, steps.available)
        self.turns, self.share = turns, settings.sync.text_share
        agents = settings.agents
        self.timeout_seconds = min(
            settings.targets(agent, topic).reply_timeout_seconds
            for agent in (None, *agents)
            for topic in (None, *(agents[agent].topics if agent else ()))
        )

    @property
    def headers(self) -> list[str]:
        computed = [column.spellings for column in self.table.columns if column.is_computed]
        return self.fields + computed

    def statement(self, window: Window) -> str:
        turns = self.turns
        wide = Window(
            window.start and window.start - LONGEST_TURN, window.end and window.end + LONGEST_TURN
        )
        texts = {self.column(name) for name in ("input", "output")}
        lasted = f"{turns.column('ended_at', 'timestamptz')} - {turns.column('started_at')}"
        return query(
            "data360/lean_steps",
            steps=quote(self.name),
            turns=quote(turns.name),
            condition=self.condition(window),
            wide_steps=self.condition(wide),
            wide_turns=turns.condition(wide),
            turn_id=turns.column("id"),
            parent_id=self.column("interaction_id"),
            is_sampled=_is_sampled(turns.column("session_id"), self.share),
            is_slow=f"{lasted} > interval '{int(self.timeout_seconds)} seconds'",
            share=f"{self.share:f}",
            columns=", ".join(
                f"case when afaudit_has_text then {field} end as {field}"
                if field in texts
                else field
                for field in map(quote, self.fields)
            ),
            decoded_output=rule("decoded_payload", self.column("output")),
            decoded_error=rule("decoded_payload", self.column("error")),
            is_error_text=rule("is_error_text", "afaudit_error"),
            **{name: rule(name, "afaudit_output") for name in OUTPUT_RULES},
        )


class LeanRequests(Data360Reader):
    """Samples the Trust Layer's copies of the prompts."""

    def __init__(self, requests: Data360Reader, share: float) -> None:
        super().__init__(requests.data, requests.table, requests.name, requests.available)
        self.share = share

    def selected(self, field: str) -> str:
        if field not in (self.column("prompt"), self.column("masked_prompt")):
            return field
        is_sampled = _is_sampled(self.column("session_id"), self.share)
        return f"case when {is_sampled} then {field} end as {field}"
