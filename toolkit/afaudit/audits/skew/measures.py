"""What the skew audit measures."""

from afaudit.audits.core import STEP_RESULTS, Measure
from afaudit.words import number

SKEWED_PARENTS = Measure(
    "skewed_parents", "Skewed parents", number, "lookup", reads=("parent_counts",)
)
PARENTS_OVER_CONTEXT_CAP = Measure(
    "parents_over_context_cap", "Parents over the context cap", number, "lookup", is_headline=True
)
CALLS_ON_SKEW = Measure(
    "calls_on_skew", "Calls on a skewed parent", number, "action call", is_headline=True
)
OVERSIZED_RESULTS = Measure(
    "oversized_results", "Results over the context cap", number, "action call", reads=STEP_RESULTS
)
