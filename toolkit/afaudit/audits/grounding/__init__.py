"""Is what the agents say supported by what they had?"""

from afaudit.audits.core import Audit, Column, Part, headed
from afaudit.audits.grounding import measures
from afaudit.audits.grounding.accuracy import ROLLING
from afaudit.audits.grounding.examination import examine
from afaudit.settings.targets import Grounding
from afaudit.stats.sampling import BAND_EDGES
from afaudit.words import percent
lazy from afaudit.audits.grounding.charts import CHARTS

AUDIT = Audit(
    "grounding",
    parts=(Part("Responses", examine, applies=lambda inquiry: inquiry.loaded("messages")),),
    measures=measures,
    settings=Grounding,
    charts=lambda: CHARTS,
    values=lambda inquiry: {
        "edges": list(BAND_EDGES),
        "rolling_since": inquiry.scope.until - ROLLING,
    },
    titles={
        "accuracy": "Accuracy for the window, and for the 90 days to its end",
        "against_labels": "Each automatic judge against people's labels",
        "origins": "Topics, actions and articles behind suspect responses",
        "wrong_sources": "Sources that reviewers found to be wrong",
        "riskiest": "The riskiest responses",
    },
    columns={
        **headed(
            percent,
            accuracy_rate="Accuracy, a weighted estimate",
            caught_share="Share caught, weighted",
            false_alarm_share="Share of false alarms, weighted",
            suspect_share="Share suspect",
        ),
        **headed(factual="Factual responses", ungrounded="Labelled ungrounded"),
        "label": Column(is_code=True),
        "risk": Column("Risk, from 0 to 1", "{:.2f}".format),
    },
)
