"""Paper: date a sheet from the marks that the paper machine's forming fabric left in it."""
