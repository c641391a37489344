"""Which parents have too many children, and do the agents feel it?"""

from afaudit.audits.core import Audit, Part, headed, in_unit
from afaudit.audits.skew import measures, parents
from afaudit.settings.targets import Skew
from afaudit.words import duration, percent
lazy from afaudit.audits.skew.charts import CHARTS

AUDIT = Audit(
    "skew",
    parts=(
        Part(
            "Children per parent",
            parents.examine,
            ("parent_counts",),
            "Run `afaudit sync`, or import an export of any object with its Id and lookup columns.",
        ),
    ),
    measures=measures,
    settings=Skew,
    charts=lambda: CHARTS,
    titles={
        "relationships": "Lookups that were counted",
        "exposed_actions": "Actions on skewed parents, or with too many records",
        "over_context_cap": "The largest other parents over the context cap",
    },
    columns=in_unit(percent, "on_skew_failure_rate", "elsewhere_failure_rate")
    | in_unit(duration, "median_on_skew_seconds", "median_elsewhere_seconds")
    | headed(counted_on="Counted on", skewed_on="Skewed by about"),
)
