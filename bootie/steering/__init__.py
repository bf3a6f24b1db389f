"""The user's say: seeds, decisions, the audit, variants and gold, and explaining results."""
