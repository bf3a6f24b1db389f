"""What an item and its views are, for each task."""
