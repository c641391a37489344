"""What the grounding audit measures."""

from afaudit.audits.core import TRACES, Measure
from afaudit.words import number, percent

GROUNDING_ACCURACY = Measure(
    "grounding_accuracy",
    "Grounding accuracy",
    percent,
    "label",
    reads=(*TRACES, "steps.input"),
    is_higher_better=True,
    is_headline=True,
    is_weighted=True,
)
DETECTOR_GROUNDED_RATE = Measure(
    "detector_grounded_rate",
    "Grounded by the detector",
    percent,
    "response",
    is_higher_better=True,
    is_headline=True,
)
SALESFORCE_GROUNDED_RATE = Measure(
    "salesforce_grounded_rate",
    "Grounded by Salesforce",
    percent,
    "response",
    is_higher_better=True,
    is_headline=True,
)
UNVERIFIABLE_SHARE = Measure(
    "unverifiable_share", "Unverifiable", percent, "response", is_headline=True
)
LABELS_NEEDED = Measure("labels_needed", "Further labels needed", number, "label")
REVIEWER_AGREEMENT = Measure(
    "reviewer_agreement", "Reviewers agree", percent, "shared label", is_higher_better=True
)
REVIEWER_KAPPA = Measure(
    "reviewer_kappa",
    "Reviewers' kappa",
    lambda kappa: f"{kappa:.2f}",
    "shared label",
    is_higher_better=True,
)
