"""What every audit is built from. Only `verdicts` makes a verdict."""

from afaudit.audits.core.audit import Audit, Column, Inquiry, Outputs, Part, in_unit
from afaudit.audits.core.figures import STEP_RESULTS, TRACES, Figure, Measure
from afaudit.audits.core.result import Finding

__all__ = [
    "STEP_RESULTS",
    "TRACES",
    "Audit",
    "Column",
    "Figure",
    "Finding",
    "Inquiry",
    "Measure",
    "Outputs",
    "Part",
    "in_unit",
]
