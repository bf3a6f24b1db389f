"""What the methods of `Project` do, each within a transaction that `Project` holds."""
