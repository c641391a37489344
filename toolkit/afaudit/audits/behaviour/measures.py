"""What the behaviour audit measures."""

from afaudit.audits.core import STEP_RESULTS, Measure
from afaudit.audits.reliability.measures import OUTCOMES
from afaudit.words import number

OPEN_SHIFTS = Measure(
    "open_shifts",
    "Shifts that still last",
    number,
    "conversation",
    reads=(*OUTCOMES, *STEP_RESULTS),
    uses=("participants",),
    is_headline=True,
)
SHIFTS = Measure("shifts", "Shifts in the window", number, "conversation", is_headline=True)
