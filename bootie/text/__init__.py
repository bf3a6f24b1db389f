"""Tokens, sentences and the parse, and finding phrases in them."""
