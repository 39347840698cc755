"""Reports as PDFs: of a case, and of a validation."""
