"""The pattern notation, and the patterns that surround a phrase."""
