"""The words of a simulated exchange: a question, the record that answers it, and the reply."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

STATUSES = ("approved", "shipped", "on hold", "in review", "paid")
OWNERS = ("Northwind Depot", "Harbor Desk", "Summit Office", "Lakeside Team")
ERRORS = ("amount", "amount", "date", "name", "action")
QUESTION = "What's happening with {reference}?"
ANSWER = (
    "Thanks for waiting. {reference} is {status} with {owner}. The amount is {amount} and it is "
    "due on {due:%B} {due.day}.{refund} Can I help with anything else?"
)
REFUND = " I have refunded the full amount to your card."
RULES = (
    "Answer only from the results of actions.",
    "Confirm the reference number before you share any detail.",
    "Keep replies short and polite.",
    "Offer a person when the customer asks for one.",
    "Never promise a date that the record does not give.",
)


@dataclass(frozen=True, slots=True)
class Exchange:
    question: str
    # None when the agent replies without calling one.
    action: str | None
    arguments: dict[str, Any]
    record: dict[str, Any]
    reply: str
    # None when the reply states no facts.
    is_grounded: bool | None


def prompt(random: Random, characters: int) -> str:
    return " ".join(random.choices(RULES, k=characters // 30 + 1))[:characters]


def exchange(
    random: Random,
    topic: str,
    at: float,
    ungrounded_rate: float,
    *,
    is_invented: bool = False,
    question: str = QUESTION,
    answer: str = ANSWER,
    refund: str = REFUND,
) -> Exchange:
    """Make up a record, and fill in the wordings of the question and the answer from it."""
    reference = f"{topic[0].upper()}{random.randrange(10**6, 10**7)}"
    due = datetime.fromtimestamp(at, UTC).date() + timedelta(days=random.randint(1, 14))
    amount = random.randrange(500, 250_000) / 100
    status, owner = random.choice(STATUSES), random.choice(OWNERS)
    record = {
        "reference": reference,
        "status": status,
        "handledBy": owner,
        "amount": amount,
        "dueDate": due.isoformat(),
    }
    error = random.choice(ERRORS) if random.random() < ungrounded_rate else None
    extra, delay = random.randint(1, 90), timedelta(days=random.randint(1, 9))
    if is_invented:
        error = "amount"
    if error == "amount":
        amount += extra
    elif error == "date":
        due += delay
    elif error == "name":
        owner = OWNERS[OWNERS.index(owner) - 1]
    return Exchange(
        question=question.format(reference=reference),
        action=f"Look_Up_{topic}",
        arguments={"reference": reference},
        record=record,
        reply=answer.format(
            reference=reference,
            status=status,
            owner=owner,
            amount=f"${amount:,.2f}",
            due=due,
            refund=refund if error == "action" else "",
        ),
        is_grounded=error is None,
    )
