"""One iteration of bootstrapping, whatever the task."""
