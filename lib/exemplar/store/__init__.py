"""All SQL, the evidence files and the audit trail."""
