"""The data sets that the detector is fitted and measured on, as cases."""

import gzip
import json
import random
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import afaudit
from afaudit.grounding.case import Case, Origin, Source
from afaudit.grounding.evidence import responses
from afaudit.review.scoring import read_events
from afaudit.store.access import reading

TAU_ORIGINS: dict[str, Origin] = {"system": "prompt", "user": "user", "tool": "action"}
# Who spoke, what they said, and the name of a tool.
Turn = tuple[str, str, str]


@dataclass(frozen=True)
class Row:
    dataset: str
    task: str
    # Rows that share a source stay in one fold.
    group: str
    case: Case
    hallucinated: bool
    spans: tuple[tuple[int, int], ...] | None = None


def labelled(folder: Path, dataset: str) -> list[Row]:
    with gzip.open(folder / f"{dataset}.jsonl.gz", "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    return [
        Row(
            dataset,
            record["task"],
            record["source_id"],
            Case(
                record["response"],
                tuple(Source("source", text) for text in record["sources"]),
                record["question"] or "",
            ),
            bool(record["hallucinated"]),
            None
            if record["spans"] is None
            else tuple((span["start"], span["end"]) for span in record["spans"]),
        )
        for record in records
    ]


def _conversations(folder: Path) -> Iterator[tuple[str, str, list[Turn]]]:
    with gzip.open(folder / "tau-airline.json.gz", "rt", encoding="utf-8") as file:
        for run in json.load(file):
            turns = [(t["role"], t["content"] or "", t.get("name") or "") for t in run["traj"]]
            yield "airline", str(run["task_id"]), turns
    with gzip.open(folder / "tau-retail.jsonl.gz", "rt", encoding="utf-8") as lines:
        for number, line in enumerate(lines):
            parts = re.split(r"(?m)^(user|assistant|tool): ?", json.loads(line)["messages_display"])
            said = zip(parts[1::2], parts[2::2], strict=True)
            yield "retail", str(number), [(role, text, "") for role, text in said]


def tau_replies(
    folder: Path, roles: Container[str] = TAU_ORIGINS, *, is_typed: bool = False
) -> list[Row]:
    """Every reply that follows a tool's output, taken as grounded: nobody has labelled them.

    Typed sources keep their origin and their tool's name, as in a store. The rest are as in a file.
    """
    rows = []
    for task, number, turns in _conversations(folder):
        sources: list[Source] = []
        question, has_output = "", False
        for role, text, name in turns:
            text = text.strip()
            if role == "assistant":
                if has_output and text and text != "None":
                    case = Case(text, tuple(sources), question)
                    rows.append(Row("tau", task, f"tau-{task}-{number}", case, False))
            elif text:
                has_output |= role == "tool"
                question = text if role == "user" else question
                if role in roles:
                    typed = Source(TAU_ORIGINS[role], text, name)
                    sources.append(typed if is_typed else Source("source", text))
    # The retail transcripts do not name their tools.
    return [row for row in rows if row.task == "airline" or not is_typed]


AMOUNT = re.compile(r"(?<=\$)\d+(?:,\d{3})*(?:\.\d+)?")
IDENTIFIER = re.compile(r"\b(?:(?=\w*\d)(?=\w*[A-Za-z])\w{5,}|\d{7,})\b")


def plant(row: Row, chance: random.Random) -> Row | None:
    """The reply with one digit changed in one amount or id that it copied from a source."""
    response, evidence = row.case.response, " ".join(s.text for s in row.case.sources)
    copied = [
        match
        for pattern in (AMOUNT, IDENTIFIER)
        for match in pattern.finditer(response)
        if re.search(rf"\b{re.escape(match[0].replace(',', '').removesuffix('.00'))}\b", evidence)
    ]
    if not copied:
        return None
    match = chance.choice(copied)
    at = chance.choice([i for i in range(*match.span()) if response[i].isdigit()])
    digit = chance.choice([d for d in "123456789" if d != response[at]])
    case = replace(row.case, response=response[:at] + digit + response[at + 1 :])
    return replace(row, case=case, hallucinated=True, spans=(match.span(),))


# Model-written, and in no source. They hold no value or name for a check to catch.
INVENTIONS = (
    "It comes with a lifetime warranty and free installation.",
    "We will send a courier to collect it free of charge.",
    "You also get lounge access and a complimentary meal.",
    "Our store matches any competitor's price.",
    "Pets travel at no extra cost.",
    "The delay was caused by a strike at the warehouse.",
    "You have earned double loyalty points on this purchase.",
    "A manager will call you this afternoon.",
)


def invent(row: Row, chance: random.Random) -> Row:
    """The reply with an invented sentence at its end."""
    case = replace(row.case, response=f"{row.case.response}\n{chance.choice(INVENTIONS)}")
    return replace(row, case=case, hallucinated=True)


def reference_org(folder: Path) -> list[Row]:
    """Each labelled reply, with the evidence that the store gathers for it."""
    expected = dict(pl.read_csv(folder / "expected_grounding.csv").iter_rows())
    with TemporaryDirectory() as scratch:
        store = afaudit.open(Path(scratch) / "reference.duckdb")
        store.import_files(folder / "export")
        with reading(store.path, store.settings) as database:
            keys = database.tuples("select session_key::varchar from conversation_facts")
            sessions = read_events(database, [key for (key,) in keys])
    return [
        Row(
            "reference",
            "reference",
            one.message.session_key,
            one.case,
            not expected[one.message.id],
        )
        for events in sessions
        for one in responses(events)
        if one.message.id in expected
    ]
