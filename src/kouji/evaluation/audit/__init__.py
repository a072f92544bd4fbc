"""Find where a detector fails, and say how to mend it."""

from kouji.evaluation.audit.findings import Finding, findings_of
from kouji.evaluation.audit.report import claim_report, write_report
from kouji.evaluation.audit.results import Audit
from kouji.evaluation.audit.running import audit_detector, audit_score_file

__all__ = [
    "Audit",
    "Finding",
    "audit_detector",
    "audit_score_file",
    "claim_report",
    "findings_of",
    "write_report",
]
