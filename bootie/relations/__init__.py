"""The loop for relations, where the items are pairs of terms."""
