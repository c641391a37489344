"""Changes to a planned conversation that make it worse and raise no error."""

from random import Random

from afaudit.simulator.plan import Conversation, Lapse, Turn
from afaudit.simulator.scenario import Fault

# The lapses that take the place of one turn's answer.
UNHELPFUL: tuple[Lapse, ...] = ("refusal", "skipped_action", "empty_result")
# A slow reply must not become a timeout, which is a wait of 60 seconds.
LONGEST_WAIT = 55
# Few replies take longer unless they are slowed, and the plan leaves this long for each.
USUAL_WAIT = 15
OUTLIER_RATE, OUTLIER_FACTORS = 0.01, (4, 12)


def add_usual_lapses(random: Random, conversation: Conversation) -> None:
    """Add the lapses that a lifelike agent has even when it is healthy."""
    if not conversation.circumstances or not conversation.turns:
        return
    rates = conversation.circumstances.rates
    weights = [rates[lapse] for lapse in UNHELPFUL]
    for turn in conversation.turns:
        if turn.failure:
            continue
        if random.random() < sum(weights):
            turn.lapse = random.choices(UNHELPFUL, weights)[0]
        if random.random() < OUTLIER_RATE:
            slow_down(conversation, turn, random.uniform(*OUTLIER_FACTORS))
    if random.random() < rates["loop"]:
        add_loop(random, conversation)


def add_loop(random: Random, conversation: Conversation, fault: Fault | None = None) -> None:
    """Add two to four turns in a row in which the agent asks the same question."""
    turns = conversation.turns
    place = random.randrange(len(turns))
    at = turns[place].at
    loop = []
    for _ in range(random.randint(2, 4)):
        loop.append(Turn(at, lapse="loop", lapse_fault=fault))
        at += USUAL_WAIT + random.uniform(15, 50)
    _postpone(conversation, turns[place:], at - turns[place].at)
    turns[place:place] = loop


def slow_down(conversation: Conversation, turn: Turn, factor: float) -> None:
    turn.slowdown *= factor
    # The user waits for the reply before writing again.
    later = [other for other in conversation.turns if other.at > turn.at]
    _postpone(conversation, later, min(USUAL_WAIT * factor, LONGEST_WAIT) - USUAL_WAIT)


def _postpone(conversation: Conversation, turns: list[Turn], seconds: float) -> None:
    for turn in turns:
        turn.at += seconds
    if conversation.handoff:
        conversation.handoff_at += seconds
