"""What is wrong, or too easy, in a labelled data set."""

from relsvm.auditing.report import Audit
from relsvm.auditing.running import audit

__all__ = ["Audit", "audit"]
