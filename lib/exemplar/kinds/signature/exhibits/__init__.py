"""Pictures and charts of signatures."""
