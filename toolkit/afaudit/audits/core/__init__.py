"""What every audit is built from. Only `verdicts` makes a verdict."""

from afaudit.audits.core.audit import HIDDEN, Audit, Column, Inquiry, Outputs, Part, headed, in_unit
from afaudit.audits.core.causes import Cause, about, symptom
from afaudit.audits.core.figures import STEP_RESULTS, TRACES, Figure, Measure
from afaudit.audits.core.result import Finding

__all__ = [
    "HIDDEN",
    "STEP_RESULTS",
    "TRACES",
    "Audit",
    "Cause",
    "Column",
    "Figure",
    "Finding",
    "Inquiry",
    "Measure",
    "Outputs",
    "Part",
    "about",
    "headed",
    "in_unit",
    "symptom",
]
