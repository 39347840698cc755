"""What users do: curate, examine, validate, keep cases, report."""
