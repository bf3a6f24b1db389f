"""Learning on matrices: no text and no SQLite."""
