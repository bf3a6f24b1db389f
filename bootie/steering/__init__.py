"""What to ask the user, and what follows from the answers."""
