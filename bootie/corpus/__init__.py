"""Reading text, parsing it, and finding the phrases that could be terms."""
