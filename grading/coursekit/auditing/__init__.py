"""The capstone's audit, for anyone's predictions."""

from coursekit.auditing.inputs import AuditError
from coursekit.auditing.report import audit

__all__ = ["AuditError", "audit"]
